package faults

import (
	"context"
	"flag"
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/test/internal/harness"
)

const (
	memcached harness.Controller = "memcached"
	mcrouter  harness.Controller = "mcrouter"
	redis     harness.Controller = "redis"
)

// durations heads the table of how long things take.
const durations = "Event | Runs | Median, worst | Target"

var ctx = context.Background()

func TestSuite(t *testing.T) { harness.Run(t, "Faults") }

var runs = flag.Int("runs", 10, "how often to measure each event")

var _ = ginkgo.ReportAfterSuite("tables", harness.Tables)
