package faults

import (
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

// fleet is a few clusters that share the runs of an event, which then wait for their timeouts together.
type fleet []*harness.Redis

// startFleet starts that many clusters, each in a sandbox of its own.
func startFleet(size int) fleet {
	GinkgoHelper()
	clusters := make(fleet, min(size, *runs))
	for i := range clusters {
		clusters[i] = harness.NewSandbox().Redis("shop").Start()
	}
	return clusters
}

// measure runs an event under load, as often as -runs says.
func (f fleet) measure(controllerDown bool, action func(*harness.Redis)) (results []load.Result) {
	GinkgoHelper()
	for len(results) < *runs {
		count := min(len(f), *runs-len(results))
		results = append(results, f[:count].runOnce(controllerDown, action)...)
	}
	for _, r := range f {
		r.Data()
	}
	return results
}

// runOnce runs an event once on each cluster.
func (f fleet) runOnce(controllerDown bool, action func(*harness.Redis)) (results []load.Result) {
	GinkgoHelper()
	var stops []func() load.Result
	for _, r := range f {
		stops = append(stops, r.StartLoad())
	}
	if controllerDown {
		withoutController(func() { f.each(action) })
	} else {
		f.each(action)
	}
	for _, r := range f {
		r.Settle()
	}
	for _, stop := range stops {
		results = append(results, stop())
	}
	return results
}

// each runs action on all clusters at once. They begin 2 s apart, so that their failovers do not coincide.
func (f fleet) each(action func(*harness.Redis)) {
	var acting sync.WaitGroup
	for i, r := range f {
		acting.Go(func() {
			defer GinkgoRecover()
			time.Sleep(time.Duration(i) * 2 * time.Second)
			action(r)
		})
	}
	acting.Wait()
}

func withoutController(action func()) {
	GinkgoHelper()
	redis.Scale(0)
	defer redis.Scale(1)
	action()
}
