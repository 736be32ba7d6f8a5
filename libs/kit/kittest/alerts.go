package kittest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// caseMinutes is how many minutes a case lasts.
const caseMinutes = 45

// Series maps a series to its values, one a minute, in promtool's notation. A plain
// number at the end lasts: "0x3 1" is 0 four times, and 1 from then on.
type Series map[string]string

// AlertTest says when one alert fires, and when it does not.
type AlertTest struct {
	Alert string
	// Severity tells apart rules of the same name.
	Severity string
	Fires    []Firing
	// DoesNotFire has the series that never fire it, by what they describe.
	DoesNotFire map[string]Series
}

// Firing is a case in which an alert fires once.
type Firing struct {
	When   string
	Series Series
	// After is the first minute at which it fires.
	After time.Duration
	// Labels are those that it has besides the rule's own.
	Labels  map[string]string
	Summary string
}

// ExpectAlerts runs tests with promtool, and fails if an alert of rules lacks a firing case,
// a quiet case or a runbook. Each case runs beside neighbours in the opposite state, in another
// namespace and under another name, so an alert that reads more than its own resource fails too.
func ExpectAlerts(ctx context.Context, rules *monitoringv1.PrometheusRule, tests ...AlertTest) {
	ginkgo.GinkgoHelper()
	files, args := map[string]any{}, []string{"test", "rules"}
	for _, group := range rules.Spec.Groups {
		for _, rule := range group.Rules {
			at := slices.IndexFunc(tests, func(test AlertTest) bool {
				return test.Alert == rule.Alert && (test.Severity == "" || test.Severity == rule.Labels["severity"])
			})
			gomega.Expect(at).NotTo(gomega.Equal(-1), "%s has no test", rule.Alert)
			test := tests[at]
			tests = slices.Concat(tests[:at], tests[at+1:])
			gomega.Expect(test.Fires).NotTo(gomega.BeEmpty(), "%s has no firing case", rule.Alert)
			gomega.Expect(test.DoesNotFire).NotTo(gomega.BeEmpty(), "%s has no quiet case", rule.Alert)
			expectRunbook(rule)

			// A file for each rule, since promtool cannot tell apart those of the same name.
			name := fmt.Sprint(rule.Alert, "-", len(args))
			files[name+".rules"] = monitoringv1.PrometheusRuleSpec{
				Groups: []monitoringv1.RuleGroup{{Name: group.Name, Rules: []monitoringv1.Rule{rule}}},
			}
			files[name] = map[string]any{"rule_files": []string{name + ".rules"}, "tests": test.groups(rules.Namespace, rule)}
			args = append(args, name)
		}
	}
	gomega.Expect(tests).To(gomega.BeEmpty(), "these tests have no rule")
	Promtool(ctx, files, args...)
}

// Promtool runs promtool in a folder that holds files as YAML, and returns what it printed.
func Promtool(ctx context.Context, files map[string]any, args ...string) string {
	ginkgo.GinkgoHelper()
	command := exec.CommandContext(ctx, Tool("bin/promtool"), args...)
	command.Dir = ginkgo.GinkgoT().TempDir()
	for name, content := range files {
		text, err := yaml.Marshal(content)
		gomega.Expect(err).NotTo(gomega.HaveOccurred())
		gomega.Expect(os.WriteFile(filepath.Join(command.Dir, name), text, 0o600)).To(gomega.Succeed())
	}
	output, err := command.CombinedOutput()
	gomega.Expect(err).NotTo(gomega.HaveOccurred(), "promtool: %s", output)
	return string(output)
}

// These three follow promtool's file format.
type (
	testGroup struct {
		Name     string              `json:"name"`
		Interval string              `json:"interval"`
		Series   []map[string]string `json:"input_series"`
		Checks   []alertCheck        `json:"alert_rule_test"`
	}
	alertCheck struct {
		At     string          `json:"eval_time"`
		Alert  string          `json:"alertname"`
		Firing []expectedAlert `json:"exp_alerts"`
	}
	expectedAlert struct {
		Labels      map[string]string `json:"exp_labels"`
		Annotations map[string]string `json:"exp_annotations"`
	}
)

