package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A few lines of YAML aliases can stand for gigabytes, so these limits apply after expanding them.
const (
	// MaxBytes limits the size of a file, and that of the values in each of its documents.
	MaxBytes = 1 << 20

	maxDepth  = 32
	maxValues = 50_000
)

// parseYAML returns the root node of each document in text that is not empty.
func parseYAML(text string) ([]*yaml.Node, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d bytes", MaxBytes)
	}

	var roots []*yaml.Node
	parser := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := parser.Decode(&document)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			// Without its prefix, the message starts with the line, as ours do.
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}

		root := document.Content[0]
		if isNull(root) {
			continue
		}

		var size expandedSize
		if err := size.add(root, 0); err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
}

// expandedSize is the size of a document with its aliases expanded.
type expandedSize struct {
	values int
	bytes  int
}

// add counts node and all that is in it, and stops as soon as a limit is exceeded. The limit on depth
// also stops it at an alias that contains itself.
func (s *expandedSize) add(node *yaml.Node, depth int) error {
	resolved := resolveAlias(node)
	s.values++
	s.bytes += len(resolved.Value)

	if depth > maxDepth {
		return fmt.Errorf("line %d: it nests deeper than the limit of %d levels, aliases included", node.Line, maxDepth)
	}
	if s.values > maxValues || s.bytes > MaxBytes {
		return fmt.Errorf("line %d: with its aliases expanded, it is over the limit of %d values or %d bytes",
			node.Line, maxValues, MaxBytes)
	}

	for _, child := range resolved.Content {
		if err := s.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
