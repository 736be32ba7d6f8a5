package app

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// minMemoryLimit is how much memory the Go runtime may hold before it collects more often.
	minMemoryLimit      = 96 << 20
	memoryCheckInterval = 250 * time.Millisecond
)

// adjustMemoryLimit keeps the runtime's soft memory limit at one and a half times the live heap, until
// ctx ends. By default, a large heap would double between collections. With a fixed limit, the
// controller of a large cluster would do nothing but collect. GOMEMLIMIT turns this off.
func adjustMemoryLimit(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}

	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	adjust := func(context.Context) {
		metrics.Read(samples)
		liveHeap := int64(samples[0].Value.Uint64())
		debug.SetMemoryLimit(max(minMemoryLimit, liveHeap*3/2))
	}
	wait.UntilWithContext(ctx, adjust, memoryCheckInterval)
}
