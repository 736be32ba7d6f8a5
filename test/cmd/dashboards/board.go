package main

import (
	"fmt"
	"strings"

	"github.com/flotilla/flotilla/test/internal/grafana"
)

const gridColumns = 24

var dataSource = &grafana.Source{Type: "prometheus", UID: "${datasource}"}

// board describes a dashboard. In its queries, $pods stands for the matchers in pods, and $resource for matchers
// that select the conditions of the chosen resource.
type board struct {
	// folder is the dashboard's folder under deploy/.
	folder string
	title  string
	// kind is that of the resources that the user chooses from. If it is empty, the user chooses controllers.
	// Several kinds are joined by "|".
	kind string
	pods string
	// rows are each shared evenly by their panels.
	rows [][]panel
}

func (b board) render() grafana.Dashboard {
	dashboard := grafana.Dashboard{
		UID:           "flotilla-" + strings.TrimSuffix(b.folder, "-controller"),
		Title:         "Flotilla / " + b.title,
		Description:   "Generated from test/cmd/dashboards. The runbooks are in docs/alerts.md.",
		Tags:          []string{"flotilla"},
		SchemaVersion: 39,
		Refresh:       "30s",
		GraphTooltip:  1,
	}
	dashboard.Time.From = "now-3h"
	dashboard.Time.To = "now"
	dashboard.Templating.List = b.variables()

	top := 0
	for _, row := range b.rows {
		width := gridColumns / len(row)
		height := 0
		for _, p := range row {
			height = max(height, p.GridPos.H)
		}

		for column, p := range row {
			p.ID = len(dashboard.Panels) + 1
			p.Datasource = dataSource
			p.GridPos = grafana.Position{X: column * width, Y: top, W: width, H: height}
			p.Targets = b.expand(p.Targets)
			dashboard.Panels = append(dashboard.Panels, p.Panel)
		}
		top += height
	}
	return dashboard
}

// expand names the queries of a panel A, B and so on, and fills in $pods and $resource.
func (b board) expand(targets []grafana.Target) []grafana.Target {
	resource := b.kindMatcher() + `,namespace="$namespace",name="$name"`
	placeholders := strings.NewReplacer("$pods", b.pods, "$resource", resource)

	var expanded []grafana.Target
	for i, target := range targets {
		target.RefID = string(rune('A' + i))
		target.Expr = placeholders.Replace(target.Expr)
		expanded = append(expanded, target)
	}
	return expanded
}

func (b board) kindMatcher() string {
	if strings.Contains(b.kind, "|") {
		return fmt.Sprintf("kind=~%q", b.kind)
	}
	return fmt.Sprintf("kind=%q", b.kind)
}

func (b board) variables() []grafana.Variable {
	source := grafana.Variable{Name: "datasource", Label: "Data source", Type: "datasource", Query: "prometheus"}

	if b.kind == "" {
		namespace := labelVariable("namespace", "Namespace", "flotilla_build_info", "namespace")
		name := labelVariable("name", "Controller", `flotilla_build_info{namespace="$namespace"}`, "controller")
		name.Multi = true
		name.IncludeAll = true
		return []grafana.Variable{source, namespace, name}
	}

	ofKind := fmt.Sprintf("flotilla_resource_condition{%s}", b.kindMatcher())
	inNamespace := fmt.Sprintf(`flotilla_resource_condition{%s,namespace="$namespace"}`, b.kindMatcher())
	return []grafana.Variable{
		source,
		labelVariable("namespace", "Namespace", ofKind, "namespace"),
		labelVariable("name", "Name", inNamespace, "name"),
	}
}

// labelVariable offers the values that a label has in some series.
func labelVariable(name, title, series, label string) grafana.Variable {
	return grafana.Variable{
		Name:       name,
		Label:      title,
		Type:       "query",
		Query:      fmt.Sprintf("label_values(%s, %s)", series, label),
		Datasource: dataSource,
		Refresh:    2,
		Sort:       1,
	}
}
