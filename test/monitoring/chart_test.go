package monitoring

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const (
	hasMonitors = "--api-versions=monitoring.coreos.com/v1/PodMonitor"
	hasRules    = "--api-versions=monitoring.coreos.com/v1/PrometheusRule"
)

// render returns the PrometheusRules of a chart.
func render(ctx context.Context, chart string, args ...string) (rules []*monitoringv1.PrometheusRule) {
	GinkgoHelper()
	command := exec.CommandContext(ctx, kittest.Tool("bin/helm"), append([]string{"template", "any", chart, "--namespace=ops", "--set=crds.enabled=false"}, args...)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	Expect(err).NotTo(HaveOccurred())
	for document := range strings.SplitSeq(string(output), "\n---\n") {
		if strings.Contains(document, "\nkind: PrometheusRule\n") {
			rules = append(rules, &monitoringv1.PrometheusRule{})
			Expect(yaml.UnmarshalStrict([]byte(document), rules[len(rules)-1])).To(Succeed())
		}
	}
	return rules
}

func controllerAlerts(name string) []kittest.AlertTest {
	job := "ops/" + name
	stalled := func(job, pod, namespace, status, reason string) string {
		return fmt.Sprintf(`flotilla_resource_condition{job=%q,pod=%q,kind="Thing",namespace=%q,name="x",type="Stalled",status=%q,reason=%q}`, job, pod, namespace, status, reason)
	}
	stuck := stalled(job, "a", "shop", "True", "InvalidSpec")
	waits := func(when string, series kittest.Series) kittest.Firing {
		return kittest.Firing{
			When: when, Series: series, After: 15 * time.Minute,
			Labels: map[string]string{"kind": "Thing", "namespace": "shop", "name": "x"}, Summary: "Thing shop/x: it waits for a person",
		}
	}
	leads := func(pod string) string { return fmt.Sprintf(`leader_election_master_status{job=%q,pod=%q}`, job, pod) }
	absent := func(when string, series kittest.Series, after time.Duration) kittest.Firing {
		return kittest.Firing{When: when, Series: series, After: after, Summary: job + ": no replica leads, so nothing is checked or repaired"}
	}
	return []kittest.AlertTest{{
		Alert: "FlotillaResourceStalled",
		Fires: []kittest.Firing{
			waits("it stays stalled", kittest.Series{stuck: "1"}),
			waits("the standby takes over, after a gap", kittest.Series{stuck: "1x6 stale", stalled(job, "b", "shop", "True", "InvalidSpec"): "_x8 1"}),
			waits("the reason changes", kittest.Series{stuck: "1x6 stale", stalled(job, "a", "shop", "True", "NameTaken"): "_x7 1"}),
			{
				When: "it has no namespace", Series: kittest.Series{stalled(job, "a", "", "True", "InvalidSpec"): "1"}, After: 15 * time.Minute,
				Labels: map[string]string{"kind": "Thing", "name": "x"}, Summary: "Thing x: it waits for a person",
			},
		},
		DoesNotFire: map[string]kittest.Series{
			"it is mended in time":       {stuck: "1x10 stale", stalled(job, "a", "shop", "False", "Ready"): "_x11 1"},
			"it is another controller's": {stalled("ops/other-controller", "a", "shop", "True", "InvalidSpec"): "1"},
		},
	}, {
		Alert: "FlotillaControllerAbsent",
		Fires: []kittest.Firing{
			absent("both replicas stand by", kittest.Series{leads("a"): "0", leads("b"): "0"}, 5*time.Minute),
			absent("both replicas go", kittest.Series{leads("a"): "1 stale", leads("b"): "0 stale"}, 6*time.Minute),
			absent("it was never scraped", nil, 5*time.Minute),
		},
		DoesNotFire: map[string]kittest.Series{
			"one leads and one stands by": {leads("a"): "1", leads("b"): "0"},
			"the standby takes over":      {leads("a"): "1 stale", leads("b"): "0 0 1"},
		},
	}}
}

var _ = Describe("A chart's alerts", func() {
	const chart = deploy + "redis-controller/chart"

	It("fire for their own controller's faults alone", func(ctx SpecContext) {
		for _, chart := range glob("*/chart") {
			By(chart)
			rules := render(ctx, chart, hasMonitors, hasRules)
			Expect(rules).To(HaveLen(1))
			kittest.ExpectAlerts(ctx, rules[0], controllerAlerts(filepath.Base(filepath.Dir(chart)))...)
		}
	})

	It("take extra labels", func(ctx SpecContext) {
		Expect(render(ctx, chart, hasMonitors, hasRules, "--set=monitoring.labels.release=main")).To(
			ConsistOf(HaveField("Labels", HaveKeyWithValue("release", "main"))))
	})

	DescribeTable("are left out",
		func(ctx SpecContext, args ...string) { Expect(render(ctx, chart, args...)).To(BeEmpty()) },
		Entry("when switched off", hasMonitors, hasRules, "--set=monitoring.enabled=false"),
		Entry("without their CRD", hasMonitors),
		Entry("when nothing would scrape the controller", hasRules),
	)

	DescribeTable("would fail their test",
		func(ctx SpecContext, spoil func(*monitoringv1.Rule, *kittest.AlertTest), complaint string) {
			rules, tests := render(ctx, chart, hasMonitors, hasRules)[0], controllerAlerts("redis-controller")
			spoil(&rules.Spec.Groups[0].Rules[1], &tests[1])
			Expect(InterceptGomegaFailure(func() { kittest.ExpectAlerts(ctx, rules, tests...) })).To(MatchError(ContainSubstring(complaint)))
		},
		Entry("with no test", func(rule *monitoringv1.Rule, _ *kittest.AlertTest) { rule.Alert = "New" }, "has no test"),
		Entry("with no firing case", func(_ *monitoringv1.Rule, test *kittest.AlertTest) { test.Fires = nil }, "has no firing case"),
		Entry("with no quiet case", func(_ *monitoringv1.Rule, test *kittest.AlertTest) { test.DoesNotFire = nil }, "has no quiet case"),
		Entry("with a link to the wrong page", func(rule *monitoringv1.Rule, _ *kittest.AlertTest) {
			rule.Annotations["runbook_url"] = strings.Replace(rule.Annotations["runbook_url"], "alerts.md", "common.md", 1)
		}, "has no runbook"),
		Entry("if one fired early", func(rule *monitoringv1.Rule, _ *kittest.AlertTest) { *rule.For = "4m" }, "FAILED"),
		Entry("if one read a neighbour's series", func(rule *monitoringv1.Rule, _ *kittest.AlertTest) {
			rule.Expr.StrVal = "absent(leader_election_master_status == 1)"
		}, "FAILED"),
	)
})
