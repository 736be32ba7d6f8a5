// Command dashboards writes the Grafana dashboards into the deploy folder that it is given.
//
// Each dashboard is a board in a file of its own: start with memcached.go. panels.go has the kinds of panel,
// queries.go the queries and panels that boards share, and board.go lays a board out.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/flotilla/flotilla/test/internal/grafana"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: dashboards DEPLOY-FOLDER")
		os.Exit(1)
	}

	boards := []board{controllersBoard(), memcachedBoard(), mcrouterBoard(), redisBoard(), arangoBoard(), openstackBoard()}
	for _, b := range boards {
		if err := write(filepath.Join(os.Args[1], b.folder, "dashboard.json"), b.render()); err != nil {
			fmt.Fprintln(os.Stderr, "dashboards:", err)
			os.Exit(1)
		}
	}
}

func write(path string, dashboard grafana.Dashboard) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(dashboard); err != nil {
		return fmt.Errorf("encoding %s: %w", path, err)
	}

	if err := os.WriteFile(path, text.Bytes(), 0o644); err != nil {
		return fmt.Errorf("writing a dashboard: %w", err)
	}
	return nil
}
