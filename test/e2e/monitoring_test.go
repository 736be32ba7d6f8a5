package e2e

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/grafana"
	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/promql"
)

// labelValuesQuery matches the query of a dashboard variable, and captures its selector and label.
var labelValuesQuery = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)

// monitoringChecks compares alerts and dashboards with the series that a Prometheus server has.
type monitoringChecks struct {
	server harness.Prometheus
}

// expectSeries waits until each query has had a result.
func (m monitoringChecks) expectSeries(queries []string) {
	GinkgoHelper()
	Expect(queries).NotTo(BeEmpty())
	Eventually(func(g Gomega) []string {
		var empty []string
		for _, query := range queries {
			series, err := m.server.Query(query)
			g.Expect(err).NotTo(HaveOccurred(), query)
			if len(series) == 0 {
				empty = append(empty, query)
			}
		}

		queries = empty
		return empty
	}).WithPolling(time.Second).Should(BeEmpty(), "these queries have no result")
}

// expectMetrics looks for each metric of the queries among the series of their resource. It drops the other
// matchers, because those may describe a fault.
func (m monitoringChecks) expectMetrics(ctx context.Context, queries []string) {
	GinkgoHelper()
	var selectors []string
	for _, selector := range promql.Selectors(ctx, queries, "job", "kind", "namespace", "name") {
		if strings.HasPrefix(selector, "libvirtd_") {
			AddReportEntry("Not checked, since the example cloud has no hypervisor", selector)
			continue
		}
		if strings.HasPrefix(selector, "redis_cluster_") {
			AddReportEntry("Left to a slow spec, since no example is a sharded Redis cluster", selector)
			continue
		}
		selectors = append(selectors, selector)
	}
	m.expectSeries(selectors)
}

// expectAlerts checks that the alerts of a PrometheusRule evaluate, do not fire, and read metrics that exist.
func (m monitoringChecks) expectAlerts(ctx context.Context, prometheusRule client.Object) {
	GinkgoHelper()
	// Alerts about other namespaces are ignored, because what another spec left in its sandbox may be stalled.
	inOwnNamespace := HaveField("Labels", HaveKeyWithValue("namespace", prometheusRule.GetNamespace()))

	var queries []string
	Eventually(func(g Gomega) {
		rules, err := m.server.Rules(prometheusRule)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(rules).NotTo(BeEmpty(), "PrometheusRule %s is not loaded", prometheusRule.GetName())

		queries = nil
		for _, rule := range rules {
			g.Expect(rule.Health).To(Equal("ok"), "%s: %s", rule.Name, rule.LastError)
			g.Expect(rule.Alerts).NotTo(ContainElement(inOwnNamespace), rule.Name)
			queries = append(queries, rule.Query)
		}
	}).WithPolling(time.Second).Should(Succeed())

	m.expectMetrics(ctx, queries)
}

// variableValues returns the values that a dashboard offers for a variable.
func (m monitoringChecks) variableValues(dashboard grafana.Dashboard, name string) ([]string, error) {
	GinkgoHelper()
	var variable grafana.Variable
	Expect(dashboard.Templating.List).To(ContainElement(HaveField("Name", name), &variable))
	match := labelValuesQuery.FindStringSubmatch(variable.Query)
	Expect(match).NotTo(BeNil(), variable.Query)
	selector := match[1]
	label := match[2]

	series, err := m.server.Query(fmt.Sprintf("group by (%s) (%s)", label, selector))
	if err != nil {
		return nil, err
	}

	var values []string
	for _, seriesLabels := range series {
		values = append(values, seriesLabels[label])
	}
	return values, nil
}

// expectDashboard checks that a dashboard offers a resource, and has data for it in each panel that must have some.
func (m monitoringChecks) expectDashboard(ctx context.Context, folder, namespace, name string) {
	GinkgoHelper()
	dashboard := readDashboard(folder, namespace, name)
	Eventually(m.variableValues).WithArguments(dashboard, "namespace").Should(ContainElement(namespace))
	Eventually(m.variableValues).WithArguments(dashboard, "name").Should(ContainElement(name))
	m.expectMetrics(ctx, dashboard.Queries())

	mayBeEmpty := func(panel grafana.Panel) bool { return panel.FieldConfig.Defaults.NoValue != "" }
	dashboard.Panels = slices.DeleteFunc(dashboard.Panels, mayBeEmpty)
	m.expectSeries(dashboard.Queries())
}

func readDashboard(folder, namespace, name string) grafana.Dashboard {
	GinkgoHelper()
	dashboard, err := grafana.Read(harness.Root+"deploy/"+folder+"/dashboard.json", namespace, name)
	Expect(err).NotTo(HaveOccurred())
	return dashboard
}

// Serial, because it reads the metrics of the controllers, and of the examples that `make up` leaves.
var _ = Describe("Prometheus", Ordered, Serial, ContinueOnFailure, func() {
	const examples = metav1.NamespaceDefault
	var checks monitoringChecks

	BeforeAll(func() { checks.server = harness.NewSandbox().StartPrometheus(examples, harness.System) })

	DescribeTable("has all that the alerts and dashboards read",
		func(ctx SpecContext, controller harness.Controller) {
			By("checking those of the controller")
			chartRule := metav1.ObjectMeta{Namespace: harness.System, Name: controller.Release()}
			checks.expectAlerts(ctx, &monitoringv1.PrometheusRule{ObjectMeta: chartRule})
			checks.expectDashboard(ctx, "common", harness.System, string(controller))

			By("checking the alerts of its examples")
			var rules monitoringv1.PrometheusRuleList
			ofController := client.MatchingLabels{labels.Controller: string(controller)}
			Expect(harness.Cluster.List(ctx, &rules, client.InNamespace(examples), ofController)).To(Succeed())
			Expect(rules.Items).NotTo(BeEmpty())
			for _, rule := range rules.Items {
				checks.expectAlerts(ctx, &rule)
			}

			By("checking the dashboard for each example")
			var names []string
			dashboard := readDashboard(controller.Release(), examples, "")
			Eventually(checks.variableValues).WithArguments(dashboard, "name").Should(ContainElement(Not(BeEmpty()), &names))
			for _, name := range names {
				checks.expectDashboard(ctx, controller.Release(), examples, name)
			}
		},
		Entry(nil, harness.Needs(memcached), memcached),
		// Without memcached-controller, the example has no servers, and its alerts fire.
		Entry(nil, harness.Needs(mcrouter, memcached), mcrouter),
		Entry(nil, harness.Needs(redis), redis),
		Entry(nil, harness.Needs(arango), arango),
		Entry(nil, harness.Needs(openstack), harness.Slow, openstack),
	)
})
