package lifecycle

import (
	"context"
	"errors"
	"slices"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// Observe reads from the syncmasters into obs. It asks the source only when the state needs that,
// so that a controller which can reach only the destination still does nearly everything.
func Observe(ctx context.Context, state replicationv1.Lifecycle, obs *Observation, destination *syncmaster.Client) {
	// The saved list also has the advertised URLs. Keep it unless the spec has gained another.
	urlsAreSaved := containsAll(state.Destination, obs.Destination.Endpoints)
	if urlsAreSaved {
		obs.DestinationURLs = state.Destination
	} else {
		obs.DestinationURLs = syncmaster.Union(obs.Destination.Endpoints)
	}

	// Before a restart, the source is asked first. That can take long, and the destination's status
	// has to be fresh, in case a person has aborted the replication meanwhile.
	mayRestart := state.Step == replicationv1.Restarting || state.Step == replicationv1.Failed
	if mayRestart && !obs.Intent.Deleted {
		// The destination will have only the keyfile, so that is the credential to check.
		keyfileOnly := obs.Source.Config
		keyfileOnly.User = nil
		keyfileOnly.JWTSecret = nil
		obs.readSource(ctx, keyfileOnly)
	}

	if obs.shouldAskDestination(state) {
		obs.readDestination(ctx, destination, urlsAreSaved)
	}

	if state.Step == replicationv1.Thawing || obs.mayForceSoon(state) {
		obs.readSource(ctx, obs.Source.Config)
	}
}

func (o *Observation) shouldAskDestination(state replicationv1.Lifecycle) bool {
	if o.Destination.Problem != nil {
		return false
	}
	if o.Intent.Deleted && o.Intent.Orphan {
		// Orphaning should not wait for a hung server, unless there may be a barrier to lift.
		return state.Stop.Barrier != "" || state.Step == replicationv1.Inherited
	}
	return true
}

func (o *Observation) readSource(ctx context.Context, config syncmaster.Config) {
	o.SourceAsked = true
	if o.Source.Problem != nil {
		o.SourceErr = errors.New(o.Source.Problem.Message)
		return
	}
	o.Outgoing, o.SourceErr = syncmaster.New(config).Outgoing(ctx)
}

func (o *Observation) readDestination(ctx context.Context, destination *syncmaster.Client, urlsAreSaved bool) {
	status, err := destination.Status(ctx)
	if err != nil {
		o.StatusErr = err
		return
	}
	o.Status = &status

	// The advertised URLs show when two resources mean the same destination, and identify its entry
	// on the source. The poll can do without them, so an error is ignored.
	advertised, err := destination.Endpoints(ctx)
	if err == nil && len(advertised) > 0 {
		savedURLsAreCurrent := urlsAreSaved && syncmaster.Overlap(advertised, o.DestinationURLs)
		if !savedURLsAreCurrent {
			o.DestinationURLs = syncmaster.Union(o.Destination.Endpoints, advertised)
		}
	}

	wantsDrain := o.Intent.Deleted && o.Intent.EnsureInSync && !o.Intent.ForceStop
	if wantsDrain && status.State == syncmaster.Running {
		o.Barrier, o.BarrierErr = destination.Barrier(ctx)
	}
}

func containsAll(list, wanted []string) bool {
	for _, item := range wanted {
		if !slices.Contains(list, item) {
			return false
		}
	}
	return true
}
