package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// destinationOwners makes sure that only one resource owns a destination. Two owners would keep
// stopping each other's replication.
//
// A resource owns the destination that is in its status.lifecycle.destination.
type destinationOwners struct {
	cache client.Reader

	mutex sync.Mutex
	// decided has the latest decision for each resource, which the cache may not have seen yet.
	decided map[client.ObjectKey]ownedDestination
}

type ownedDestination struct {
	owner types.UID
	urls  []string
}

func newDestinationOwners(cache client.Reader) *destinationOwners {
	return &destinationOwners{cache: cache, decided: map[client.ObjectKey]ownedDestination{}}
}

// decide sets obs.Competitor and calls lifecycle.Decide. It does both under one lock, so that two
// resources cannot both find a destination free and both take it.
func (o *destinationOwners) decide(
	ctx context.Context, resource *replication, saved replicationv1.Lifecycle, obs *lifecycle.Observation,
) (lifecycle.Decision, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	var all replicationv1.ArangoDeploymentReplicationList
	if err := o.cache.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
		return lifecycle.Decision{}, fmt.Errorf("listing the other replications: %w", err)
	}

	obs.Competitor = o.findCompetitor(resource, saved, obs, all.Items)
	decision := lifecycle.Decide(saved, obs)

	key := client.ObjectKeyFromObject(resource)
	o.decided[key] = ownedDestination{owner: resource.UID, urls: decision.State.Destination}
	return decision, nil
}

// findCompetitor returns the resource in all that this one must leave the observed destination to. It returns
// the zero value if there is none.
func (o *destinationOwners) findCompetitor(
	resource *replication, saved replicationv1.Lifecycle, obs *lifecycle.Observation, all []replication,
) lifecycle.Competitor {
	weOwnIt := obs.OwnsDestination(saved)
	if weOwnIt && !saved.Stop.StartedAt.IsZero() {
		// Report no competitor once our stop has begun. The stop may have made the source read-only, and
		// giving way to another resource now could leave it so.
		return lifecycle.Competitor{}
	}

	var pending lifecycle.Competitor
	for i := range all {
		other := &all[i]
		key := client.ObjectKeyFromObject(other)
		if key == client.ObjectKeyFromObject(resource) || isFinalized(other) {
			continue
		}

		urls, wasPolled := o.destinationOf(other)
		otherOwnsIt := syncmaster.Overlap(urls, obs.DestinationURLs)

		// Both can be owners, if their URLs only later turn out to lead to the same destination.
		if otherOwnsIt && (!weOwnIt || hasPrecedence(other, resource)) {
			return lifecycle.Competitor{Name: key.String()}
		}

		// A poll is one round of asking the syncmasters and deciding (see poll.go), and a resource takes its
		// destination in its first. If other has precedence but has not had that poll, it must not lose just
		// because ours ran sooner. Pending makes lifecycle.Decide wait, and look again in our next poll.
		if !weOwnIt && !wasPolled && hasPrecedence(other, resource) && specsShareDestination(other, resource) {
			pending = lifecycle.Competitor{Name: key.String(), Pending: true}
		}
	}
	return pending
}

// destinationOf returns the URLs that a resource owns, and whether it has ever been polled.
func (o *destinationOwners) destinationOf(resource *replication) (urls []string, wasPolled bool) {
	latest := o.decided[client.ObjectKeyFromObject(resource)]
	if latest.owner == resource.UID {
		return latest.urls, true
	}
	return resource.Status.Lifecycle.Destination, resource.Status.ObservedGeneration > 0
}

func (o *destinationOwners) forget(key client.ObjectKey) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	delete(o.decided, key)
}

// isFinalized reports whether this controller is done with a deleted resource.
func isFinalized(resource *replication) bool {
	return resource.DeletionTimestamp != nil && !slices.Contains(resource.Finalizers, replicationv1.Finalizer)
}

// hasPrecedence reports whether a gets a destination that both want. Within a rank, the older one does.
func hasPrecedence(a, b *replication) bool {
	order := cmp.Or(
		cmp.Compare(precedenceRank(a), precedenceRank(b)),
		a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
		cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Name, b.Name),
	)
	return order < 0
}

// precedenceRank puts a resource that is stopping its replication first, and any other deleted one last.
func precedenceRank(resource *replication) int {
	saved := resource.Status.Lifecycle
	deleted := resource.DeletionTimestamp != nil
	stopBegun := !saved.Stop.StartedAt.IsZero() && len(saved.Destination) > 0

	switch {
	case deleted && stopBegun:
		return 0
	case !deleted:
		return 1
	default:
		return 2
	}
}

// specsShareDestination reports whether two specs name the same destination. It compares them as they are
// written, and asks no syncmaster.
func specsShareDestination(a, b *replication) bool {
	first := a.Spec.Destination
	second := b.Spec.Destination
	if first.DeploymentName != "" || second.DeploymentName != "" {
		return a.Namespace == b.Namespace && first.DeploymentName == second.DeploymentName
	}
	return syncmaster.Overlap(first.MasterEndpoint, second.MasterEndpoint)
}
