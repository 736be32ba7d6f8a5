// Package grafana has Go types for the part of Grafana's dashboard format that Flotilla uses.
// test/cmd/dashboards writes them, and the suites read them back to check their queries. Start with Dashboard.
package grafana

// Dashboard is a whole file.
type Dashboard struct {
	UID           string   `json:"uid"`
	Title         string   `json:"title"`
	Description   string   `json:"description"`
	Tags          []string `json:"tags"`
	SchemaVersion int      `json:"schemaVersion"`
	Refresh       string   `json:"refresh"`
	// GraphTooltip is 1 for a crosshair that all graphs share.
	GraphTooltip int `json:"graphTooltip"`
	Time         struct {
		From string `json:"from"`
		To   string `json:"to"`
	} `json:"time"`
	Templating struct {
		List []Variable `json:"list"`
	} `json:"templating"`
	Panels []Panel `json:"panels"`
}

// Variable is a choice at the top of a dashboard.
type Variable struct {
	Name       string  `json:"name"`
	Label      string  `json:"label"`
	Type       string  `json:"type"`
	Query      string  `json:"query"`
	Datasource *Source `json:"datasource,omitempty"`
	// Refresh is 2 to ask again when the time range changes, and Sort is 1 for alphabetical order.
	Refresh    int  `json:"refresh,omitempty"`
	Sort       int  `json:"sort,omitempty"`
	Multi      bool `json:"multi,omitempty"`
	IncludeAll bool `json:"includeAll,omitempty"`
}

// Source refers to a data source.
type Source struct {
	Type string `json:"type"`
	UID  string `json:"uid"`
}

// Panel is one figure, graph or table.
type Panel struct {
	ID          int      `json:"id"`
	Type        string   `json:"type"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	GridPos     Position `json:"gridPos"`
	Datasource  *Source  `json:"datasource"`
	Targets     []Target `json:"targets"`
	FieldConfig struct {
		Defaults Field `json:"defaults"`
	} `json:"fieldConfig"`
	Transformations []Transformation `json:"transformations,omitempty"`
}

// Position is a place on a grid of 24 columns.
type Position struct {
	X int `json:"x"`
	Y int `json:"y"`
	W int `json:"w"`
	H int `json:"h"`
}

// Target is a query.
type Target struct {
	RefID        string `json:"refId"`
	Expr         string `json:"expr"`
	LegendFormat string `json:"legendFormat,omitempty"`
	Format       string `json:"format,omitempty"`
	Instant      bool   `json:"instant,omitempty"`
}

// Field says how to show values.
type Field struct {
	Unit string `json:"unit,omitempty"`
	Min  *int   `json:"min,omitempty"`
	// NoValue stands in for an empty answer. Only a panel that has it may be empty when all is well.
	NoValue    string      `json:"noValue,omitempty"`
	Thresholds *Thresholds `json:"thresholds,omitempty"`
	Mappings   []Mapping   `json:"mappings,omitempty"`
}

// Thresholds colour a value.
type Thresholds struct {
	Mode  string `json:"mode"`
	Steps []Step `json:"steps"`
}

// Step is the colour from a value upwards. The first has no value.
type Step struct {
	Color string   `json:"color"`
	Value *float64 `json:"value"`
}

// Mapping shows words in place of values.
type Mapping struct {
	Type    string          `json:"type"`
	Options map[string]Text `json:"options"`
}

// Text is the word for a value.
type Text struct {
	Text string `json:"text"`
}

// Transformation hides a table's columns.
type Transformation struct {
	ID      string `json:"id"`
	Options struct {
		ExcludeByName map[string]bool `json:"excludeByName"`
	} `json:"options"`
}
