package cli

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits that keep a file from using up the memory.
const (
	// maxFileMiB leaves room for a manifest with many resources.
	maxFileMiB   = 4
	maxFileBytes = maxFileMiB << 20
	// maxValues limits the nodes of a manifest, each of which takes hundreds of bytes once it is parsed.
	maxValues = 100_000
	// bytesPerNode is what a node counts towards maxFileBytes in addition to its text.
	bytesPerNode = 40
)

// valueSeparators are what can come before a value in YAML.
var valueSeparators = []string{",", "[", "{", "?", ": ", ":\t", ":\n", ":\r", "- ", "-\t", "-\n", "-\r"}

// checkValueCount refuses a manifest with too many values. It estimates their number without parsing the text.
func checkValueCount(text string) error {
	count := 0
	for _, separator := range valueSeparators {
		count += strings.Count(text, separator)
	}
	if count > maxValues {
		return fmt.Errorf("has more than %d values; split it", maxValues)
	}
	return nil
}

// subtractExpandedSize returns bytesLeft less the size of node with its aliases expanded. It stops as soon as the
// result is negative, because aliases can expand without end.
func subtractExpandedSize(bytesLeft int, node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}

	bytesLeft -= bytesPerNode + len(node.Value)
	for _, child := range node.Content {
		if bytesLeft < 0 {
			break
		}
		bytesLeft = subtractExpandedSize(bytesLeft, child)
	}
	return bytesLeft
}
