package grafana

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// Read reads a dashboard, and fills in its variables as Grafana would once a namespace and a name are chosen.
func Read(path, namespace, name string) (Dashboard, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Dashboard{}, fmt.Errorf("reading a dashboard: %w", err)
	}

	variables := strings.NewReplacer("$namespace", namespace, "$name", name, "$__rate_interval", "1m")
	var dashboard Dashboard
	if err := json.Unmarshal([]byte(variables.Replace(string(text))), &dashboard); err != nil {
		return Dashboard{}, fmt.Errorf("decoding %s: %w", path, err)
	}
	return dashboard, nil
}

// Queries returns the queries of all panels.
func (d Dashboard) Queries() []string {
	var queries []string
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	return queries
}
