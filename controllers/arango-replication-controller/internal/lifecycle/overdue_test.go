package lifecycle

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
)

var _ = It("A source gets five minutes of grace before a stop is forced, and an answer starts them again", func() {
	h := newHistory(1, 1)
	h.wish = Wish{EnsureInSync: true, Timeout: 15 * time.Minute}
	h.destination.Edit(func(b *double.Behaviour) { *b = double.Behaviour{Shards: 2, Lag: time.Hour} })
	pass := func(duration time.Duration, sourceDead bool) {
		h.source.Edit(func(b *double.Behaviour) { b.Dead = sourceDead })
		for range duration / turnTime {
			h.turn(false)
		}
	}
	pass(time.Minute, false)
	h.wish.Deleted, h.deletedAt = true, h.now

	pass(20*time.Minute, false)
	pass(5*time.Minute, true)
	pass(turnTime, false)
	pass(5*time.Minute, true)
	Expect(h.destination.State().Stops).To(BeEmpty())

	pass(turnTime, true)
	Expect(h.destination.State().Stops).To(ConsistOf(HaveField("Force", true)))
})
