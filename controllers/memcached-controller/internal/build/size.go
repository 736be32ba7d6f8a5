package build

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	bytesPerMegabyte = 1 << 20

	// defaultMaxConnections is memcached's own default.
	defaultMaxConnections = 1024
	// baseOverheadMegabytes covers that many connections, and the first page of each slab class,
	// which memcached allocates even when it is over its limit.
	baseOverheadMegabytes = 48
	// connectionsPerMegabyte allows 32 KiB for a connection's buffers, or for its TLS session.
	connectionsPerMegabyte = 32
)

// ShardMegabytes returns the size of each shard, which is memcached's -m option.
func (c Cache) ShardMegabytes() int64 {
	switch {
	case c.Spec.ShardMegabytes != nil:
		return int64(*c.Spec.ShardMegabytes)
	case c.Spec.Megabytes == nil:
		return 0
	case c.Spec.Mode == v1alpha1.ModeReplicated:
		return c.replicaMegabytes()
	default:
		return c.DividedMegabytes()
	}
}

// DividedMegabytes returns spec.megabytes, which must be set, divided by the number of shards.
func (c Cache) DividedMegabytes() int64 {
	return int64(*c.Spec.Megabytes / c.Spec.Shards)
}

// replicaMegabytes is all of spec.megabytes, because every member holds every key. But the CRD
// accepts a memory limit that only fits the divided size, and a member must not outgrow its limit.
func (c Cache) replicaMegabytes() int64 {
	total := int64(*c.Spec.Megabytes)
	if c.Spec.Resources == nil || c.Spec.Resources.Limits.Memory().IsZero() {
		return total
	}

	// This is the formula of containerMemory, solved for the size.
	limit := c.Spec.Resources.Limits.Memory().Value() / bytesPerMegabyte
	fitting := (limit - c.overheadMegabytes()) * 4 / 5

	size := max(fitting, c.DividedMegabytes())
	return min(size, total)
}

// containerMemory returns what a full shard needs. The -m option counts only items, so a quarter is
// added for the hash table, which reaches a sixth of their size if all of them are tiny.
// A validation rule on MemcachedSpec repeats this formula, with baseOverheadMegabytes.
func (c Cache) containerMemory() resource.Quantity {
	megabytes := c.ShardMegabytes()*5/4 + c.overheadMegabytes()
	return *resource.NewQuantity(megabytes*bytesPerMegabyte, resource.BinarySI)
}

// overheadMegabytes returns the memory that a shard needs whatever its size.
func (c Cache) overheadMegabytes() int64 {
	connections := int64(cmp.Or(c.Spec.MaxConnections, defaultMaxConnections))
	extraConnections := max(0, connections-defaultMaxConnections)

	megabytes := baseOverheadMegabytes + extraConnections/connectionsPerMegabyte
	if c.Spec.TLS != nil {
		megabytes += connections / connectionsPerMegabyte
	}
	return megabytes
}

// MegabytesOf returns the size that a shard was started with, or 0 if its arguments do not say.
func MegabytesOf(pod corev1.PodSpec) int64 {
	args := workload.Container(pod, Name).Args
	option := slices.Index(args, "-m")
	if option < 0 || option == len(args)-1 {
		return 0
	}

	megabytes, err := strconv.ParseInt(args[option+1], 10, 64)
	if err != nil {
		return 0
	}
	return megabytes
}
