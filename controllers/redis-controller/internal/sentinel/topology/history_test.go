package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// event is something that happens to the cluster, and to a random member and Sentinel.
type event struct {
	name string
	do   func(w *world, m *modelMember, s *modelSentinel)
}

var plannedEvents = []event{
	{"roll", func(w *world, _ *modelMember, _ *modelSentinel) {
		for _, m := range w.members {
			m.outdated = true
		}
	}},
	{"roll Sentinels", func(w *world, _ *modelMember, _ *modelSentinel) {
		for _, s := range w.sentinels {
			s.outdated = true
		}
	}},
	{"switch over", func(w *world, _ *modelMember, _ *modelSentinel) { w.switchover = AnyReplica }},
	{"scale", func(w *world, _ *modelMember, _ *modelSentinel) {
		w.size = 2 + w.random.IntN(4)
		w.grow()
	}},
}

var faultEvents = []event{
	{"kill member", func(w *world, m *modelMember, _ *modelSentinel) { w.kill(m) }},
	{"lose member's pod", func(w *world, m *modelMember, _ *modelSentinel) { w.replace(m) }},
	{"lose member's volume", func(w *world, m *modelMember, _ *modelSentinel) {
		w.replace(m)
		m.data = nil
		m.Position = protocol.Position{}
	}},
	{"cut or mend member", func(_ *world, m *modelMember, _ *modelSentinel) { m.cut = !m.cut }},
	{"cut or mend Sentinel", func(_ *world, _ *modelMember, s *modelSentinel) { s.cut = !s.cut }},
	{"lose Sentinel", func(w *world, _ *modelMember, s *modelSentinel) { w.replaceSentinel(s) }},
	{"reset all Sentinels", func(w *world, _ *modelMember, _ *modelSentinel) {
		for _, s := range w.sentinels {
			clear(s.Replicas)
			clear(s.Peers)
		}
	}},
	{"lose every pod", loseEveryPod},
}

func loseEveryPod(w *world, _ *modelMember, _ *modelSentinel) {
	for _, m := range w.members {
		w.replace(m)
	}
	for _, s := range w.sentinels {
		w.replaceSentinel(s)
	}
}

// runHistory runs random events, while the controller crashes and stays away at times.
// It returns the writes that were acknowledged.
func (w *world) runHistory(events []event) []int {
	var acknowledged []int
	ticksAway := 0
	for range 80 {
		if w.oneIn(6) {
			w.randomEvent(events)
		}
		w.tick()
		if w.oneIn(2) {
			acknowledged = append(acknowledged, w.write()...)
		}

		ticksAway--
		if ticksAway >= 0 {
			continue
		}
		crash := w.oneIn(15)
		w.pass(crash)
		if crash {
			ticksAway = w.random.IntN(12)
		}
	}
	return acknowledged
}

func (w *world) randomEvent(events []event) {
	chosen := events[w.random.IntN(len(events))]
	member := w.members[w.random.IntN(len(w.members))]
	sentinel := w.sentinels[w.random.IntN(len(w.sentinels))]

	w.note("%s (%s, %s)", chosen.name, member.name, sentinel.name)
	chosen.do(w, member, sentinel)
}

// settle repairs the network, and runs until the cluster has been Ready for a while. If the
// controller stalls, a user names a master. settle reports whether that was needed.
func (w *world) settle() (neededOverride bool) {
	for _, m := range w.members {
		m.cut = false
	}
	for _, s := range w.sentinels {
		s.cut = false
	}

	var plan Plan
	deadline := w.clock + 400
	for readyTicks := 0; readyTicks < 10; {
		if w.clock > deadline {
			w.violate("it does not converge: %+v", plan)
			return neededOverride
		}
		w.tick()
		plan = w.pass(false)
		if plan.NotReady.Stalled {
			// Where a master is serving, the message asks for its name.
			w.override = cmp.Or(plan.Leader, w.members[0].name)
			neededOverride = true
		}

		readyTicks++
		outdated := slices.ContainsFunc(w.members, func(m *modelMember) bool { return m.outdated })
		if !plan.NotReady.IsZero() || len(plan.Steps) > 0 || outdated {
			readyTicks = 0
		}
	}

	w.checkAgreement(w.at(plan.Leader))
	return neededOverride
}

func (w *world) checkAgreement(leader *modelMember) {
	for _, m := range w.members {
		rightRole := m.Master == (m == leader)
		if !rightRole || !slices.Equal(m.data, leader.data) || len(w.members) != w.size {
			w.violate("%s disagrees with a cluster that is Ready", m.name)
		}
	}
}

const histories = 3000

func inEachHistory(story func(w *world)) {
	GinkgoHelper()
	for n := range uint64(histories) {
		seed := uint64(GinkgoRandomSeed())*histories + n
		w := newWorld(seed)
		w.settle()
		story(w)

		if len(w.violations) > 0 {
			start := strings.Join(w.log[:min(150, len(w.log))], "\n")
			Fail(fmt.Sprintf("history %d (durable: %t): %s\n%s", seed, w.durable, w.violations[0], start))
		}
	}
}

var _ = Describe("Over random histories", func() {
	It("planned changes lose no write and need no person, even if the controller crashes", func() {
		inEachHistory(func(w *world) {
			acknowledged := w.runHistory(plannedEvents)
			neededOverride := w.settle()
			if neededOverride || !slices.Equal(w.members[0].data, acknowledged) {
				w.violate("writes were lost, or an override was asked for")
			}
		})
	})

	It("the newest data leads after a full restart, also after a failover that the controller missed", func() {
		inEachHistory(func(w *world) {
			w.durable = true
			w.runHistory(plannedEvents)
			w.settle()

			w.at(w.lastMaster).cut = true
			var written []int
			for range 40 {
				w.tick()
				written = append(written, w.write()...)
			}

			loseEveryPod(w, nil, nil)
			neededOverride := w.settle()
			kept := w.members[0].data
			lastKept := kept[max(0, len(kept)-len(written)):]
			if neededOverride || !slices.Equal(lastKept, written) {
				w.violate("the last writes were lost, or an override was asked for")
			}
		})
	})

	It("a member that is back with later data than the serving master's follows it once a person says so", func() {
		w := newWorld(5396598457985)
		w.settle()
		w.runHistory(slices.Concat(plannedEvents, faultEvents))
		Expect(w.settle()).To(BeTrue())
		Expect(w.violations).To(BeEmpty())
	})

	It("no member with data follows an empty one, and every history converges, nearly always unaided", func() {
		overrides := 0
		inEachHistory(func(w *world) {
			w.runHistory(slices.Concat(plannedEvents, faultEvents))
			if w.settle() {
				overrides++
			}
		})
		GinkgoWriter.Printf("%d of %d histories asked for an override.\n", overrides, histories)
		Expect(overrides).To(BeNumerically("<", histories/50))
	})
})
