package reconciler

import (
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("nextRefreshAnnotation", func() {
	It("refreshes at once for each new version, then a bounded number of times, however often it is asked", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		annotation := "left by someone else"
		now := time.Unix(1_700_000_000, 0)
		for _, version := range []string{"10", "11", "10"} {
			var refreshed []time.Time
			start := now
			pending := true
			for pending {
				var next string
				next, pending = nextRefreshAnnotation(annotation, version, now)
				if next != "" {
					annotation = next
					refreshed = append(refreshed, now)
				}
				now = now.Add(time.Duration(random.IntN(500)) * time.Millisecond)
				Expect(now.Sub(start)).To(BeNumerically("<", time.Minute))
			}
			Expect(refreshed).To(HaveLen(maxRefreshes))
			Expect(refreshed[0]).To(Equal(start))
			for i := 1; i < len(refreshed); i++ {
				Expect(refreshed[i].Sub(refreshed[i-1])).To(BeNumerically(">=", refreshInterval))
			}
		}
	})
})
