package monitoring_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

var target = monitoring.Target{
	Identity: labels.Identity{
		Controller: "cache",
		Parent:     &metav1.ObjectMeta{Namespace: "shop", Name: "carts", Labels: map[string]string{"team": "a"}},
		Selector:   map[string]string{"app": "carts"},
	},
	Name:     "cache-carts",
	Kind:     "Cache",
	Port:     "metrics",
	Interval: 15 * time.Second,
	Alerts: []monitoring.Alert{{
		Name:     "CacheDown",
		Expr:     "up{$pods} == 0 or stalled{$resource}",
		For:      90 * time.Second,
		Severity: monitoring.Critical,
		Summary:  "it is down",
		Priority: "P2",
	}},
}

var _ = Describe("A target's PodMonitor", func() {
	It("scrapes the target's own pods", func() {
		spec := target.PodMonitor(nil).Spec
		Expect(spec.Selector.MatchLabels).To(Equal(map[string]string{"app": "carts"}))

		Expect(spec.PodMetricsEndpoints).To(HaveLen(1))
		endpoint := spec.PodMetricsEndpoints[0]
		Expect(endpoint.Port).To(HaveValue(Equal("metrics")))
		Expect(endpoint.Interval).To(BeEquivalentTo("15s"))
	})

	It("has the user's labels, but never in place of ours", func() {
		monitor := target.PodMonitor(map[string]string{"release": "prom", labels.Controller: "other"})

		Expect(monitor.Labels).To(Equal(map[string]string{
			"team":            "a",
			"release":         "prom",
			"app":             "carts",
			labels.Controller: "cache",
			labels.Resource:   "carts",
		}))
	})
})

var _ = Describe("A target's alert", func() {
	rule := target.PrometheusRule(nil).Spec.Groups[0].Rules[0]

	It("looks only at the target", func() {
		const want = `up{job="shop/cache-carts"} == 0 or stalled{kind="Cache",namespace="shop",name="carts"}`
		Expect(rule.Expr.String()).To(Equal(want))
	})

	It("has a delay, and labels to route by", func() {
		Expect(rule.For).To(HaveValue(BeEquivalentTo("1m30s")))
		Expect(rule.Labels).To(Equal(map[string]string{"severity": "critical", "namespace": "shop", "name": "carts"}))
	})

	It("has a summary, a priority and a runbook", func() {
		Expect(rule.Annotations).To(HaveKeyWithValue("summary", "Cache shop/carts: it is down"))
		Expect(rule.Annotations).To(HaveKeyWithValue("priority", "P2"))
		Expect(rule.Annotations).To(HaveKeyWithValue("runbook_url", HaveSuffix("/docs/cache.md#cachedown")))
	})
})
