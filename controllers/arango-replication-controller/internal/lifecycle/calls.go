package lifecycle

import (
	"context"
	"errors"
	"slices"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// maxResets bounds the shards that are reset at once, each of which is copied anew.
const maxResets = 10

// Observe fills in what the syncmasters say. The source is asked only when the state
// needs it, so a controller that cannot reach it does nearly everything all the same.
func Observe(ctx context.Context, state replicationv1.Lifecycle, view *View, destination *syncmaster.Client) {
	named := view.Destination.Endpoints
	view.Addresses = syncmaster.Union(named)
	unchanged := !slices.ContainsFunc(named, func(address string) bool { return !slices.Contains(state.Destination, address) })
	if unchanged {
		view.Addresses = state.Destination
	}

	// The source goes first here. It can take long, and a person may abort the replication meanwhile.
	if !view.Deleted && (state.Step == replicationv1.Restarting || state.Step == replicationv1.Failed) {
		// With the keyfile alone, as the destination will.
		source := view.Source.Config
		source.User, source.JWTSecret = nil, nil
		observeSource(ctx, view, source)
	}

	// An orphan without a barrier needs no answer, and should not wait for a hung server.
	needless := view.Deleted && view.Orphan && state.Stop.Barrier == "" && state.Step != replicationv1.Inherited
	if view.Destination.Problem == nil && !needless {
		observeDestination(ctx, view, destination, unchanged)
	}

	if state.Step == replicationv1.Thawing || view.mayForceSoon(state) {
		observeSource(ctx, view, view.Source.Config)
	}
}

func observeSource(ctx context.Context, view *View, source syncmaster.Config) {
	view.SourceAsked = true
	if view.Source.Problem != nil {
		view.SourceErr = errors.New(view.Source.Problem.Message)
	} else {
		view.Outgoing, view.SourceErr = syncmaster.New(source).Outgoing(ctx)
	}
}

func observeDestination(ctx context.Context, view *View, destination *syncmaster.Client, unchanged bool) {
	status, err := destination.Status(ctx)
	if view.StatusErr = err; err != nil {
		return
	}
	view.Status = &status
	// These tell that two resources mean one destination, and find its entry on the source.
	advertised, err := destination.Endpoints(ctx)
	if err == nil && len(advertised) > 0 && (!unchanged || !syncmaster.Overlap(advertised, view.Addresses)) {
		view.Addresses = syncmaster.Union(view.Destination.Endpoints, advertised)
	}
	if view.Deleted && view.EnsureInSync && !view.Force && status.State == syncmaster.Running {
		view.Barrier, view.BarrierErr = destination.Barrier(ctx)
	}
}

// Act takes the action of a decision whose state has been saved.
func Act(ctx context.Context, decision Decision, view *View, destination *syncmaster.Client) error {
	switch decision.Action {
	case Configure:
		return destination.Configure(ctx, view.Source.Endpoints, view.Source.Keyfile, view.Source.CA)
	case ResetShards:
		failed := view.Status.ShardsIn(syncmaster.Failed)
		// Start elsewhere each time, or shards that always fail would keep the rest from their turn.
		for i := range min(len(failed), maxResets) {
			if err := destination.ResetShard(ctx, failed[(int(view.Now.Unix())+i)%len(failed)]); err != nil {
				return err
			}
		}
	case PlaceBarrier:
		return destination.PlaceBarrier(ctx)
	case LiftBarrier:
		return destination.LiftBarrier(ctx)
	case Stop:
		return destination.Stop(ctx, decision.Stop)
	case DropOutgoing:
		return syncmaster.New(view.Source.Config).DropOutgoing(ctx, decision.OutgoingID, decision.Stop.SourceMode)
	}
	return nil
}
