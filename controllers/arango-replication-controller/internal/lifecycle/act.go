package lifecycle

import (
	"context"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
)

// Action is a request that changes a datacenter. Its value completes the message "cannot …".
type Action string

// The actions. RemoveOutgoing is sent to the source, and the others to the destination.
const (
	NoAction       Action = ""
	Configure      Action = "configure the replication"
	ResetShards    Action = "reset the failed shards"
	PlaceBarrier   Action = "make the source read-only"
	LiftBarrier    Action = "make the source writable"
	Stop           Action = "stop the replication"
	RemoveOutgoing Action = "drop the source's entry for the destination"
)

// maxResetsPerPoll limits the load on both datacenters, since each reset copies a whole shard.
const maxResetsPerPoll = 10

// Act carries out the action of a decision. The decision's state must have been saved first.
func Act(ctx context.Context, decision Decision, obs *Observation, destination *syncmaster.Client) error {
	switch decision.Action {
	case Configure:
		return destination.Configure(ctx, obs.Source.Endpoints, obs.Source.Keyfile, obs.Source.CA)
	case ResetShards:
		return resetFailedShards(ctx, obs, destination)
	case PlaceBarrier:
		return destination.PlaceBarrier(ctx)
	case LiftBarrier:
		return destination.LiftBarrier(ctx)
	case Stop:
		return destination.Stop(ctx, decision.stopRequest)
	case RemoveOutgoing:
		source := syncmaster.New(obs.Source.Config)
		return source.RemoveOutgoing(ctx, decision.removal.id, decision.removal.sourceMode)
	default:
		return nil
	}
}

func resetFailedShards(ctx context.Context, obs *Observation, destination *syncmaster.Client) error {
	failed := obs.Status.FailedShards()

	// Start at another shard each time. Otherwise, shards that always fail would starve the rest.
	offset := int(obs.Now.Unix())
	for i := range min(len(failed), maxResetsPerPoll) {
		shard := failed[(offset+i)%len(failed)]
		if err := destination.ResetShard(ctx, shard); err != nil {
			return err
		}
	}
	return nil
}
