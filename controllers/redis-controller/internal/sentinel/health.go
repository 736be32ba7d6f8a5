package sentinel

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/backups"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// healthyMetric has the name that the predecessor gave it.
var healthyMetric = prometheus.NewGaugeVec(prometheus.GaugeOpts{
	Name: "redis_operator_controller_cluster_healthy",
	Help: "1 while the RedisCluster is Ready.",
}, []string{"namespace", "name"})

// predecessorConditions are those that the predecessor set and never cleared.
var predecessorConditions = []string{"Creating", "Scaling", "Upgrading", "Updating", "Failed"}

func init() {
	metrics.Registry.MustRegister(healthyMetric, archivedUntilMetric)
}

// reportHealth keeps the predecessor's Healthy condition and metric working, and drops its other conditions.
func (p *clusterPass) reportHealth(ready bool) {
	status := &p.cluster.Status
	status.Conditions = slices.DeleteFunc(status.Conditions, func(condition metav1.Condition) bool {
		return slices.Contains(predecessorConditions, condition.Type)
	})

	gauge := healthyMetric.WithLabelValues(p.cluster.Namespace, p.cluster.Name)
	if ready {
		p.SetCondition(v1beta1.Healthy, true, common.ReasonReady, "")
		gauge.Set(1)
	} else {
		p.SetCondition(v1beta1.Healthy, false, v1beta1.ReasonNotReady, "")
		gauge.Set(0)
	}
}

func forgetMetrics(cluster client.ObjectKey) {
	for _, metric := range []*prometheus.GaugeVec{healthyMetric, archivedUntilMetric} {
		metric.DeleteLabelValues(cluster.Namespace, cluster.Name)
	}
	backups.ForgetMetric(v1alpha1.KindUnsharded, cluster)
}
