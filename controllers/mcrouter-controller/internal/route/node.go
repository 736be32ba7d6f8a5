package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/jsonm"
)

// kind is the type of a JSON value, in words that fit into an error message.
type kind string

const (
	kindObject kind = "an object"
	kindList   kind = "a list"
	kindString kind = "a string"
	kindNumber kind = "a number"
	kindBool   kind = "true or false"
	kindNull   kind = "null"
)

// mapFields are the fields whose keys the user chooses. A path puts such a key in brackets.
var mapFields = []string{"pools", "named_handles", "routes", "policies", "operation_policies"}

// node is a JSON value that knows where it was written.
type node struct {
	kind kind
	// text is the content of a string, or another literal as it was written.
	text string
	// items are the elements of a list, or the members of an object.
	items []*node

	parent *node
	// key is the name of a member, or the index of an element.
	key string
	// position has line 0 for a node that was made from spec.pools or spec.route.
	position *jsonm.Position

	// used is true for a member that the parser has looked up. The other members are fields that it does not know.
	used bool
	// replacement is what mcrouter gets in place of a member that only this controller knows. It can be nil.
	replacement *node
}

// add appends a member or an element, and returns it.
func (n *node) add(key string, kind kind, text string) *node {
	item := &node{kind: kind, text: text, parent: n, key: key, position: n.position}
	n.items = append(n.items, item)
	return item
}

// member returns a member of an object, or nil. It marks the member as used.
func (n *node) member(key string) *node {
	if n.kind != kindObject {
		return nil
	}
	for _, member := range n.items {
		if member.key == key {
			member.used = true
			return member
		}
	}
	return nil
}

// has reports whether an object has a member. It marks the member as used.
func (n *node) has(key string) bool {
	return n.member(key) != nil
}

// unknownFields returns the members of an object that the parser has not looked up. mcrouter may know them.
func (n *node) unknownFields() []Feature {
	if n.kind != kindObject {
		return nil
	}

	var features []Feature
	for _, member := range n.items {
		if !member.used {
			features = append(features, featureAt(member, "this field"))
		}
	}
	return features
}

func (n *node) location() Location {
	return Location{node: n}
}

// path returns the way to n from the top, as in "pools[a].servers[1]".
func (n *node) path() string {
	if n.parent == nil {
		return n.key
	}

	parentPath := n.parent.path()
	if n.parent.kind == kindList || slices.Contains(mapFields, n.parent.key) {
		return fmt.Sprintf("%s[%.128s]", parentPath, n.key)
	}
	// The root of spec.config has an empty path.
	return strings.TrimPrefix(fmt.Sprintf("%s.%.128s", parentPath, n.key), ".")
}
