package faults

import (
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/load"
)

// workers are the nodes besides the control plane's.
var workers = []string{"flotilla-worker", "flotilla-worker2"}

// fleet is a few clusters that share the runs of an event, so that they wait for their timeouts at the same time.
type fleet []*harness.Redis

// startFleet starts that many clusters, each in a sandbox of its own. The clients run on the workers, as
// applications do.
func startFleet(size int) fleet {
	GinkgoHelper()
	clusters := make(fleet, min(size, *runs))
	for i := range clusters {
		clusters[i] = harness.NewSandboxOn(workers[i%len(workers)]).Redis("shop").Start()
	}
	return clusters
}

// measure runs an event under load, as often as -runs says.
func (f fleet) measure(controllerDown bool, action func(*harness.Redis)) []load.Result {
	GinkgoHelper()
	var results []load.Result
	for len(results) < *runs {
		count := min(len(f), *runs-len(results))
		results = append(results, f[:count].measureOnce(controllerDown, action)...)
	}

	for _, r := range f {
		r.AwaitSameData()
	}
	return results
}

// measureOnce runs an event under load, once on each cluster.
func (f fleet) measureOnce(controllerDown bool, action func(*harness.Redis)) []load.Result {
	GinkgoHelper()
	var stops []func() load.Result
	for _, r := range f {
		stops = append(stops, r.StartLoad())
	}

	if controllerDown {
		redis.WhileStopped(func() { f.runConcurrently(action) })
	} else {
		f.runConcurrently(action)
	}
	for _, r := range f {
		r.Settle()
	}

	var results []load.Result
	for _, stop := range stops {
		results = append(results, stop())
	}
	return results
}

// runConcurrently runs action on all clusters. They begin 4 s apart, so that their failovers do not coincide.
func (f fleet) runConcurrently(action func(*harness.Redis)) {
	var group sync.WaitGroup
	for i, r := range f {
		group.Go(func() {
			defer GinkgoRecover()
			time.Sleep(time.Duration(i) * 4 * time.Second)
			action(r)
		})
	}
	group.Wait()
}
