// Package build turns a Memcached resource into its children. It does no I/O, and the same resource
// always gives the same objects.
//
// [Cache] has a method for each child. They are in shards.go, services.go, router.go and
// monitoring.go. size.go works out how much memory a shard gets.
package build

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// Name is the name of the controller, and of a shard's container and port.
const Name = "memcached"

// minShardMegabytes is the least that memcached starts with: twice the size of the largest item.
const minShardMegabytes = 2

// Cache builds the children of one resource.
type Cache struct {
	*v1alpha1.Memcached
}

// Validate repeats the CRD's rules, for a resource that was stored under a predecessor's CRD.
func (c Cache) Validate() error {
	if c.ShardMegabytes() < minShardMegabytes {
		return errors.New("spec.megabytes must leave at least 2 for each shard; raise it")
	}
	return labels.CheckName(c.ChildName(), labels.MaxStatefulSetName)
}

// WantedLayout returns the layout that the spec asks for. Where the spec names no hashing, a cache keeps
// the one that it has.
func (c Cache) WantedLayout() v1alpha1.MemcachedLayout {
	layout := v1alpha1.MemcachedLayout{
		Shards: c.Spec.Shards,
		Mode:   cmp.Or(c.Spec.Mode, v1alpha1.ModeSharded),
		Engine: c.Spec.Router.Engine,
	}

	switch {
	case c.Spec.Router.Hashing == v1alpha1.HashingJump:
		// That is what a layout without a hashing has, and every release of mcrouter-controller serves it.
	case c.Spec.Router.Hashing == "" && c.Status.Layout != nil:
		layout.Hashing = c.Status.Layout.Hashing
	default:
		layout.Hashing = v1alpha1.HashingMcrouter
	}
	return layout
}

// ResizeState returns the layout and the resize that status records. Children are built from this
// and not from the spec, which is ahead of it during a resize.
func (c Cache) ResizeState() resize.State {
	state := resize.State{Layout: c.WantedLayout(), Resize: c.Status.Resize}
	if c.Status.Layout != nil {
		state.Layout = *c.Status.Layout
	}
	return state
}

// Identity returns the labels of the shards.
func (c Cache) Identity() labels.Identity {
	return memcached.Identity(Name, c)
}

// ChildName returns the name of every child, except the shards' own Services.
func (c Cache) ChildName() string {
	return "memcached-" + c.Name
}

// PodName returns the name of the shard at a position.
func (c Cache) PodName(position int) string {
	return fmt.Sprintf("%s-%d", c.ChildName(), position)
}

// Host returns the DNS name of a shard that resolves in every namespace. Its certificate has to be
// valid for that name.
func (c Cache) Host(position int) string {
	return fmt.Sprintf("%s.%s.%s.svc", c.PodName(position), c.ChildName(), c.Namespace)
}

// Servers returns the host and port of each shard, whether or not it is ready. Leaving out an
// unready shard would move its keys, and its old copies would be served when it came back.
func (c Cache) Servers() []string {
	return c.publishedServers(c.ResizeState().Layout.Shards)
}

// Mirror returns status.mirror, which is nil unless keys are being copied.
func (c Cache) Mirror() *v1alpha1.PoolMirror {
	return c.mirror(c.publishedServers)
}

// mirror returns the mirror of the resize in progress, if it has one. servers lists that many shards.
func (c Cache) mirror(servers func(int32) []string) *v1alpha1.PoolMirror {
	if c.Status.Resize == nil || c.Status.Resize.Mirror == nil {
		return nil
	}
	layout := *c.Status.Resize.Mirror
	return &v1alpha1.PoolMirror{Servers: servers(layout.Shards), Hashing: c.HashingOf(layout)}
}

func (c Cache) publishedServers(shards int32) []string {
	var servers []string
	for position := range int(shards) {
		servers = append(servers, fmt.Sprintf("%s:%d", c.Host(position), memcached.Port))
	}
	return servers
}
