package monitoring_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

var _ = Describe("A target", func() {
	target := monitoring.Target{
		Identity: labels.Identity{
			Controller: "cache",
			Parent:     &metav1.ObjectMeta{Namespace: "shop", Name: "carts", Labels: map[string]string{"team": "a"}},
			Selector:   map[string]string{"app": "carts"},
		},
		Name: "cache-carts", Kind: "Cache", Port: "metrics", Interval: 15 * time.Second,
		Alerts: []monitoring.Alert{{
			Name: "CacheDown", Expr: "up{$pods} == 0 or stalled{$resource}", For: 90 * time.Second,
			Severity: monitoring.Critical, Summary: "it is down", Priority: "P2",
		}},
	}

	It("is scraped on its own pods, with the user's labels but never in place of ours", func() {
		monitor := target.PodMonitor(map[string]string{"release": "prom", labels.Controller: "other"})
		Expect(monitor.Labels).To(Equal(map[string]string{
			"team": "a", "release": "prom", "app": "carts", labels.Controller: "cache", labels.Resource: "carts",
		}))
		Expect(monitor.Spec.Selector.MatchLabels).To(Equal(map[string]string{"app": "carts"}))
		Expect(monitor.Spec.PodMetricsEndpoints).To(ConsistOf(And(
			HaveField("Port", HaveValue(Equal("metrics"))), HaveField("Interval", BeEquivalentTo("15s")))))
	})

	It("has alerts that are scoped to it, with a delay, a severity and a runbook", func() {
		rule := target.PrometheusRule(nil).Spec.Groups[0].Rules[0]
		Expect(rule.Expr.String()).To(Equal(
			`up{job="shop/cache-carts"} == 0 or stalled{kind="Cache",namespace="shop",name="carts"}`,
		))
		Expect(rule.For).To(HaveValue(BeEquivalentTo("1m30s")))
		Expect(rule.Labels).To(Equal(map[string]string{"severity": "critical", "namespace": "shop", "name": "carts"}))
		Expect(rule.Annotations).To(And(
			HaveKeyWithValue("summary", "Cache shop/carts: it is down"),
			HaveKeyWithValue("priority", "P2"),
			HaveKeyWithValue("runbook_url", HaveSuffix("/docs/cache.md#cachedown"))))
	})
})
