package reconciler

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var conditionMetrics = &conditionCollector{
	description: prometheus.NewDesc("flotilla_resource_condition",
		"1 for the current status and reason of each condition of a resource.",
		[]string{"kind", "namespace", "name", "type", "status", "reason"}, nil),
	series: map[resourceKey][][]string{},
}

func init() { metrics.Registry.MustRegister(conditionMetrics) }

type resourceKey struct {
	kind string
	key  client.ObjectKey
}

// conditionCollector replaces all series of a resource at once. A GaugeVec would
// search every resource's series to drop the old ones.
type conditionCollector struct {
	description *prometheus.Desc

	mutex sync.Mutex
	// series holds the label values of each condition of each resource.
	series map[resourceKey][][]string
}

func (c *conditionCollector) record(kind string, key client.ObjectKey, conditions []metav1.Condition) {
	series := make([][]string, len(conditions))
	for i, condition := range conditions {
		series[i] = []string{kind, key.Namespace, key.Name, condition.Type, string(condition.Status), condition.Reason}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.series[resourceKey{kind: kind, key: key}] = series
}

func (c *conditionCollector) forget(kind string, key client.ObjectKey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.series, resourceKey{kind: kind, key: key})
}

func (c *conditionCollector) Describe(out chan<- *prometheus.Desc) { out <- c.description }

func (c *conditionCollector) Collect(out chan<- prometheus.Metric) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, series := range c.series {
		for _, values := range series {
			out <- prometheus.MustNewConstMetric(c.description, prometheus.GaugeValue, 1, values...)
		}
	}
}
