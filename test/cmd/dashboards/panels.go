package main

import (
	"github.com/flotilla/flotilla/test/internal/grafana"
)

// panel adds to a Grafana panel the methods that adjust it.
type panel struct {
	grafana.Panel
}

func newPanel(panelType, title, unit string, height int, targets ...grafana.Target) panel {
	var p panel
	p.Type = panelType
	p.Title = title
	p.Targets = targets
	p.GridPos.H = height
	p.FieldConfig.Defaults.Unit = unit
	return p
}

// line is one query of a graph.
func line(expr, legend string) grafana.Target {
	return grafana.Target{Expr: expr, LegendFormat: legend}
}

func graph(title, unit string, lines ...grafana.Target) panel {
	p := newPanel("timeseries", title, unit, 8, lines...)
	p.FieldConfig.Defaults.Min = new(0)
	return p
}

// perPod is a graph with a line for each pod.
func perPod(title, unit, expr string) panel {
	return graph(title, unit, line(expr, "{{pod}}"))
}

// stat shows the current value.
func stat(title, unit, expr string) panel {
	p := newPanel("stat", title, unit, 4, grafana.Target{Expr: expr, Instant: true})
	// By default, Grafana colours a value red from 80.
	return p.withColours(grafana.Step{Color: "text"})
}

// yesNo is a stat that is 1 when all is well.
func yesNo(title, expr string) panel {
	p := stat(title, "", expr).redAtZero()
	p.FieldConfig.Defaults.Mappings = []grafana.Mapping{{
		Type:    "value",
		Options: map[string]grafana.Text{"0": {Text: "No"}, "1": {Text: "Yes"}},
	}}
	return p
}

// table lists the labels of the current series.
func table(title, expr string) panel {
	hideColumns := grafana.Transformation{ID: "organize"}
	hideColumns.Options.ExcludeByName = map[string]bool{"Time": true, "Value": true}

	p := newPanel("table", title, "", 7, grafana.Target{Expr: expr, Instant: true, Format: "table"})
	p.Transformations = []grafana.Transformation{hideColumns}
	return p
}

func (p panel) withColours(steps ...grafana.Step) panel {
	p.FieldConfig.Defaults.Thresholds = &grafana.Thresholds{Mode: "absolute", Steps: steps}
	return p
}

func (p panel) redAtZero() panel {
	return p.withColours(grafana.Step{Color: "red"}, grafana.Step{Color: "green", Value: new(1.0)})
}

func (p panel) redFrom(value float64) panel {
	return p.withColours(grafana.Step{Color: "green"}, grafana.Step{Color: "red", Value: &value})
}

// whenEmpty sets the text of a panel that can have no data when all is well. The suites require data in all others.
func (p panel) whenEmpty(text string) panel {
	p.FieldConfig.Defaults.NoValue = text
	return p
}

func (p panel) withHelp(text string) panel {
	p.Description = text
	return p
}
