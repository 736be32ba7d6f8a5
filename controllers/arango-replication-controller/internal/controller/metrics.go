package controller

import (
	"context"
	"fmt"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/progress"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// The names that start with "arangodb" are those of kube-arangodb, so that users' dashboards keep working.
const (
	legacyTotalsName     = "arangodb_operator_controller_deployment_replications"
	legacyResourcePrefix = "arangodb_operator_resources_arangodeploymentreplication_"
	metricPrefix         = "flotilla_arango_replication_"
)

// The gauges of each resource.
var (
	activeGauge = resourceGauge(legacyResourcePrefix+"active",
		"1 while the destination is known to pull from the source.")
	failedGauge = resourceGauge(legacyResourcePrefix+"failed",
		"1 while the destination says that the replication has failed.")
	destinationUpGauge = resourceGauge(metricPrefix+"destination_up",
		"1 if the destination answered when it was last asked.")
	lastContactGauge = resourceGauge(metricPrefix+"last_contact_timestamp_seconds",
		"When the destination last answered.")
	lastMessageGauge = resourceGauge(metricPrefix+"last_message_timestamp_seconds",
		"When the destination last heard from the source.")
	progressGauge = resourceGauge(metricPrefix+"progress_ratio", "The share of shards that are running.")
	lagGauge      = resourceGauge(metricPrefix+"lag_seconds", "The delay of the slowest shard.")
	shardsGauge   = resourceGauge(metricPrefix+"shards", "Shards by state.", "state")

	resourceGauges = []*prometheus.Desc{
		activeGauge, failedGauge, destinationUpGauge, lastContactGauge,
		lastMessageGauge, progressGauge, lagGauge, shardsGauge,
	}
)

// shardStates are the values of the label state.
var shardStates = append([]syncmaster.State{progress.StatePending, progress.StateUnknown}, syncmaster.States...)

func resourceGauge(name, help string, extraLabels ...string) *prometheus.Desc {
	labels := append([]string{"namespace", "name"}, extraLabels...)
	return prometheus.NewDesc(name, help, labels, nil)
}

// collector is the prometheus.Collector of the controller. It builds the series of a resource from
// the last poll on each scrape, so that a series disappears when its value is no longer known.
type collector struct {
	created  prometheus.Counter
	deleted  prometheus.Counter
	modified prometheus.Counter
	failed   prometheus.Counter
	managed  prometheus.Gauge

	mutex   sync.Mutex
	results map[client.ObjectKey]pollResult
}

func newCollector() *collector {
	counter := func(suffix, help string) prometheus.Counter {
		return prometheus.NewCounter(prometheus.CounterOpts{Name: legacyTotalsName + suffix, Help: help})
	}
	return &collector{
		created:  counter("_created", "Resources taken on since the controller started."),
		deleted:  counter("_deleted", "Resources removed, except failed ones."),
		modified: counter("_modified", "Updates of resources, status included."),
		failed:   counter("_failed", "Changes seen to resources in the phase Failed."),
		managed:  prometheus.NewGauge(prometheus.GaugeOpts{Name: legacyTotalsName, Help: "Resources that exist."}),
		results:  map[client.ObjectKey]pollResult{},
	}
}

// register replaces any earlier collector, because tests start the controller many times in one process.
func (c *collector) register() error {
	metrics.Registry.Unregister(c)
	if err := metrics.Registry.Register(c); err != nil {
		return fmt.Errorf("registering the replication metrics: %w", err)
	}
	return nil
}

// eventCounter returns a handler that updates the totals the way kube-arangodb did. It queues nothing.
func (c *collector) eventCounter() handler.TypedEventHandler[*replication, reconcile.Request] {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

	return handler.TypedFuncs[*replication, reconcile.Request]{
		CreateFunc: func(_ context.Context, e event.TypedCreateEvent[*replication], _ queue) {
			c.created.Inc()
			c.managed.Inc()
			if hasFailedPhase(e.Object) {
				c.failed.Inc()
			}
		},
		UpdateFunc: func(_ context.Context, e event.TypedUpdateEvent[*replication], _ queue) {
			c.modified.Inc()
			if hasFailedPhase(e.ObjectNew) {
				c.failed.Inc()
			}
		},
		DeleteFunc: func(_ context.Context, e event.TypedDeleteEvent[*replication], _ queue) {
			c.managed.Dec()
			if hasFailedPhase(e.Object) {
				c.failed.Inc()
			} else {
				c.deleted.Inc()
			}
		},
	}
}

func hasFailedPhase(resource *replication) bool {
	return resource.Status.Phase == replicationv1.PhaseFailed
}

func (c *collector) record(resource *replication, result pollResult) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.results[client.ObjectKeyFromObject(resource)] = result
}

func (c *collector) forget(key client.ObjectKey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.results, key)
}

func (c *collector) totals() []prometheus.Metric {
	return []prometheus.Metric{c.created, c.deleted, c.modified, c.failed, c.managed}
}

// Describe implements prometheus.Collector.
func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, total := range c.totals() {
		out <- total.Desc()
	}
	for _, gauge := range resourceGauges {
		out <- gauge
	}
}

// Collect implements prometheus.Collector.
func (c *collector) Collect(out chan<- prometheus.Metric) {
	for _, total := range c.totals() {
		out <- total
	}

	c.mutex.Lock()
	defer c.mutex.Unlock()
	for key, result := range c.results {
		collectResource(out, key, result)
	}
}

func collectResource(out chan<- prometheus.Metric, key client.ObjectKey, result pollResult) {
	send := func(gauge *prometheus.Desc, value float64, extraLabels ...string) {
		labels := append([]string{key.Namespace, key.Name}, extraLabels...)
		out <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, value, labels...)
	}

	send(activeGauge, oneIf(result.active))
	send(failedGauge, oneIf(result.failed))
	send(destinationUpGauge, oneIf(result.answered))
	if !result.lastContact.IsZero() {
		send(lastContactGauge, float64(result.lastContact.Unix()))
	}

	figures := result.figures
	if figures == nil {
		return
	}
	send(progressGauge, figures.Progress)
	// The summary has no lag while no shard has a task. A lag of 0 would claim that all is in sync.
	if result.summary.Lag != "" {
		send(lagGauge, figures.Lag.Seconds())
	}
	if !figures.LastMessage.IsZero() {
		send(lastMessageGauge, float64(figures.LastMessage.Unix()))
	}
	for _, state := range shardStates {
		send(shardsGauge, float64(figures.Shards[string(state)]), string(state))
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
