package kittest

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// caseMinutes is how long each case lasts, in simulated time.
const caseMinutes = 45

// Series maps a series to its values, one for each minute, in promtool's notation. A plain number at
// the end is repeated: "0x3 1" is 0 four times, and 1 from then on.
type Series map[string]string

// AlertTest says when one alert fires, and when it does not.
type AlertTest struct {
	Alert string
	// Severity tells apart rules of the same name. It can be empty if there is only one.
	Severity string
	Fires    []Firing
	// DoesNotFire maps the description of a case to series for which the alert never fires.
	DoesNotFire map[string]Series
}

// Firing is a case in which exactly one alert fires.
type Firing struct {
	// When describes the case.
	When   string
	Series Series
	// After is the first minute at which the alert fires.
	After time.Duration
	// Labels are the labels that the alert has in addition to those of its rule.
	Labels  map[string]string
	Summary string
}

// ExpectAlerts runs the tests with promtool. It also fails unless every rule has a case that fires,
// a case that does not, and a runbook.
//
// Each case runs next to the series of other resources that are in the opposite state. One of those
// is in another namespace, and one has another name. So a rule that looks beyond its own resource fails.
func ExpectAlerts(ctx context.Context, rules *monitoringv1.PrometheusRule, tests ...AlertTest) {
	ginkgo.GinkgoHelper()
	unused := slices.Clone(tests)
	files := map[string]any{}
	var testFiles []string

	for _, group := range rules.Spec.Groups {
		for _, rule := range group.Rules {
			index := slices.IndexFunc(unused, func(test AlertTest) bool { return test.isFor(rule) })
			gomega.Expect(index).NotTo(gomega.Equal(-1), "%s has no test", rule.Alert)
			test := unused[index]
			unused = slices.Delete(unused, index, index+1)

			gomega.Expect(test.Fires).NotTo(gomega.BeEmpty(), "%s has no case in which it fires", rule.Alert)
			gomega.Expect(test.DoesNotFire).NotTo(gomega.BeEmpty(), "%s has no case in which it does not fire", rule.Alert)
			expectRunbook(rule)

			// Each rule gets files of its own, because promtool cannot tell apart rules of the same name.
			testFile := fmt.Sprintf("%s-%d", rule.Alert, len(testFiles))
			ruleFile := testFile + ".rules"
			files[ruleFile] = monitoringv1.PrometheusRuleSpec{
				Groups: []monitoringv1.RuleGroup{{Name: group.Name, Rules: []monitoringv1.Rule{rule}}},
			}
			files[testFile] = promtoolFile{RuleFiles: []string{ruleFile}, Cases: test.cases(rules.Namespace, rule)}
			testFiles = append(testFiles, testFile)
		}
	}
	gomega.Expect(unused).To(gomega.BeEmpty(), "these tests have no rule")

	args := append([]string{"test", "rules"}, testFiles...)
	Promtool(ctx, files, args...)
}

func (t AlertTest) isFor(rule monitoringv1.Rule) bool {
	if t.Alert != rule.Alert {
		return false
	}
	return t.Severity == "" || t.Severity == rule.Labels["severity"]
}

// cases translates the test for promtool.
func (t AlertTest) cases(namespace string, rule monitoringv1.Rule) []promtoolCase {
	resourceName := rule.Labels["name"]
	var cases []promtoolCase

	var neverFires []promtoolCheck
	for minute := range caseMinutes {
		neverFires = append(neverFires, t.checkAt(time.Duration(minute)*time.Minute))
	}

	faultyNeighbours := t.Fires[0].Series.ofNeighbours(namespace, resourceName)
	healthy := Series{}
	for _, description := range slices.Sorted(maps.Keys(t.DoesNotFire)) {
		series := t.DoesNotFire[description]
		cases = append(cases, newCase(description, series, faultyNeighbours, neverFires))
		maps.Copy(healthy, series)
	}

	healthyNeighbours := healthy.ofNeighbours(namespace, resourceName)
	for _, firing := range t.Fires {
		alert := promtoolAlert{
			Labels:      labels.Merge(firing.Labels, rule.Labels),
			Annotations: labels.Merge(rule.Annotations, map[string]string{"summary": firing.Summary}),
		}
		checks := []promtoolCheck{
			t.checkAt(firing.After - time.Minute),
			t.checkAt(firing.After, alert),
		}
		cases = append(cases, newCase(firing.When, firing.Series, healthyNeighbours, checks))
	}
	return cases
}

// checkAt expects exactly those alerts to be firing at that time.
func (t AlertTest) checkAt(at time.Duration, firing ...promtoolAlert) promtoolCheck {
	return promtoolCheck{At: at.String(), Alert: t.Alert, Firing: firing}
}

var endsInPlainNumber = regexp.MustCompile(`(^| )[\d.]+$`)

func newCase(name string, own, neighbours Series, checks []promtoolCheck) promtoolCase {
	all := maps.Clone(neighbours)
	maps.Copy(all, own)

	var input []promtoolSeries
	for series, values := range all {
		if endsInPlainNumber.MatchString(values) {
			values = fmt.Sprintf("%sx%d", values, caseMinutes)
		}
		input = append(input, promtoolSeries{Series: series, Values: values})
	}
	return promtoolCase{Name: name, Interval: "1m", Input: input, Checks: checks}
}

// ofNeighbours returns the same series for two other resources: one in another namespace, and one
// with another name. It leaves out a series whose labels would stay the same.
func (s Series) ofNeighbours(namespace, resourceName string) Series {
	neighbours := Series{}
	for series, values := range s {
		metric, selector, _ := strings.Cut(series, "{")
		for _, word := range []string{namespace, resourceName} {
			if word == "" || !strings.Contains(selector, word) {
				continue
			}
			otherSelector := strings.ReplaceAll(selector, word, word+"2")
			neighbours[metric+"{"+otherSelector] = values
		}
	}
	return neighbours
}
