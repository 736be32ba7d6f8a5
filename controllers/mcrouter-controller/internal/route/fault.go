package route

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MaxFaults keeps a message readable when one mistake is repeated many times.
const MaxFaults = 10

// Fault is something wrong at one place of a spec or a configuration.
type Fault struct {
	// Line and Column count from 1 in a configuration, and are 0 in a spec's own fields.
	Line, Column int
	// Path leads there from the top, as in "pools[a].servers[1]".
	Path  string
	Cause string
}

func (f Fault) Error() string {
	text := f.Cause
	if f.Path != "" {
		text = f.Path + ": " + text
	}
	if f.Line > 0 {
		text = fmt.Sprintf("spec.config, line %d, column %d: %s", f.Line, f.Column, text)
	}
	return text
}

// Faults is an error that lists faults, one to a line.
type Faults []Fault

func (f Faults) Error() string {
	var lines []string
	for _, fault := range f {
		lines = append(lines, fault.Error())
	}
	return strings.Join(lines, "\n")
}

// Err returns the first few distinct faults in the document's order, or nil.
func (f Faults) Err() error {
	if len(f) == 0 {
		return nil
	}
	f = slices.Clone(f)
	slices.SortStableFunc(f, func(a, b Fault) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	f = slices.Compact(f)
	return f[:min(len(f), MaxFaults)]
}
