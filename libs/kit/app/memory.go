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
	// garbageAllowance is how much garbage a heap of medium size may hold between two collections.
	garbageAllowance = 24 << 20
	// defaultGCPercent is Go's own setting, which lets the heap double.
	defaultGCPercent = 100
	// minGCPercent bounds the time that is spent on collecting, at two and a half times Go's default.
	minGCPercent = 40

	heapCheckInterval = time.Second
)

// tuneGarbageCollector keeps a large heap from doubling between collections, until ctx ends. GOGC or GOMEMLIMIT
// turns this off.
//
// It sets no memory limit. That also counts stacks and the gaps in the heap, so the runtime can end up collecting
// without a pause: https://go.dev/doc/gc-guide#Memory_limit
func tuneGarbageCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}

	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	tune := func(context.Context) {
		metrics.Read(samples)
		debug.SetGCPercent(gcPercent(samples[0].Value.Uint64()))
	}
	wait.UntilWithContext(ctx, tune, heapCheckInterval)
}

// gcPercent returns by how much a live heap of that many bytes may grow before the next collection.
func gcPercent(liveHeap uint64) int {
	if liveHeap <= garbageAllowance {
		return defaultGCPercent
	}
	return max(minGCPercent, int(100*garbageAllowance/liveHeap))
}
