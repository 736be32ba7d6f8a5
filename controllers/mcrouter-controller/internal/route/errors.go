package route

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/jsonm"
)

// MaxErrors is how many errors are shown. It keeps a message readable when one mistake is repeated many times.
const MaxErrors = 10

// Error is a mistake at one place in a spec or a configuration.
type Error struct {
	// File is the name of an imported file. It is empty for a mistake in the spec itself.
	File string
	// Line and Column count from 1 in spec.config. They are 0 for the spec's other fields.
	Line   int
	Column int
	// Path leads to the place from the top, as in "pools[a].servers[1]".
	Path    string
	Message string
}

func (e Error) Error() string {
	text := e.Message
	if e.Path != "" {
		text = e.Path + ": " + text
	}
	if e.Line > 0 {
		text = fmt.Sprintf("%s, line %d, column %d: %s", fileTitle(e.File), e.Line, e.Column, text)
	}
	return text
}

func fileTitle(file string) string {
	if file == "" {
		return "spec.config"
	}
	return "imported file " + file
}

// errorAt returns an error at a position in a file. For a value that a macro made, it also names the call.
func errorAt(at jsonm.Position, path, message string) Error {
	if call := at.Call; call != nil {
		message += fmt.Sprintf(" (in the macro that is called on line %d of %s)", call.Line, fileTitle(call.File))
	}
	return Error{File: at.File, Line: at.Line, Column: at.Column, Path: path, Message: message}
}

// ErrorList is an error that lists several, one on each line.
type ErrorList []Error

func (l ErrorList) Error() string {
	var lines []string
	for _, err := range l {
		lines = append(lines, err.Error())
	}
	return strings.Join(lines, "\n")
}

// Err returns the first MaxErrors distinct errors in the order of the document, or nil if there are none.
func (l ErrorList) Err() error {
	if len(l) == 0 {
		return nil
	}

	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Error) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	sorted = slices.Compact(sorted)
	return sorted[:min(len(sorted), MaxErrors)]
}

// Location is where a part of a configuration was written.
type Location struct {
	node *node
}

// Errorf returns an error at that location.
func (l Location) Errorf(format string, args ...any) Error {
	return errorAt(*l.node.position, l.node.path(), fmt.Sprintf(format, args...))
}

// Feature is something in a configuration that only one engine supports. It becomes an Error only if the other
// engine has to serve it.
type Feature struct {
	Location

	// Name fits into a sentence, as "weighted hashing" does.
	Name string
}

func featureAt(at *node, name string) Feature {
	return Feature{Location: at.location(), Name: name}
}

// FirstFeatures returns the first MaxErrors distinct features in the order of the document. The input can be long
// and repetitive, because every server of a pool can carry the same features.
func FirstFeatures(features []Feature) []Feature {
	var first []Feature
	for _, feature := range features {
		if slices.Contains(first, feature) {
			continue
		}
		first = append(first, feature)
		slices.SortStableFunc(first, func(a, b Feature) int {
			return cmp.Or(a.node.position.Line-b.node.position.Line, a.node.position.Column-b.node.position.Column)
		})
		first = first[:min(len(first), MaxErrors)]
	}
	return first
}
