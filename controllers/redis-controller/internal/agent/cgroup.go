package agent

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// cgroupRoot is where a container finds its own cgroup. Tests change it.
var cgroupRoot = "/sys/fs/cgroup"

// memoryLimit returns the container's limit in bytes, or 0 if it has none. The cgroup also knows a
// limit from a LimitRange or an autoscaler. The downward API would give the node's memory for none.
func memoryLimit() int64 {
	// For no limit, cgroups v2 says "max", and v1 gives a number near the largest.
	const unlimited = 1 << 60

	for _, name := range []string{"memory.max", "memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(filepath.Join(cgroupRoot, name)) // At most one of them exists.
		limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
		if err == nil && limit < unlimited {
			return limit
		}
	}

	limit, _ := strconv.ParseInt(os.Getenv(protocol.EnvMemoryLimit), 10, 64) // It is unset for no limit.
	return limit
}
