package lifecycle

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
)

var _ = It("An overdue stop is forced only after the source has been silent for five minutes without a break", func() {
	s := newSimulator(1, 1)
	s.intent = Intent{EnsureInSync: true, StopTimeout: 15 * time.Minute}
	s.destination.EditBehaviour(func(b *double.Behaviour) { *b = double.Behaviour{Shards: 2, Lag: time.Hour} })
	pollFor := func(duration time.Duration) {
		for range duration / pollInterval {
			s.poll()
		}
	}
	setSourceDead := func(dead bool) {
		s.source.EditBehaviour(func(b *double.Behaviour) { b.Dead = dead })
	}

	By("letting the timeout pass, with a destination that never catches up")
	pollFor(time.Minute)
	s.deleteResource()
	pollFor(20 * time.Minute)

	By("interrupting the source's silence just before it counts as dead")
	setSourceDead(true)
	pollFor(5 * time.Minute)
	setSourceDead(false)
	s.poll()
	setSourceDead(true)
	pollFor(5 * time.Minute)
	Expect(s.destination.State().Stops).To(BeEmpty())

	By("letting the silence last")
	s.poll()
	Expect(s.destination.State().Stops).To(ConsistOf(HaveField("Force", true)))
})
