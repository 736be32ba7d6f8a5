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
	withMonitorCRD = "--api-versions=monitoring.coreos.com/v1/PodMonitor"
	withRuleCRD    = "--api-versions=monitoring.coreos.com/v1/PrometheusRule"
)

// renderRules returns the PrometheusRules of a chart, installed in the namespace "ops".
func renderRules(ctx context.Context, chart string, args ...string) []*monitoringv1.PrometheusRule {
	GinkgoHelper()
	helmArgs := []string{"template", "any", chart, "--namespace=ops", "--set=crds.enabled=false"}
	command := exec.CommandContext(ctx, kittest.Tool("bin/helm"), append(helmArgs, args...)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	Expect(err).NotTo(HaveOccurred())

	var rules []*monitoringv1.PrometheusRule
	for document := range strings.SplitSeq(string(output), "\n---\n") {
		if strings.Contains(document, "\nkind: PrometheusRule\n") {
			rule := &monitoringv1.PrometheusRule{}
			Expect(yaml.UnmarshalStrict([]byte(document), rule)).To(Succeed())
			rules = append(rules, rule)
		}
	}
	return rules
}

// alertTests returns the tests of the alerts in a controller's chart.
func alertTests(release string) []kittest.AlertTest {
	job := "ops/" + release
	return []kittest.AlertTest{resourceStalledTest(job), controllerAbsentTest(job)}
}

func stalledSeries(job, pod, namespace, status, reason string) string {
	const format = `flotilla_resource_condition{job=%q,pod=%q,kind="Thing",namespace=%q,name="x",` +
		`type="Stalled",status=%q,reason=%q}`
	return fmt.Sprintf(format, job, pod, namespace, status, reason)
}

func resourceStalledTest(job string) kittest.AlertTest {
	stalled := stalledSeries(job, "a", "shop", "True", "InvalidSpec")
	firesWhen := func(when string, series kittest.Series) kittest.Firing {
		return kittest.Firing{
			When:    when,
			Series:  series,
			After:   15 * time.Minute,
			Labels:  map[string]string{"kind": "Thing", "namespace": "shop", "name": "x"},
			Summary: "Thing shop/x: it waits for a person",
		}
	}

	return kittest.AlertTest{
		Alert: "FlotillaResourceStalled",
		Fires: []kittest.Firing{
			firesWhen("it stays stalled", kittest.Series{stalled: "1"}),
			firesWhen("the standby takes over, after a gap", kittest.Series{
				stalled: "1x6 stale",
				stalledSeries(job, "b", "shop", "True", "InvalidSpec"): "_x8 1",
			}),
			firesWhen("the reason changes", kittest.Series{
				stalled: "1x6 stale",
				stalledSeries(job, "a", "shop", "True", "NameTaken"): "_x7 1",
			}),
			{
				When:    "it has no namespace",
				Series:  kittest.Series{stalledSeries(job, "a", "", "True", "InvalidSpec"): "1"},
				After:   15 * time.Minute,
				Labels:  map[string]string{"kind": "Thing", "name": "x"},
				Summary: "Thing x: it waits for a person",
			},
		},
		DoesNotFire: map[string]kittest.Series{
			"it is fixed in time": {
				stalled: "1x10 stale",
				stalledSeries(job, "a", "shop", "False", "Ready"): "_x11 1",
			},
			"it is another controller's": {
				stalledSeries("ops/other-controller", "a", "shop", "True", "InvalidSpec"): "1",
			},
		},
	}
}

func controllerAbsentTest(job string) kittest.AlertTest {
	podA := fmt.Sprintf(`leader_election_master_status{job=%q,pod="a"}`, job)
	podB := fmt.Sprintf(`leader_election_master_status{job=%q,pod="b"}`, job)
	firesWhen := func(when string, series kittest.Series, after time.Duration) kittest.Firing {
		return kittest.Firing{
			When:    when,
			Series:  series,
			After:   after,
			Summary: job + ": no replica leads, so nothing is checked or repaired",
		}
	}

	return kittest.AlertTest{
		Alert: "FlotillaControllerAbsent",
		Fires: []kittest.Firing{
			firesWhen("both replicas stand by", kittest.Series{podA: "0", podB: "0"}, 5*time.Minute),
			firesWhen("both replicas go", kittest.Series{podA: "1 stale", podB: "0 stale"}, 6*time.Minute),
			firesWhen("it was never scraped", nil, 5*time.Minute),
		},
		DoesNotFire: map[string]kittest.Series{
			"one leads and one stands by": {podA: "1", podB: "0"},
			"the standby takes over":      {podA: "1 stale", podB: "0 0 1"},
		},
	}
}

var _ = Describe("A chart's alerts", func() {
	const redisChart = deploy + "redis-controller/chart"

	It("fire for their own controller's faults alone", func(ctx SpecContext) {
		for _, chart := range glob("*/chart") {
			By(chart)
			rules := renderRules(ctx, chart, withMonitorCRD, withRuleCRD)
			Expect(rules).To(HaveLen(1))
			kittest.ExpectAlerts(ctx, rules[0], alertTests(filepath.Base(filepath.Dir(chart)))...)
		}
	})

	It("take extra labels", func(ctx SpecContext) {
		rules := renderRules(ctx, redisChart, withMonitorCRD, withRuleCRD, "--set=monitoring.labels.release=main")
		Expect(rules).To(ConsistOf(HaveField("Labels", HaveKeyWithValue("release", "main"))))
	})

	DescribeTable("are left out",
		func(ctx SpecContext, args ...string) {
			Expect(renderRules(ctx, redisChart, args...)).To(BeEmpty())
		},
		Entry("when switched off", withMonitorCRD, withRuleCRD, "--set=monitoring.enabled=false"),
		Entry("without their CRD", withMonitorCRD),
		Entry("when nothing would scrape the controller", withRuleCRD),
	)

	// These check kittest.ExpectAlerts itself, by breaking the second alert or its test.
	DescribeTable("would fail their test",
		func(ctx SpecContext, message string, breakIt func(*monitoringv1.Rule, *kittest.AlertTest)) {
			rules := renderRules(ctx, redisChart, withMonitorCRD, withRuleCRD)[0]
			tests := alertTests("redis-controller")
			breakIt(&rules.Spec.Groups[0].Rules[1], &tests[1])

			failure := InterceptGomegaFailure(func() { kittest.ExpectAlerts(ctx, rules, tests...) })
			Expect(failure).To(MatchError(ContainSubstring(message)))
		},
		Entry("with no test", "has no test", func(rule *monitoringv1.Rule, _ *kittest.AlertTest) {
			rule.Alert = "New"
		}),
		Entry("with no firing case", "in which it fires", func(_ *monitoringv1.Rule, test *kittest.AlertTest) {
			test.Fires = nil
		}),
		Entry("with no quiet case", "it does not fire", func(_ *monitoringv1.Rule, test *kittest.AlertTest) {
			test.DoesNotFire = nil
		}),
		Entry("with a link to the wrong page", "has no runbook", func(rule *monitoringv1.Rule, _ *kittest.AlertTest) {
			rule.Annotations["runbook_url"] = strings.Replace(rule.Annotations["runbook_url"], "alerts.md", "common.md", 1)
		}),
		Entry("if one fired early", "FAILED", func(rule *monitoringv1.Rule, _ *kittest.AlertTest) {
			*rule.For = "4m"
		}),
		Entry("if one read a neighbour's series", "FAILED", func(rule *monitoringv1.Rule, _ *kittest.AlertTest) {
			rule.Expr.StrVal = "absent(leader_election_master_status == 1)"
		}),
	)
})
