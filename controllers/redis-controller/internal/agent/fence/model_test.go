package fence

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// The model is a cluster on a network in which each party may or may not reach each other one.
// It advances by one Tick at a time. The fences and the controller's decisions are the code under
// test; servers, Sentinels and clients are simulated.

const (
	downAfter  = 5 * time.Second
	pingPeriod = 400 * time.Millisecond
	// retransmission is the longest that a replication link takes to resume once the network has.
	retransmission = 3 * time.Second

	controller = "controller"
)

var (
	memberNames   = []string{"m0", "m1", "m2"}
	sentinelNames = []string{"s0", "s1", "s2"}
	clientNames   = []string{"c0", "c1"}
)

// link is the way from one party to another. Answers always come back.
type link struct{ from, to string }

type write struct {
	acknowledged time.Time
	master       string
}

type modelMember struct {
	name string
	// follows is "" for a master.
	follows  string
	position protocol.Position
	data     []*write
	// resumesAt is when its link works again, if the network does. TCP waits longer after each failed try.
	resumesAt time.Time
	linked    bool

	// stalled is true while the server runs one command, and paused while its agent is stopped too.
	stalled, paused bool

	fence     *Fence
	fenced    bool
	lastAsked time.Time
	// wasReplica is when its agent last saw it as a replica.
	wasReplica time.Time
}

type modelSentinel struct {
	name, master string
	epoch        int64
	// lastPong is when the master last answered, and waiting when the oldest unanswered ping was sent.
	lastPong, waiting time.Time
	// promotesAt is set while it leads a failover, which is to have failoverEpoch.
	promotesAt    time.Time
	failoverEpoch int64
	// nextElection keeps it from voting again too soon.
	nextElection time.Time
	// straying holds since when it has seen each member not follow its master.
	straying map[string]time.Time
}

type world struct {
	random    *rand.Rand
	now       time.Time
	cut       map[link]bool
	members   map[string]*modelMember
	sentinels map[string]*modelSentinel
	// connected holds the member that each client writes to.
	connected map[string]string

	unfenced, controllerDown bool
	leaderless               time.Duration
	lastEpoch                int64
	lastMaster               string

	writes []*write
	// refused counts the writes that a fence refused.
	refused int
	log     []string
}

func newWorld(seed uint64) *world {
	w := &world{
		random:    rand.New(rand.NewPCG(seed, 0)),
		now:       time.Unix(1_000_000, 0),
		cut:       map[link]bool{},
		members:   map[string]*modelMember{},
		sentinels: map[string]*modelSentinel{},
		connected: map[string]string{},
	}
	w.controllerDown = w.random.IntN(2) == 0
	for _, name := range memberNames {
		w.members[name] = &modelMember{name: name, follows: "m0", wasReplica: w.now}
	}
	for _, name := range sentinelNames {
		phase := time.Duration(w.random.Int64N(int64(pingPeriod)))
		w.sentinels[name] = &modelSentinel{
			name:     name,
			master:   "m0",
			lastPong: w.now.Add(-phase),
			straying: map[string]time.Time{},
		}
	}
	w.promote(w.members["m0"], "the start")
	w.run(2*time.Second + time.Duration(w.random.IntN(10))*Tick)
	return w
}

func (w *world) note(format string, args ...any) {
	w.log = append(w.log, w.now.Format("04:05.0 ")+fmt.Sprintf(format, args...))
}

// reaches reports whether a question gets an answer.
func (w *world) reaches(from, to string) bool {
	for _, name := range []string{from, to} {
		if m := w.members[name]; m != nil && m.paused {
			return false
		}
	}
	if m := w.members[to]; m != nil && m.stalled {
		return false
	}
	return !w.cut[link{from, to}]
}

func (w *world) promote(m *modelMember, by string) {
	w.note("%s promotes %s", by, m.name)
	m.follows = ""
	m.linked = false
	m.position = m.position.Extend(fmt.Sprint(m.name, w.now.UnixMilli()))
}

func (w *world) follow(m *modelMember, master string) {
	if m.follows != master {
		w.note("%s follows %s", m.name, master)
		m.follows = master
		m.linked = false
		m.resumesAt = time.Time{}
	}
}

// newEpoch is replication.NextEpoch: the time beats any election under way.
func (w *world) newEpoch() int64 {
	w.lastEpoch = max(w.lastEpoch+1, w.now.Unix())
	return w.lastEpoch
}

func (w *world) run(duration time.Duration) {
	for range duration / Tick {
		w.now = w.now.Add(Tick)
		for _, name := range memberNames {
			w.replicate(w.members[name])
		}
		for _, name := range sentinelNames {
			w.runSentinel(w.sentinels[name])
		}
		for _, name := range memberNames {
			w.runAgent(w.members[name])
		}
		if !w.controllerDown && w.now.UnixMilli()%500 == 0 {
			w.runController()
		}
		for _, name := range clientNames {
			w.runClient(name)
		}
	}
}