func (t AlertTest) groups(namespace string, rule monitoringv1.Rule) (groups []testGroup) {
	add := func(name string, own, neighbours Series, checks ...alertCheck) {
		all := neighbours.renamed(namespace, rule.Labels["name"])
		maps.Copy(all, own)
		groups = append(groups, testGroup{Name: name, Interval: "1m", Series: all.input(), Checks: checks})
	}
	quietAt := func(at time.Duration) alertCheck { return alertCheck{At: at.String(), Alert: t.Alert} }

	healthy := Series{}
	for _, when := range slices.Sorted(maps.Keys(t.DoesNotFire)) {
		maps.Copy(healthy, t.DoesNotFire[when])
		var checks []alertCheck
		for minute := range caseMinutes {
			checks = append(checks, quietAt(time.Duration(minute)*time.Minute))
		}
		add(when, t.DoesNotFire[when], t.Fires[0].Series, checks...)
	}
	for _, firing := range t.Fires {
		alert := expectedAlert{
			Labels:      labels.Merge(firing.Labels, rule.Labels),
			Annotations: labels.Merge(rule.Annotations, map[string]string{"summary": firing.Summary}),
		}
		fires := alertCheck{At: firing.After.String(), Alert: t.Alert, Firing: []expectedAlert{alert}}
		add(firing.When, firing.Series, healthy, quietAt(firing.After-time.Minute), fires)
	}
	return groups
}

// renamed returns, for each word, the series that mention it with another word in its place.
func (s Series) renamed(words ...string) Series {
	renamed := Series{}
	for series, values := range s {
		name, selector, _ := strings.Cut(series, "{")
		for _, word := range words {
			if word != "" && strings.Contains(selector, word) {
				renamed[name+"{"+strings.ReplaceAll(selector, word, word+"2")] = values
			}
		}
	}
	return renamed
}

var endsInNumber = regexp.MustCompile(`(^| )[\d.]+$`)

func (s Series) input() (input []map[string]string) {
	for series, values := range s {
		if endsInNumber.MatchString(values) {
			values += fmt.Sprint("x", caseMinutes)
		}
		input = append(input, map[string]string{"series": series, "values": values})
	}
	return input
}

// expectRunbook checks that a rule's link leads to a heading with text below it, and that the list of alerts has it.
func expectRunbook(rule monitoringv1.Rule) {
	ginkgo.GinkgoHelper()
	link, ours := strings.CutPrefix(
		rule.Annotations["runbook_url"], "https://github.com/flotilla/flotilla/blob/main/docs/",
	)
	page, anchor, _ := strings.Cut(link, "#")
	gomega.Expect(ours && anchor == strings.ToLower(rule.Alert)).To(
		gomega.BeTrue(), "%s has no runbook: it links to %q", rule.Alert, link,
	)
	heading := regexp.MustCompile(`(?m)^#+ ` + rule.Alert + `\n+[^#\n]`)
	gomega.Expect(heading.MatchString(readDoc(page))).To(gomega.BeTrue(), "%s has no runbook in docs/%s", rule.Alert, page)
	entry := fmt.Sprintf("[%s](%s)", rule.Alert, strings.TrimPrefix(link, "alerts.md"))
	gomega.Expect(strings.Contains(readDoc("alerts.md"), entry)).To(
		gomega.BeTrue(), "docs/alerts.md does not list %s", entry,
	)
}

func readDoc(page string) string {
	ginkgo.GinkgoHelper()
	dir, err := os.Getwd()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "docs", page)); err == nil {
			return string(text)
		}
	}
	ginkgo.Fail("there is no docs/" + page)
	return ""
}
