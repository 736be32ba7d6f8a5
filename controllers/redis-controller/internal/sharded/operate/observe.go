// Package operate does the I/O for package topology: [Observe] asks a member what it knows, and [Perform] does a step.
package operate

import (
	"context"
	"errors"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
)

// Observe asks a pod's agent and its server.
func Observe(ctx context.Context, settings protocol.Settings, pod topology.Pod) topology.Server {
	return topology.Server{}
}

// Perform does one step.
func Perform(ctx context.Context, settings protocol.Settings, step topology.Step) error {
	return errors.ErrUnsupported
}