func (w *world) replicate(m *modelMember) {
	master := w.members[m.follows]
	if master == nil || master.stalled || master.paused {
		return
	}
	if !w.reaches(m.name, master.name) || master.follows != "" {
		if m.position.Offset != master.position.Offset {
			m.resumesAt = w.now.Add(time.Duration(w.random.Int64N(int64(retransmission))))
		}
		return
	}
	if !w.now.Before(m.resumesAt) {
		m.linked = true
		m.data = slices.Clip(master.data)
		m.position = master.position
	}
}

// runClient writes once. A client keeps its connection for as long as writes succeed.
func (w *world) runClient(name string) {
	if w.connected[name] == "" {
		sentinel := sentinelNames[w.random.IntN(len(sentinelNames))]
		if w.reaches(name, sentinel) {
			w.connected[name] = w.sentinels[sentinel].master
		}
	}
	m := w.members[w.connected[name]]
	switch {
	case m == nil || m.stalled || m.paused:
	case !w.reaches(name, m.name) || m.follows != "":
		w.connected[name] = ""
	case m.fenced:
		w.refused++
		w.connected[name] = ""
	default:
		next := &write{acknowledged: w.now, master: m.name}
		w.writes = append(w.writes, next)
		m.data = append(m.data, next)
		m.position.Offset++
	}
}

// runAgent does what package guard does.
func (w *world) runAgent(m *modelMember) {
	if m.paused || w.unfenced {
		return
	}
	if m.follows != "" {
		m.fence = nil
		m.fenced = false
		m.wasReplica = w.now
		return
	}
	if m.fence == nil {
		m.fence = New(m.wasReplica)
	}
	if !m.stalled {
		m.fence.SawServer(w.sample(m))
	}

	cluster := Cluster{Members: len(memberNames), Sentinels: len(sentinelNames), DownAfter: downAfter}
	decision := m.fence.Decide(w.now, cluster)
	if decision.Fenced != m.fenced {
		w.note("%s is fenced: %t", m.name, decision.Fenced)
	}
	m.fenced = decision.Fenced
	w.reclaim(m, decision.Reclaim)
	for _, name := range decision.Inform {
		if w.reaches(m.name, name) {
			w.tell(w.sentinels[name], m.name, decision.Epoch)
		}
	}
	if w.now.Sub(m.lastAsked) >= Poll {
		m.lastAsked = w.now
		w.askPeers(m)
	}
}

func (w *world) sample(m *modelMember) Sample {
	sample := Sample{At: w.now, IDs: m.position.History, Offset: m.position.Offset, Changes: m.position.Offset}
	for _, name := range memberNames {
		if other := w.members[name]; other.follows == m.name && other.linked {
			sample.Replicas = append(sample.Replicas, name)
		}
	}
	return sample
}

func (w *world) askPeers(m *modelMember) {
	for _, name := range sentinelNames {
		if s := w.sentinels[name]; w.reaches(m.name, name) {
			m.fence.SawSentinel(Vote{
				Address: name, Asked: w.now, NamesUs: s.master == m.name, NamesOther: s.master != m.name,
				Epoch: s.epoch, Silence: w.silence(s), Replacing: w.hasQuorum(s) || !s.promotesAt.IsZero(),
			})
		}
	}
	for _, name := range memberNames {
		if other := w.members[name]; other != m && w.reaches(m.name, name) {
			m.fence.SawMember(Member{
				Address: name, Asked: w.now, Master: other.follows == "", FollowsUs: other.follows == m.name,
				Eligible: other.follows != "", ID: other.position.ID(), Offset: other.position.Offset,
			})
		}
	}
}

func (w *world) reclaim(m *modelMember, sentinels []string) {
	for _, name := range sentinels {
		if !w.reaches(m.name, name) || w.sentinels[name].master != m.name {
			return
		}
	}
	if len(sentinels) > 0 {
		w.note("%s reclaims %v", m.name, sentinels)
		epoch := w.newEpoch()
		for _, name := range sentinels {
			w.tell(w.sentinels[name], m.name, epoch)
		}
		m.fence.Reclaimed(w.now)
	}
}

// lost returns for how long, at most, one master acknowledged writes that the final master lacks.
func (w *world) lost() (longest time.Duration) {
	kept := map[*write]bool{}
	for _, each := range w.members[w.sentinels["s0"].master].data {
		kept[each] = true
	}
	for _, master := range memberNames {
		ticks := map[time.Time]bool{}
		for _, each := range w.writes {
			if each.master == master && !kept[each] {
				ticks[each.acknowledged] = true
			}
		}
		longest = max(longest, time.Duration(len(ticks))*Tick)
	}
	return longest
}
