package document

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

const (
	// maxFaults is how many faults an error lists.
	maxFaults = 20
	// maxKeyLength is how much of an unknown key is quoted and compared with the valid ones.
	maxKeyLength = 64
)

// findings collects the faults and warnings of one document. A fault makes the document invalid, and
// a warning does not.
//
// A path names a place in the document, as in keystone.tolerations[0].key. The top level is "".
type findings struct {
	faults   []string
	warnings []string
	// lineOf has the line of each path, for the checks that run after the YAML is decoded.
	lineOf map[string]int
}

func newFindings() *findings {
	return &findings{lineOf: map[string]int{}}
}

func (f *findings) recordLine(path string, node *yaml.Node) {
	f.lineOf[path] = node.Line
}

func (f *findings) addWarning(message string) {
	f.warnings = append(f.warnings, message)
}

// addFault records a fault on the line of node.
func (f *findings) addFault(node *yaml.Node, path, message string) {
	f.faults = append(f.faults, locate(node.Line, path, message))
}

// addFaultAtPath records a fault on the line of path. If the document does not have that path, as
// with a required key that is missing, it uses the line of the nearest section around it.
func (f *findings) addFaultAtPath(path, message string) {
	nearest := path
	for nearest != "" && f.lineOf[nearest] == 0 {
		nearest = parentPath(nearest)
	}
	f.faults = append(f.faults, locate(f.lineOf[nearest], path, message))
}

// addUnknownKey records a fault that suggests the valid key with the most similar spelling.
func (f *findings) addUnknownKey(key *yaml.Node, sectionPath string, validKeys []string) {
	typed := key.Value
	if len(typed) > maxKeyLength {
		typed = typed[:maxKeyLength]
	}

	distance := func(valid string) int {
		return levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(valid))
	}
	// MinFunc returns the first of several that are equally near, so sorting makes the choice stable.
	sorted := slices.Sorted(slices.Values(validKeys))
	nearest := slices.MinFunc(sorted, func(a, b string) int { return distance(a) - distance(b) })

	f.addFault(key, sectionPath, fmt.Sprintf("unknown key %q; the nearest valid key is %q", typed, nearest))
}

// err returns the faults, one on each line, or nil if there are none.
func (f *findings) err() error {
	if len(f.faults) == 0 {
		return nil
	}
	if len(f.faults) <= maxFaults {
		return errors.New(strings.Join(f.faults, "\n"))
	}
	return fmt.Errorf("%s\nand %d more", strings.Join(f.faults[:maxFaults], "\n"), len(f.faults)-maxFaults)
}

// locate puts the line and the path in front of a message, where they are known.
func locate(line int, path, message string) string {
	if path != "" {
		message = path + ": " + message
	}
	if line != 0 {
		message = fmt.Sprintf("line %d: %s", line, message)
	}
	return message
}

func joinPath(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}

func indexPath(path string, index int) string {
	return fmt.Sprintf("%s[%d]", path, index)
}

func parentPath(path string) string {
	end := strings.LastIndexAny(path, ".[")
	if end < 0 {
		return ""
	}
	return path[:end]
}
