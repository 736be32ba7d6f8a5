package reconciler

import (
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("nextRefreshAnnotation", func() {
	It("refreshes at once for each version, and then a limited number of times, however often it is called", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		annotation := "left by someone else"
		now := time.Unix(1_700_000_000, 0)

		// refreshTimes calls it at random intervals until it gives up, and returns when it refreshed.
		refreshTimes := func(version string) []time.Time {
			var times []time.Time
			deadline := now.Add(time.Minute)
			for {
				next, pending := nextRefreshAnnotation(annotation, version, now)
				if next != "" {
					annotation = next
					times = append(times, now)
				}
				if !pending {
					return times
				}

				now = now.Add(time.Duration(random.IntN(500)) * time.Millisecond)
				Expect(now).To(BeTemporally("<", deadline))
			}
		}

		for _, version := range []string{"10", "11", "10"} {
			start := now
			times := refreshTimes(version)

			Expect(times).To(HaveLen(maxRefreshes))
			Expect(times[0]).To(Equal(start))
			for i := 1; i < len(times); i++ {
				Expect(times[i].Sub(times[i-1])).To(BeNumerically(">=", refreshInterval))
			}
		}
	})
})
