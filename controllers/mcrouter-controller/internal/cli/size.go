package cli

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// maxSeparators bounds the nodes of a YAML file, each of which takes hundreds of bytes.
	maxSeparators = 100_000
	// nodeBytes is what a node counts besides its text.
	nodeBytes = 40
)

// checkSeparators refuses a manifest that is too dense to parse.
func checkSeparators(text string) error {
	count := 0
	for _, separator := range []string{",", "[", "{", "?", ": ", ":\t", ":\n", ":\r", "- ", "-\t", "-\n", "-\r"} {
		count += strings.Count(text, separator)
	}
	if count > maxSeparators {
		return fmt.Errorf("has more than %d values; split it", maxSeparators)
	}
	return nil
}

// sizeLeft takes the size of node, with its aliases written out, from budget. It stops once that is below 0.
func sizeLeft(node *yaml.Node, budget int) int {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	budget -= nodeBytes + len(node.Value)
	for _, child := range node.Content {
		if budget < 0 {
			break
		}
		budget = sizeLeft(child, budget)
	}
	return budget
}
