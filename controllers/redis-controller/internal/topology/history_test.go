package topology

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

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
		w.size = 3 + w.random.IntN(3)
		w.grow()
	}},
}

var faultEvents = []event{
	{"kill member", func(w *world, m *modelMember, _ *modelSentinel) { w.kill(m) }},
	{"lose member's pod", func(w *world, m *modelMember, _ *modelSentinel) { w.replace(m) }},
	{"lose member's volume", func(w *world, m *modelMember, _ *modelSentinel) {
		w.replace(m)
		m.data, m.Position = nil, Position{}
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

// live runs a history of events, in which the controller crashes and stays away at
// times, and returns the writes that were acknowledged.
func (w *world) live(events []event) (acknowledged []int) {
	away := 0
	for range 80 {
		if w.random.IntN(6) == 0 {
			e, m, s := events[w.random.IntN(len(events))], w.members[w.random.IntN(len(w.members))], w.sentinels[w.random.IntN(3)]
			w.note("%s (%s, %s)", e.name, m.name, s.name)
			e.do(w, m, s)
		}
		w.tick()
		if w.random.IntN(2) == 0 {
			acknowledged = append(acknowledged, w.write()...)
		}
		if away--; away < 0 {
			crash := w.random.IntN(15) == 0
			if w.pass(crash); crash {
				away = w.random.IntN(12)
			}
		}
	}
	return acknowledged
}

// settle mends the network and runs until the cluster is Ready, with the user's
// override if it asks for one. It reports whether it did.
func (w *world) settle() (asked bool) {
	for _, m := range w.members {
		m.cut = false
	}
	for _, s := range w.sentinels {
		s.cut = false
	}
	var plan Plan
	for calm, limit := 0, w.clock+400; calm < 10; {
		if w.clock > limit {
			w.faults = append(w.faults, fmt.Sprintf("it does not converge: %+v", plan))
			return asked
		}
		w.tick()
		if plan = w.pass(false); plan.Hold.Stalled {
			w.override, asked = w.members[0].name, true
		}
		if calm++; plan.Hold != (Hold{}) || len(plan.Steps) > 0 || slices.ContainsFunc(w.members, func(m *modelMember) bool { return m.outdated }) {
			calm = 0
		}
	}
	for _, m := range w.members {
		if m.Master != (m.name == plan.Leader) || !slices.Equal(m.data, w.at(plan.Leader).data) || len(w.members) != w.size {
			w.faults = append(w.faults, m.name+" disagrees with a cluster that is Ready")
		}
	}
	return asked
}

var _ = Describe("Over random histories", func() {
	const histories = 3000
	each := func(check func(w *world)) {
		for n := range uint64(histories) {
			seed := uint64(GinkgoRandomSeed())*histories + n
			w := newWorld(seed)
			w.settle()
			if check(w); len(w.faults) > 0 {
				Fail(fmt.Sprintf("history %d (durable: %t): %s\n%s", seed, w.durable, w.faults[0], strings.Join(w.log[:min(150, len(w.log))], "\n")))
			}
		}
	}

	It("planned changes lose no write and need no person, even if the controller crashes", func() {
		each(func(w *world) {
			acknowledged := w.live(plannedEvents)
			if w.settle() || len(w.faults) == 0 && !slices.Equal(w.members[0].data, acknowledged) {
				w.faults = append(w.faults, "writes were lost, or an override was asked for")
			}
		})
	})

	It("the newest data leads after a full restart, also after a failover that the controller missed", func() {
		each(func(w *world) {
			w.durable = true
			w.live(plannedEvents)
			w.settle()
			w.at(w.lastMaster).cut = true
			var written []int
			for range 40 {
				w.tick()
				written = append(written, w.write()...)
			}
			loseEveryPod(w, nil, nil)
			if w.settle() || !slices.Equal(w.members[0].data[max(0, len(w.members[0].data)-len(written)):], written) {
				w.faults = append(w.faults, "the last writes were lost, or an override was asked for")
			}
		})
	})

	It("no member with data is made to follow an empty one, and every history converges, nearly always unaided", func() {
		asked := 0
		each(func(w *world) {
			if w.live(slices.Concat(plannedEvents, faultEvents)); w.settle() {
				asked++
			}
		})
		GinkgoWriter.Printf("%d of %d histories asked for an override.\n", asked, histories)
		Expect(asked).To(BeNumerically("<", histories/50))
	})
})
