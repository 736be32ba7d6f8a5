package main

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// entry is a key of a YAML mapping, with its value.
type entry struct {
	key   *yaml.Node
	value *yaml.Node
}

// entries returns nothing for a node that is not a mapping.
func entries(node *yaml.Node) []entry {
	if node.Kind != yaml.MappingNode {
		return nil
	}

	// Content alternates between keys and values.
	var all []entry
	for pair := range slices.Chunk(node.Content, 2) {
		all = append(all, entry{key: pair[0], value: pair[1]})
	}
	return all
}

// lookup follows keys down from node.
func lookup(node *yaml.Node, keys ...string) (*yaml.Node, error) {
	for _, key := range keys {
		all := entries(node)
		index := slices.IndexFunc(all, func(e entry) bool { return e.key.Value == key })
		if index < 0 {
			return nil, fmt.Errorf("the CRD has no key %s at line %d", key, node.Line)
		}
		node = all[index].value
	}
	return node, nil
}

// findValues returns the values of those keys, from mappings nested to any depth. It does not search
// inside a value that it has found.
func findValues(node *yaml.Node, keys []string) []*yaml.Node {
	var found []*yaml.Node
	for _, e := range entries(node) {
		if slices.Contains(keys, e.key.Value) {
			found = append(found, e.value)
		} else {
			found = append(found, findValues(e.value, keys)...)
		}
	}
	return found
}

// deleteKeyEverywhere deletes a key from node and from all mappings inside it. It cannot tell a
// schema's keyword from a field, so the spec must have no field with that name.
func deleteKeyEverywhere(node *yaml.Node, key string) {
	if node.Kind == yaml.MappingNode {
		var kept []*yaml.Node
		for _, e := range entries(node) {
			if e.key.Value != key {
				kept = append(kept, e.key, e.value)
			}
		}
		node.Content = kept
	}

	for _, child := range node.Content {
		deleteKeyEverywhere(child, key)
	}
}
