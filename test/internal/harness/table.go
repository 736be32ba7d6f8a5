package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
)

// Times are the measurements of repeated runs.
type Times []time.Duration

// Median returns the middle time, or the longer of the middle two.
func (t Times) Median() time.Duration {
	return slices.Sorted(slices.Values(t))[len(t)/2]
}

// Worst returns the longest time.
func (t Times) Worst() time.Duration {
	return slices.Max(t)
}

// String returns the median and the worst time.
func (t Times) String() string {
	return fmt.Sprintf("%.2f s, %.2f s", t.Median().Seconds(), t.Worst().Seconds())
}

// AddRow adds a row to the Markdown table with that header. PrintTables prints it.
func AddRow(header string, cells ...string) {
	AddReportEntry("row", header+"\n"+strings.Join(cells, " | "))
}

// PrintTables prints the rows of all specs.
func PrintTables(report Report) {
	previousHeader := ""
	for _, spec := range report.SpecReports {
		for _, entry := range spec.ReportEntries {
			header, row, _ := strings.Cut(entry.StringRepresentation(), "\n")
			if header != previousHeader {
				columns := strings.Count(header, "|") + 1
				fmt.Printf("\n| %s |\n|%s\n", header, strings.Repeat("---|", columns))
			}

			fmt.Printf("| %s |\n", row)
			previousHeader = header
		}
	}
}
