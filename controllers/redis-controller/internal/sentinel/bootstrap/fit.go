package bootstrap

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// MayBeTooNew reports whether the versions can explain why a server has refused a snapshot. Each is a name and a
// version, such as "Redis 8.0.2".
func MayBeTooNew(writer, reader string) bool {
	writerName, writerText, _ := strings.Cut(writer, " ")
	readerName, readerText, _ := strings.Cut(reader, " ")
	written, writerErr := version.ParseMajorMinor(writerText)
	read, readerErr := version.ParseMajorMinor(readerText)

	switch {
	case writerErr != nil || readerErr != nil:
		return false
	case writerName == readerName:
		return read.LessThan(written)
	default:
		// Valkey began as Redis 7.2, and their formats have differed since.
		common := version.MajorMinor(7, 2)
		return common.LessThan(written) || read.LessThan(written)
	}
}

// ExceedsMaxMemory reports whether a server would refuse writes, or evict many keys, if it were promoted.
func ExceedsMaxMemory(info replication.Info) bool {
	limit := info.Int("maxmemory")
	if info["maxmemory_policy"] != "noeviction" {
		// A full cache is always at its limit, and takes a little more or less in another process.
		limit += limit / 10
	}

	used := info.Int("used_memory") - info.Int("mem_not_counted_for_evict")
	return limit > 0 && used > limit
}
