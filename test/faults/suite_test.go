// Package faults measures what failures cost on the kind cluster, prints the figures as tables, and fails when one
// misses its target. It runs in one process, because the measurements need the machine to themselves.
//
// Start with cache_test.go. For Redis, start with the targets in redis_targets_test.go, and for
// sharded Redis with shards_test.go.
package faults

import (
	"context"
	"flag"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/test/internal/harness"
)

const (
	memcached harness.Controller = "memcached"
	mcrouter  harness.Controller = "mcrouter"
	redis     harness.Controller = "redis"
)

// durationsHeader is the header of the table of how long things take.
const durationsHeader = "Event | Runs | Median, worst | Target"

var (
	ctx  = context.Background()
	runs = flag.Int("runs", 10, "how often to measure each event")
)

func TestSuite(t *testing.T) {
	harness.RunSuite(t, "Faults")
}

var _ = ReportAfterSuite("tables", harness.PrintTables)

func addDurationRow(event string, times harness.Times, target time.Duration) {
	harness.AddRow(durationsHeader, event, fmt.Sprint(len(times)), times.String(), fmt.Sprint(target.Seconds(), " s"))
}

// expectWithin adds an event to the table of durations, and fails if its worst time misses the target.
func expectWithin(target time.Duration, event string, times harness.Times) {
	GinkgoHelper()
	addDurationRow(event, times, target)
	Expect(times.Worst()).To(BeNumerically("<=", target))
}
