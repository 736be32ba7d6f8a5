// Package monitoring builds the PodMonitor and the PrometheusRule of a workload. A controller
// describes them with a [Target], and passes that to reconciler.Pass.Monitor.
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

const docsURL = "https://github.com/flotilla/flotilla/blob/main/docs/"

// Severity says how soon an alert needs a person.
type Severity string

// The severities that most Alertmanager configurations know.
const (
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Alert is one alerting rule.
type Alert struct {
	// Name is the name of the alert, and the heading of its runbook.
	Name string
	// Expr is PromQL with two placeholders for label matchers. $pods selects the series of this
	// workload's pods, and $resource selects the series of the resource's conditions.
	Expr     string
	For      time.Duration
	Severity Severity
	// Summary says what is wrong. The resource's kind and name are put in front of it.
	Summary string
	// Priority, if set, becomes an annotation that existing Alertmanager routes may match on.
	Priority string
}

// Target is a workload to scrape and to alert on.
type Target struct {
	Identity labels.Identity
	// Name is the name of the PodMonitor and of the PrometheusRule.
	Name string
	// Kind is the kind of the resource. The runbooks are in docs/<kind>.md, in lower case.
	Kind string
	// Port is the name of the container port that serves /metrics. Without one there are only alerts.
	Port string
	// Interval is the time between two scrapes.
	Interval time.Duration
	Alerts   []Alert
}

// PodMonitor returns the object that makes Prometheus scrape the target's pods.
func (t Target) PodMonitor(extraLabels map[string]string) *monitoringv1.PodMonitor {
	return &monitoringv1.PodMonitor{
		ObjectMeta: t.meta(extraLabels),
		Spec: monitoringv1.PodMonitorSpec{
			Selector: *t.Identity.LabelSelector(),
			PodMetricsEndpoints: []monitoringv1.PodMetricsEndpoint{{
				Port:     &t.Port,
				Path:     "/metrics",
				Interval: prometheusDuration(t.Interval),
			}},
		},
	}
}

// PrometheusRule returns the target's alerts, each of which looks only at this one resource.
func (t Target) PrometheusRule(extraLabels map[string]string) *monitoringv1.PrometheusRule {
	placeholders := t.placeholders()
	rules := make([]monitoringv1.Rule, len(t.Alerts))
	for i, alert := range t.Alerts {
		rules[i] = t.rule(alert, placeholders)
	}

	return &monitoringv1.PrometheusRule{
		ObjectMeta: t.meta(extraLabels),
		Spec: monitoringv1.PrometheusRuleSpec{
			Groups: []monitoringv1.RuleGroup{{Name: t.Name, Rules: rules}},
		},
	}
}

// placeholders returns what fills in $pods and $resource.
func (t Target) placeholders() *strings.Replacer {
	parent := t.Identity.Parent

	// prometheus-operator names the job of a PodMonitor after its namespace and name.
	pods := fmt.Sprintf("job=%q", parent.GetNamespace()+"/"+t.Name)
	resource := fmt.Sprintf("kind=%q,namespace=%q,name=%q", t.Kind, parent.GetNamespace(), parent.GetName())
	return strings.NewReplacer("$pods", pods, "$resource", resource)
}

func (t Target) rule(alert Alert, placeholders *strings.Replacer) monitoringv1.Rule {
	namespace := t.Identity.Parent.GetNamespace()
	name := t.Identity.Parent.GetName()

	annotations := map[string]string{
		"summary":     fmt.Sprintf("%s %s/%s: %s", t.Kind, namespace, name, alert.Summary),
		"runbook_url": docsURL + strings.ToLower(t.Kind+".md#"+alert.Name),
	}
	if alert.Priority != "" {
		annotations["priority"] = alert.Priority
	}

	return monitoringv1.Rule{
		Alert: alert.Name,
		Expr:  intstr.FromString(placeholders.Replace(alert.Expr)),
		For:   new(prometheusDuration(alert.For)),
		// Routing needs the namespace and the name, and an aggregation drops the labels of its series.
		Labels: map[string]string{
			"severity":  string(alert.Severity),
			"namespace": namespace,
			"name":      name,
		},
		Annotations: annotations,
	}
}

// meta adds the user's labels to those of a child, but does not let them replace our own.
func (t Target) meta(extraLabels map[string]string) metav1.ObjectMeta {
	meta := t.Identity.Meta(t.Name)
	meta.Labels = labels.Merge(meta.Labels, extraLabels, t.Identity.Pod())
	return meta
}

func prometheusDuration(duration time.Duration) monitoringv1.Duration {
	return monitoringv1.Duration(model.Duration(duration).String())
}
