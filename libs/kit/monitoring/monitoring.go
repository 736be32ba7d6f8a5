// Package monitoring builds the PodMonitor and PrometheusRule of a workload.
package monitoring

import (
	"fmt"
	"strings"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

const runbooks = "https://github.com/flotilla/flotilla/blob/main/docs/"

// Severity says how soon an alert needs a person.
type Severity string

// The severities that common Alertmanager routes know.
const (
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Alert is one alerting rule.
type Alert struct {
	// Name is also the heading of its runbook.
	Name string
	// Expr is PromQL. In it, $pods stands for matchers that pick the series of this
	// workload's pods, and $resource for those that pick the resource's conditions.
	Expr     string
	For      time.Duration
	Severity Severity
	Summary  string
	// Priority is an optional annotation that existing routes may match on.
	Priority string
}

// Target is a workload to scrape and to alert on.
type Target struct {
	Identity labels.Identity
	// Name is the name of both objects.
	Name string
	// Kind is the resource's kind. In lower case it names the page with the runbooks.
	Kind string
	// Port is the name of the container port that serves /metrics. A target without one has only alerts.
	Port     string
	Interval time.Duration
	Alerts   []Alert
}

// PodMonitor returns the object that has Prometheus scrape the target's pods.
func (t Target) PodMonitor(extraLabels map[string]string) *monitoringv1.PodMonitor {
	return &monitoringv1.PodMonitor{
		ObjectMeta: t.meta(extraLabels),
		Spec: monitoringv1.PodMonitorSpec{
			Selector: *t.Identity.LabelSelector(),
			PodMetricsEndpoints: []monitoringv1.PodMetricsEndpoint{{
				Port:     &t.Port,
				Path:     "/metrics",
				Interval: duration(t.Interval),
			}},
		},
	}
}

// PrometheusRule returns the target's alerts, each scoped to this one instance.
func (t Target) PrometheusRule(extraLabels map[string]string) *monitoringv1.PrometheusRule {
	namespace := t.Identity.Parent.GetNamespace()
	name := t.Identity.Parent.GetName()
	scope := strings.NewReplacer(
		// prometheus-operator names a PodMonitor's job after it.
		"$pods", fmt.Sprintf("job=%q", namespace+"/"+t.Name),
		"$resource", fmt.Sprintf("kind=%q,namespace=%q,name=%q", t.Kind, namespace, name),
	)
	rules := make([]monitoringv1.Rule, len(t.Alerts))
	for i, alert := range t.Alerts {
		rules[i] = monitoringv1.Rule{
			Alert: alert.Name,
			Expr:  intstr.FromString(scope.Replace(alert.Expr)),
			For:   new(duration(alert.For)),
			// Aggregations drop the series' labels, and routing needs these.
			Labels: map[string]string{"severity": string(alert.Severity), "namespace": namespace, "name": name},
			Annotations: map[string]string{
				"summary":     fmt.Sprintf("%s %s/%s: %s", t.Kind, namespace, name, alert.Summary),
				"runbook_url": runbooks + strings.ToLower(t.Kind+".md#"+alert.Name),
			},
		}
		if alert.Priority != "" {
			rules[i].Annotations["priority"] = alert.Priority
		}
	}
	return &monitoringv1.PrometheusRule{
		ObjectMeta: t.meta(extraLabels),
		Spec:       monitoringv1.PrometheusRuleSpec{Groups: []monitoringv1.RuleGroup{{Name: t.Name, Rules: rules}}},
	}
}

func (t Target) meta(extraLabels map[string]string) metav1.ObjectMeta {
	meta := t.Identity.Meta(t.Name)
	meta.Labels = labels.Merge(meta.Labels, extraLabels, t.Identity.Pod())
	return meta
}

func duration(d time.Duration) monitoringv1.Duration {
	return monitoringv1.Duration(model.Duration(d).String())
}
