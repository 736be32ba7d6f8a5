// Package e2e tests the controllers on the kind cluster that `make up` starts. Each file covers one topic of one
// controller, and test/internal/harness has what they share.
//
// The suite runs in several processes. A spec that changes or reads what others share (a controller, a node, a CRD,
// the examples), or that needs every core, has to be Serial. Ginkgo only takes that decorator on the outermost Ordered
// container, so some topics have two containers with the same title: one that runs in parallel, and a Serial one.
package e2e

import (
	"context"
	"testing"

	"github.com/flotilla/flotilla/test/internal/harness"
)

const (
	memcached harness.Controller = "memcached"
	mcrouter  harness.Controller = "mcrouter"
	redis     harness.Controller = "redis"
	arango    harness.Controller = "arango-replication"
	openstack harness.Controller = "openstack"
)

var ctx = context.Background()

func TestSuite(t *testing.T) {
	harness.RunSuite(t, "End-to-end")
}
