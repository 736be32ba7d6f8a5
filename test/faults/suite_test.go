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
)

var ctx = context.Background()

func TestSuite(t *testing.T) { harness.Run(t, "Faults") }

var runs = flag.Int("runs", 10, "how often to measure each event")

var _ = ginkgo.ReportAfterSuite("tables", harness.Tables)
