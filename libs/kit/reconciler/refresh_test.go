package reconciler

import (
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("nextNudge", func() {
	It("nudges at once for each new version, then a bounded number of times, however often it is asked", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		annotation, now := "left by someone else", time.Unix(1_700_000_000, 0)
		for _, version := range []string{"10", "11", "10"} {
			var nudged []time.Time
			start, hurried := now, true
			for hurried {
				var next string
				if next, hurried = nextNudge(annotation, version, now); next != "" {
					annotation, nudged = next, append(nudged, now)
				}
				now = now.Add(time.Duration(random.IntN(500)) * time.Millisecond)
				Expect(now.Sub(start)).To(BeNumerically("<", time.Minute))
			}
			Expect(nudged).To(HaveLen(maxNudges))
			Expect(nudged[0]).To(Equal(start))
			for i := 1; i < len(nudged); i++ {
				Expect(nudged[i].Sub(nudged[i-1])).To(BeNumerically(">=", nudgeInterval))
			}
		}
	})
})
