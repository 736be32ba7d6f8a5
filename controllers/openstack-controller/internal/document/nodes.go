package document

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// budget counts what a document comes to once its aliases are expanded.
type budget struct{ values, bytes int }

// spend also stops at an alias that contains itself.
func (b *budget) spend(node *yaml.Node, depth int) error {
	b.values, b.bytes = b.values+1, b.bytes+len(resolve(node).Value)
	switch {
	case depth > maxDepth:
		return fmt.Errorf("line %d: it nests deeper than the limit of %d levels, aliases included", node.Line, maxDepth)
	case b.values > maxValues || b.bytes > MaxBytes:
		return fmt.Errorf("line %d: with its aliases expanded, it is over the limit of %d values or %d bytes", node.Line, maxValues, MaxBytes)
	}
	for _, each := range resolve(node).Content {
		if err := b.spend(each, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.IsZero() || resolve(node).ShortTag() == "!!null" }

// child returns the value of a key, or nil. node may be nil.
func child(node *yaml.Node, key string) *yaml.Node {
	if node == nil || resolve(node).Kind != yaml.MappingNode {
		return nil
	}
	for _, entry := range newDecoder(false).entries(resolve(node), "") {
		if entry.key.Value == key {
			return resolve(entry.value)
		}
	}
	return nil
}

func textOf(node *yaml.Node) string {
	if node == nil || isNull(node) {
		return ""
	}
	return node.Value
}

type entry struct{ key, value *yaml.Node }

// entries returns those of a mapping, followed by those that << adds.
func (d *decoder) entries(mapping *yaml.Node, path string) (entries []entry) {
	var merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		switch line, repeated := lines[key.Value]; {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case key.Kind != yaml.ScalarNode:
			d.fail(key, path, "a key must be plain text")
		case repeated:
			d.fail(key, join(path, key.Value), fmt.Sprintf("is also given at line %d; keep one", line))
		default:
			lines[key.Value] = key.Line
			entries = append(entries, entry{key, pair[1]})
		}
	}
	for _, source := range merged {
		if source = resolve(source); source.Kind != yaml.MappingNode {
			d.fail(source, path, "<< takes a section, or a list of sections")
			continue
		}
		for _, entry := range d.entries(source, path) {
			if _, overridden := lines[entry.key.Value]; !overridden {
				lines[entry.key.Value] = entry.key.Line
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

func join(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}
