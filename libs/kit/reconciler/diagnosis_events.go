package reconciler

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// eventQuery selects the events of one reason in one namespace.
type eventQuery struct {
	namespace string
	reason    string
}

// eventsByObject holds events by the UID of the object that they are about.
type eventsByObject map[types.UID][]eventsv1.Event

// eventCache lets all resources of a namespace share one list of events for a few seconds.
//
// The API server reads every event of the namespace to answer any list, whatever its selector. With a list for each
// workload, the cost would grow with the square of their number.
type eventCache struct {
	reader client.Reader
	// mutex makes the passes that need the same list wait for one request.
	mutex sync.Mutex
	lists *cache.Expiring
}

func newEventCache(reader client.Reader) *eventCache {
	return &eventCache{reader: reader, lists: cache.NewExpiring()}
}

// list returns the events that match query. They are shared, and must not be changed.
func (c *eventCache) list(ctx context.Context, query eventQuery) (eventsByObject, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	cached, _ := c.lists.Get(query)
	if events, found := cached.(eventsByObject); found {
		return events, nil
	}

	var list eventsv1.EventList
	err := c.reader.List(ctx, &list, client.InNamespace(query.namespace), client.MatchingFields{"reason": query.reason})
	if err != nil {
		return nil, fmt.Errorf("listing the %s events of namespace %s: %w", query.reason, query.namespace, err)
	}

	events := eventsByObject{}
	for _, event := range list.Items {
		event.ManagedFields = nil
		event.Note = strings.TrimPrefix(event.Note, "(combined from similar events): ")
		events[event.Regarding.UID] = append(events[event.Regarding.UID], event)
	}
	c.lists.Set(query, events, diagnosisLifetime())
	return events, nil
}

// newestEvent returns an event of object with one of the reasons that was last seen at or after
// since, or nil. It takes the one that began last, because two that repeat would alternate.
func (p *Pass) newestEvent(
	ctx context.Context, object client.Object, since time.Time, reasons ...string,
) (*eventsv1.Event, error) {
	var newest *eventsv1.Event
	for _, reason := range reasons {
		events, err := p.events.list(ctx, eventQuery{namespace: object.GetNamespace(), reason: reason})
		if err != nil {
			return nil, err
		}

		for _, event := range events[object.GetUID()] {
			if lastSeen(&event).Before(since) {
				continue
			}
			if newest == nil || !event.CreationTimestamp.Before(&newest.CreationTimestamp) {
				newest = &event
			}
		}
	}
	return newest, nil
}

// lastSeen covers both of the APIs through which components record events.
func lastSeen(event *eventsv1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case !event.DeprecatedLastTimestamp.IsZero():
		return event.DeprecatedLastTimestamp.Time
	}
	return event.EventTime.Time
}
