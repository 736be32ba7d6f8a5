package core

import (
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// MemoryWatch follows a server's use of memory from one poll to the next.
type MemoryWatch struct {
	// refusals and evictions are the server's counts at the last poll.
	refusals  int64
	evictions int64
	full      bool
}

// Observe returns what to report for a server's INFO. limit is the container's, or 0 if it has none.
func (w *MemoryWatch) Observe(info replication.Info, limit int64) protocol.Memory {
	used := info.Int("used_memory") - info.Int("mem_not_counted_for_evict")
	maxMemory := info.Int("maxmemory")
	refusals := info.ErrorCount("OOM")
	evictions := info.Int("evicted_keys")
	cannotEvict := used > maxMemory && info["maxmemory_policy"] == "noeviction"

	switch {
	case maxMemory == 0 || !info.IsMaster() || used < maxMemory/10*9:
		// The margin keeps the status from changing whenever one more write fits.
		w.full = false
	case refusals > w.refusals || cannotEvict:
		w.full = true
	case evictions > w.evictions:
		w.full = false
	}
	w.refusals = refusals
	w.evictions = evictions

	return protocol.Memory{
		Capped: maxMemory > 0,
		Fits:   limit == 0 || used <= limit/2,
		Full:   w.full,
	}
}
