package document

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// The tags that the YAML parser gives to nodes.
const (
	nullTag  = "!!null"
	intTag   = "!!int"
	floatTag = "!!float"
	// mergeTag is that of the key <<, which copies the keys of other mappings.
	mergeTag = "!!merge"
)

// resolveAlias returns the node that an alias such as *name stands for, or else node itself.
func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.IsZero() || resolveAlias(node).ShortTag() == nullTag
}

// lookup follows keys down from node. It returns nil if one of them is missing.
func lookup(node *yaml.Node, keys ...string) *yaml.Node {
	node = resolveAlias(node)
	for _, key := range keys {
		if node.Kind != yaml.MappingNode {
			return nil
		}

		// Faults are discarded here, because the decoder finds them again.
		entries := mappingEntries(node, "", newFindings())
		index := slices.IndexFunc(entries, func(entry mappingEntry) bool { return entry.key.Value == key })
		if index < 0 {
			return nil
		}
		node = resolveAlias(entries[index].value)
	}
	return node
}

// lookupText is lookup for a single value. It returns "" for one that is missing or null.
func lookupText(node *yaml.Node, keys ...string) string {
	value := lookup(node, keys...)
	if value == nil || isNull(value) {
		return ""
	}
	return value.Value
}

type mappingEntry struct {
	key   *yaml.Node
	value *yaml.Node
}

// mappingEntries returns the entries of the mapping at path, followed by those that << adds to it.
// Each key is returned once. Keys that are repeated or unusable are recorded in found.
func mappingEntries(mapping *yaml.Node, path string, found *findings) []mappingEntry {
	var entries []mappingEntry
	var mergeSources []*yaml.Node
	lineOfKey := map[string]int{}

	// Content alternates between keys and values.
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := resolveAlias(pair[0])
		value := pair[1]
		firstLine, repeated := lineOfKey[key.Value]

		switch {
		case key.ShortTag() == mergeTag:
			mergeSources = append(mergeSources, itemsOrSelf(value)...)
		case key.Kind != yaml.ScalarNode:
			found.addFault(key, path, "a key must be plain text")
		case repeated:
			message := fmt.Sprintf("is also given at line %d; keep one", firstLine)
			found.addFault(key, joinPath(path, key.Value), message)
		default:
			lineOfKey[key.Value] = key.Line
			entries = append(entries, mappingEntry{key: key, value: value})
		}
	}

	// The mapping's own keys win over merged ones, and an earlier source wins over a later one.
	for _, source := range mergeSources {
		source = resolveAlias(source)
		if source.Kind != yaml.MappingNode {
			found.addFault(source, path, "<< takes a section, or a list of sections")
			continue
		}

		for _, entry := range mappingEntries(source, path, found) {
			if _, overridden := lineOfKey[entry.key.Value]; !overridden {
				lineOfKey[entry.key.Value] = entry.key.Line
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// itemsOrSelf returns the items of a list, or any other node as the only item.
func itemsOrSelf(node *yaml.Node) []*yaml.Node {
	node = resolveAlias(node)
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}
