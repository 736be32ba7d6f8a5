package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
)

const rowEntry = "row"

// Times are the measurements of repeated runs.
type Times []time.Duration

// Median returns the middle time, or the later of the middle two.
func (t Times) Median() time.Duration { return slices.Sorted(slices.Values(t))[len(t)/2] }

// Worst returns the longest time.
func (t Times) Worst() time.Duration { return slices.Max(t) }

func (t Times) String() string {
	return fmt.Sprintf("%.2f s, %.2f s", t.Median().Seconds(), t.Worst().Seconds())
}

// Row adds a row to the Markdown table with that header, which Tables prints.
func Row(header string, cells ...string) {
	AddReportEntry(rowEntry, header+"\n"+strings.Join(cells, " | "))
}

// Tables prints the rows of all specs.
func Tables(report Report) {
	last := ""
	for _, spec := range report.SpecReports {
		for _, entry := range spec.ReportEntries {
			header, row, _ := strings.Cut(entry.StringRepresentation(), "\n")
			if header != last {
				fmt.Printf("\n| %s |\n|%s\n", header, strings.Repeat("---|", strings.Count(header, "|")+1))
			}
			fmt.Printf("| %s |\n", row)
			last = header
		}
	}
}
