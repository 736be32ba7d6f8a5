package cli

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
)

// pathStepPattern matches one step of a path such as "spec.pools[a.b].servers[1]". It captures a key in brackets, or
// a field's name.
var pathStepPattern = regexp.MustCompile(`\[([^]]*)\]|([^.[]+)`)

// manifestSource is where an Mcrouter was written.
type manifestSource struct {
	// text is the whole file.
	text   string
	object *yaml.Node
}

// locate returns an error with its position in the file, in place of its position in spec.config.
func (s *manifestSource) locate(err route.Error) route.Error {
	if err.File != "" {
		return err
	}

	inSpecConfig := err.Line > 0
	if !inSpecConfig {
		err.Line = followPath(s.object, err.Path).Line
		return err
	}

	config := followPath(s.object, "spec.config")
	if config.Style&yaml.LiteralStyle == 0 {
		// The lines of a quoted or folded string are not those of the file, so give both positions.
		return route.Error{Line: config.Line, Message: err.Error()}
	}

	// A literal block starts on the line after its "|", and differs from the file only by its indentation.
	lineInFile := config.Line + err.Line
	indentation := len(lineAt(s.text, lineInFile)) - len(lineAt(config.Value, err.Line))
	err.Line = lineInFile
	err.Column += indentation
	return err
}

// lineAt returns the line with that number, counting from 1, or "".
func lineAt(text string, number int) string {
	current := 0
	for line := range strings.Lines(text) {
		current++
		if current == number {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// followPath returns the node at path, or the last node on the way there that exists.
func followPath(node *yaml.Node, path string) *yaml.Node {
	for _, step := range pathStepPattern.FindAllStringSubmatch(path, -1) {
		// One of the two groups is empty.
		child := childNode(node, step[1]+step[2])
		if child == nil {
			break
		}
		node = child
	}
	return node
}

// childNode returns the value for a key of a mapping or an index of a sequence, or nil.
func childNode(node *yaml.Node, key string) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}

	switch node.Kind {
	case yaml.SequenceNode:
		index, err := strconv.Atoi(key)
		if err == nil && index < len(node.Content) {
			return node.Content[index]
		}
	case yaml.MappingNode:
		// Content alternates between keys and values.
		for i := 0; i < len(node.Content); i += 2 {
			if node.Content[i].Value == key {
				return node.Content[i+1]
			}
		}
	default:
	}
	return nil
}
