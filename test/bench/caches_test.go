package bench

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var cacheCount = flag.Int("resources", 1000, "how many caches to measure at")

// round is one measurement of each kind. A shared machine's speed drifts, so only those of one round are compared.
type round struct {
	floor cost
	all   cost
}

// comparison is a time of the controllers, and the time that it is held against.
type comparison struct {
	measured  time.Duration
	reference time.Duration
}

func (c comparison) ratio() float64 {
	return c.measured.Seconds() / c.reference.Seconds()
}

// reportRatio reports the round whose comparison has the median ratio, and the range of all rounds.
func reportRatio(name string, rounds []round, compare func(round) comparison) {
	const limit = 1.2
	var comparisons []comparison
	for _, r := range rounds {
		comparisons = append(comparisons, compare(r))
	}
	slices.SortFunc(comparisons, func(a, b comparison) int { return cmp.Compare(a.ratio(), b.ratio()) })

	lowest := comparisons[0]
	median := comparisons[len(comparisons)/2]
	highest := comparisons[len(comparisons)-1]
	figure := fmt.Sprintf("%.2f times (%.2f to %.2f): %.1f s against %.1f s",
		median.ratio(), lowest.ratio(), highest.ratio(), median.measured.Seconds(), median.reference.Seconds())
	reportTarget(name, figure, fmt.Sprint(limit, " times"), median.ratio() <= limit)
}

// Each spec has an API server of its own.
var _ = Describe("Caches with routers", Ordered, func() {
	var recorded recording
	rounds := make([]round, 3)

	It("one, to record its writes", func() { recorded = record(newServer()) })

	for i := range rounds {
		It(fmt.Sprint("the floor, round ", i+1), func() {
			s := newServer()
			caches := s.createCaches(*cacheCount)
			rounds[i].floor = s.measure(*cacheCount, func() { recorded.replay(s, caches) })
		})

		It(fmt.Sprint("all, round ", i+1), func() {
			s := newServer()
			s.createCaches(*cacheCount)
			var controllers []*controller
			rounds[i].all = s.measure(*cacheCount, func() { controllers = startCacheControllers(s.Config) })

			if i == len(rounds)-1 {
				reportCPUShares(rounds[i], controllers)
				measureRequests(controllers, recorded)
				measureRepairs(s)
				measureRestart(s, controllers)
			}
		})
	}

	It("compared", func() {
		reportRatio("Time until all is written, against the floor", rounds, func(r round) comparison {
			return comparison{measured: r.all.wall, reference: r.floor.wall}
		})
		reportRatio("CPU, against the floor", rounds, func(r round) comparison {
			return comparison{measured: r.all.cpu, reference: r.floor.cpu}
		})
	})
})

var _ = Describe("Ten times as many caches", Ordered, func() {
	// load is what one cache costs.
	type load struct {
		milliseconds float64
		// cpuMilliseconds and kibibytes are the processor time and the peak memory of both controllers.
		cpuMilliseconds float64
		kibibytes       float64
	}
	var usual, tenfold load

	measureLoad := func(count int) load {
		// 10,000 caches come close to etcd's default limit of 2 GiB.
		GinkgoT().Setenv("ETCD_QUOTA_BACKEND_BYTES", fmt.Sprint(8<<30))
		s := newServer()
		s.createCaches(count)
		var controllers []*controller
		spent := s.measure(count, func() { controllers = startCacheControllers(s.Config) })

		mebibytes := controllers[0].memory("VmHWM") + controllers[1].memory("VmHWM")
		cpu := controllers[0].cpuTime() + controllers[1].cpuTime()
		return load{
			milliseconds:    float64(spent.wall.Milliseconds()) / float64(count),
			cpuMilliseconds: float64(cpu.Milliseconds()) / float64(count),
			kibibytes:       1024 * mebibytes / float64(count),
		}
	}
	report := func(name, unit string, measured, reference float64) {
		figure := fmt.Sprintf("%.2f times: %.0f %s against %.0f", measured/reference, measured, unit, reference)
		reportTarget(name+" for each of ten times as many caches", figure, "1.2 times", measured <= 1.2*reference)
	}

	It("the usual number", func() { usual = measureLoad(*cacheCount) })
	It("ten times that", func() { tenfold = measureLoad(10 * *cacheCount) })
	It("compared", func() {
		report("Time", "ms", tenfold.milliseconds, usual.milliseconds)
		report("The controllers' CPU", "ms", tenfold.cpuMilliseconds, usual.cpuMilliseconds)
		report("Peak memory", "KiB", tenfold.kibibytes, usual.kibibytes)
	})
})

// reportCPUShares says who used the processor time of a round that has just ended.
func reportCPUShares(r round, controllers []*controller) {
	ownCPU := controllers[0].cpuTime() + controllers[1].cpuTime()
	reportFigure("CPU in the last round: the controllers, all else, the floor",
		fmt.Sprintf("%.0f s, %.0f s, %.0f s", ownCPU.Seconds(), (r.all.cpu-ownCPU).Seconds(), r.floor.cpu.Seconds()))
}

// measureRequests reports the requests of controllers that have just written everything, and those of the next minute.
func measureRequests(controllers []*controller, recorded recording) {
	caches := float64(*cacheCount)
	writes := countWrites(controllers...)
	reads := sumOver(controllers, requestsMetric, "") - writes
	reconciles := sumOver(controllers, reconcilesMetric, "")
	reportTarget("Writes for each cache",
		fmt.Sprintf("%.1f against the floor's %d", writes/caches, len(recorded.writes)), "Under 16", writes/caches < 16)
	reportTarget("Reads for each cache", fmt.Sprintf("%.1f", reads/caches), "Under 18", reads/caches < 18)
	reportFigure("Passes for each cache", fmt.Sprintf("%.1f", reconciles/caches))
	Expect(writes).To(BeNumerically(">", caches), "the writes are not being counted")

	idleCPU := cpuUsedIn(time.Minute)
	idleWrites := countWrites(controllers...) - writes
	reportTarget("Writes in a settled minute", fmt.Sprint(idleWrites), "0", idleWrites == 0)
	reportFigure("CPU in that minute", fmt.Sprintf("%.1f s", idleCPU.Seconds()))
}

func measureRepairs(s *server) {
	// The edits alternate between the two controllers' children.
	prefixes := []string{"memcached-", "mcrouter-memcached-"}
	var budgets []string
	for i := range 300 {
		budgets = append(budgets, prefixes[i%2]+cacheName(i%*cacheCount))
	}

	times := s.timeRepairs(budgets)
	reportTarget("Repair of an edited child: median, 99th percentile",
		medianAndPercentile99(times), "100 ms", percentile99(times) <= 100*time.Millisecond)
}

// measureRestart reports the controllers' peak memory before and after a restart, and their writes after it.
func measureRestart(s *server, controllers []*controller) {
	for _, c := range controllers {
		reportMemory("Peak memory of "+c.name+"-controller, loaded", c.memory("VmHWM"), loadedMemoryTarget)
		c.stop()
	}

	restarted := startCacheControllers(s.Config)
	for _, c := range restarted {
		c.awaitReconciles(*cacheCount)
		reportMemory("Peak memory of "+c.name+"-controller, restarted", c.memory("VmHWM"), loadedMemoryTarget)
	}

	time.Sleep(quietPeriod)
	writes := countWrites(restarted...)
	reportTarget("Writes after a restart", fmt.Sprint(writes), "0", writes == 0)
}
