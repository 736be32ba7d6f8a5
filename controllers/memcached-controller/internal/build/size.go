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
	// defaultConnections is memcached's own limit.
	defaultConnections = 1024
	// flatMegabytes is for connections, and for each size class's first page, which
	// memcached takes even when over its limit.
	flatMegabytes = 48
)

// ShardMegabytes is the size of each shard.
func (c Cache) ShardMegabytes() int64 {
	switch {
	case c.Spec.ShardMegabytes != nil:
		return int64(*c.Spec.ShardMegabytes)
	case c.Spec.Megabytes == nil:
		return 0
	case c.Spec.Mode == v1alpha1.ModeReplicated:
		return c.replicaMegabytes()
	default:
		return c.Share()
	}
}

// Share is spec.megabytes, which must be set, divided among the shards.
func (c Cache) Share() int64 {
	return int64(*c.Spec.Megabytes / c.Spec.Shards)
}

// replicaMegabytes is all of spec.megabytes, since every member holds every key. The CRD
// admits a memory limit that fits only a share of it, and a member must not outgrow that.
func (c Cache) replicaMegabytes() int64 {
	whole := int64(*c.Spec.Megabytes)
	if c.Spec.Resources == nil || c.Spec.Resources.Limits.Memory().IsZero() {
		return whole
	}
	limit := c.Spec.Resources.Limits.Memory().Value() >> 20
	fitting := (limit - c.overheadMegabytes()) * 4 / 5
	return min(whole, max(fitting, c.Share()))
}

// memory is what a full shard needs. `-m` counts items only. The hash table comes
// on top and grows with them, to a sixth of their size if all are tiny. A rule in
// the CRD repeats that much of the formula, with flatMegabytes.
func (c Cache) memory() resource.Quantity {
	megabytes := c.ShardMegabytes()*5/4 + c.overheadMegabytes()
	return *resource.NewQuantity(megabytes<<20, resource.BinarySI)
}

func (c Cache) overheadMegabytes() int64 {
	connections := int64(cmp.Or(c.Spec.MaxConnections, defaultConnections))
	// 32 KiB for the buffers of each further connection, and as much for each one's TLS session.
	megabytes := flatMegabytes + max(0, connections-defaultConnections)/32
	if c.Spec.TLS != nil {
		megabytes += connections / 32
	}
	return megabytes
}

// MegabytesOf returns the size that a shard was started with, or 0.
func MegabytesOf(pod corev1.PodSpec) int64 {
	args := workload.Container(pod, Name).Args
	at := slices.Index(args, "-m")
	if at < 0 || at == len(args)-1 {
		return 0
	}
	megabytes, _ := strconv.ParseInt(args[at+1], 10, 64)
	return megabytes
}
