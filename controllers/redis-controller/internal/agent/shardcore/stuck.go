package shardcore

import (
	"slices"
	"time"
)

// timePerGibibyte is more than a server needs to free or save that much data, which it does without answering.
const timePerGibibyte = 30 * time.Second

// SilenceLimit returns how long a server that uses so many bytes may be silent before it counts as stuck.
//
// After a failover, a late message can make a server believe that two nodes follow each other. It then loops for
// ever, and passes for a busy one: https://github.com/valkey-io/valkey/issues/1015
func SilenceLimit(nodeTimeout time.Duration, usedMemory int64) time.Duration {
	return nodeTimeout + time.Duration(usedMemory>>20)*timePerGibibyte/1024
}

// IsDispensable reports whether a silent server can be restarted without loss, because another pod of its shard is
// the master.
func IsDispensable(peers []Server) bool {
	return slices.ContainsFunc(peers, Server.HasSlots)
}
