package agent

import (
	"context"
	"log"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

const (
	firstRest   = 5 * time.Second
	longestRest = 5 * time.Minute
	// masterTimeout is short, because a master that is gone must not hold up this member's report.
	masterTimeout = 200 * time.Millisecond
)

// resync notices a replica whose full syncs keep failing. Redis retries those at once and for
// ever, and the master forks for each. It is zero for a member that is in sync.
type resync struct {
	// counting is true once baseline holds the master's count of full syncs at this member's last progress.
	counting bool
	baseline int64
	// received is the most that any try has received.
	received int64
	asked    time.Time

	// rest is how long the member last waited before another try, and restEnds is when that is over.
	rest     time.Duration
	restEnds time.Time
	// size is that of the master's data, and free the room on the volume, when the rest began.
	size, free int64
}

// failing takes the master's count of full syncs and how much of one has arrived. Each other member may
// add one to that count, so it takes more than those to tell, unless earlier tries have failed.
func (r *resync) failing(fullSyncs, received int64, members int) bool {
	if !r.counting || received > r.received || fullSyncs < r.baseline {
		r.counting = true
		r.baseline = fullSyncs
		r.received = max(r.received, received)
		return false
	}
	allowed := int64(members)
	if r.rest > 0 {
		allowed = 2
	}
	return fullSyncs-r.baseline > allowed
}

func (r *resync) beginRest(now time.Time, size, free int64) {
	rest := min(max(2*r.rest, firstRest), longestRest)
	*r = resync{rest: rest, restEnds: now.Add(rest), size: size, free: free}
}

// restIsOver ends a rest early once someone has made room, and not at all while there is none.
func (r *resync) restIsOver(now time.Time, free int64) bool {
	madeRoom := r.free < r.size && free >= r.size
	return free >= leastFree && (madeRoom || now.After(r.restEnds))
}

// lacksRoom reports whether the syncs are likely to have failed for want of room.
func (r *resync) lacksRoom() bool { return r.rest > 0 && r.free < r.size }

// backOff detaches a replica whose full syncs fail, for longer each time.
func (m *member) backOff(ctx context.Context, info server.Info) error {
	switch r := &m.resync; {
	case m.state.Master || m.state.Linked:
		*r = resync{}
	case m.state.Loading:
		// It has received a snapshot, or is reading one as it arrives.
		r.counting = false
	case m.state.Resting && r.restIsOver(time.Now(), m.volume.free()):
		return m.followUnlessPromoted(ctx, server.Parked)
	case m.state.Follows != "" && (r.rest > 0 || time.Since(r.asked) >= tickSettled):
		r.asked = time.Now()
		master, answered := m.askMaster(ctx)
		if !answered || !r.failing(master.Int("sync_full"), info.Int("master_sync_read_bytes"), m.settings.Members) {
			return nil
		}
		r.beginRest(time.Now(), master.Int("used_memory_dataset"), m.volume.free())
		log.Printf("Full syncs keep failing, with %d bytes free on the volume: waiting %s", r.free, r.rest)
		return m.followUnlessPromoted(ctx, server.Resting)
	}
	return nil
}

func (m *member) askMaster(ctx context.Context) (info server.Info, answered bool) {
	ctx, cancel := context.WithTimeout(ctx, masterTimeout)
	defer cancel()
	if !server.Trusts(ctx, m.settings, m.state.Follows) {
		return nil, false
	}
	err := server.With(ctx, m.state.Follows, server.Logins(m.settings, m.settings.Password), func(conn *server.Conn) (err error) {
		info, err = conn.Info(ctx)
		return err
	})
	return info, err == nil
}
