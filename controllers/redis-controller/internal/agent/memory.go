package agent

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// cgroupRoot is where a container finds its own cgroup.
var cgroupRoot = "/sys/fs/cgroup"

// memoryLimit returns the container's limit in bytes, or 0 if it has none. The cgroup also knows of one
// from a LimitRange or an autoscaler. The downward API would give the node's memory in place of none.
func memoryLimit() int64 {
	// For no limit, version 2 of cgroups says "max", and version 1 a number near the largest.
	const unlimited = 1 << 60
	for _, name := range []string{"memory.max", "memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(filepath.Join(cgroupRoot, name)) // At most one of them exists.
		limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
		if err == nil && limit < unlimited {
			return limit
		}
	}
	limit, _ := strconv.ParseInt(os.Getenv(settings.EnvMemoryLimit), 10, 64) // It is unset for none.
	return limit
}

// memory follows a server's use of memory from one look to the next.
type memory struct {
	limit int64
	// refusals and evictions are the server's counts at the last look.
	refusals, evictions int64
	full                bool
}

// observe returns what to report for a server's INFO.
func (m *memory) observe(info server.Info) settings.Memory {
	used := info.Int("used_memory") - info.Int("mem_not_counted_for_evict")
	most := info.Int("maxmemory")
	refusals := info.Errors("OOM")
	evictions := info.Int("evicted_keys")

	switch {
	case most == 0 || info["role"] != "master" || used < most/10*9:
		// Not as soon as one write fits again, or the status would change with every look.
		m.full = false
	case refusals > m.refusals || used > most && info["maxmemory_policy"] == "noeviction":
		m.full = true
	case evictions > m.evictions:
		m.full = false
	}
	m.refusals = refusals
	m.evictions = evictions
	return settings.Memory{Capped: most > 0, Fits: m.limit == 0 || used <= m.limit/2, Full: m.full}
}
