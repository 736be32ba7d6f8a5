// Package jsonm reads mcrouter's configuration format, which is JSON with comments and macros, and expands the macros.
// The language is described at https://github.com/facebook/mcrouter/wiki/JSONM
//
// Every value remembers where it was written, so that an error found after the expansion still names the user's line.
//
// Start with Read in read.go, and with Expand in expand.go. builtins.go lists the built-in macros.
package jsonm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Kind is the type of a value. The order is that in which mcrouter sorts values of different kinds.
type Kind uint8

// The kinds of values. A number is a Double if it was written with a point or an exponent.
const (
	Null Kind = iota
	List
	Bool
	Double
	Int
	Object
	String
)

// String returns words that fit into an error message.
func (k Kind) String() string {
	return [...]string{"null", "a list", "true or false", "a fraction", "a whole number", "an object", "a string"}[k]
}

// Position is where a value was written.
type Position struct {
	// File is the name of an imported file. It is empty for the configuration itself.
	File string
	// Line and Column count from 1.
	Line   int
	Column int
	// Call is the outermost call of the macro that made the value, or nil.
	Call *Position
}

// Value is a JSON value. It is never changed once it has been made, so values can share their parts.
type Value struct {
	*Position

	Kind   Kind
	Bool   bool
	Int    int64
	Double float64
	Text   string
	// Items are the elements of a list, or the members of an object in the order in which they were written.
	Items []*Value
	// Keys has the name of each member of an object.
	Keys []string

	// nestedBytes and depth describe what Items would come to if they were written out.
	nestedBytes int
	depth       int
}

// Error is a mistake at one place in a file.
type Error struct {
	Position

	Message string
}

func (e Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

func (p *Position) errorf(format string, args ...any) error {
	return Error{Position: *p, Message: fmt.Sprintf(format, args...)}
}

func (p *Position) newString(text string) *Value {
	return &Value{Position: p, Kind: String, Text: text}
}

func (p *Position) newInt(number int64) *Value {
	return &Value{Position: p, Kind: Int, Int: number}
}

func (p *Position) newBool(truth bool) *Value {
	return &Value{Position: p, Kind: Bool, Bool: truth}
}

func (p *Position) newList(items []*Value) *Value {
	return p.newCollection(List, nil, items)
}

func (p *Position) newCollection(kind Kind, keys []string, items []*Value) *Value {
	collection := &Value{Position: p, Kind: kind, Keys: keys, Items: items}
	for _, key := range keys {
		collection.nestedBytes += len(key)
	}
	for _, item := range items {
		collection.nestedBytes += item.size()
		collection.depth = max(collection.depth, item.depth+1)
	}
	return collection
}

// size estimates the bytes that a value takes when it is written out.
func (v *Value) size() int {
	return bytesPerValue + len(v.Text) + v.nestedBytes
}

// member returns a member of an object, or nil.
func (v *Value) member(key string) *Value {
	index := slices.Index(v.Keys, key)
	if index < 0 {
		return nil
	}
	return v.Items[index]
}

// without returns an object without one of its members.
func (v *Value) without(key string) *Value {
	index := slices.Index(v.Keys, key)
	if index < 0 {
		return v
	}
	keys := slices.Concat(v.Keys[:index], v.Keys[index+1:])
	items := slices.Concat(v.Items[:index], v.Items[index+1:])
	return v.newCollection(Object, keys, items)
}

func (v *Value) isNumber() bool {
	return v.Kind == Int || v.Kind == Double
}

func (v *Value) float() float64 {
	if v.Kind == Int {
		return float64(v.Int)
	}
	return v.Double
}

// compare orders any two values. It returns 0 if they are equal, whatever the order of their members.
func compare(a, b *Value) int {
	switch {
	case a.Kind == Int && b.Kind == Int:
		return cmp.Compare(a.Int, b.Int)
	case a.isNumber() && b.isNumber():
		return cmp.Compare(a.float(), b.float())
	case a.Kind != b.Kind:
		return cmp.Compare(a.Kind, b.Kind)
	case a.Kind == Object:
		return slices.CompareFunc(a.sortedMembers(), b.sortedMembers(), compare)
	case a.Kind == List:
		return slices.CompareFunc(a.Items, b.Items, compare)
	case a.Bool != b.Bool && a.Bool:
		return 1
	case a.Bool != b.Bool:
		return -1
	default:
		return strings.Compare(a.Text, b.Text)
	}
}

// sortedMembers returns a list of a key and a value for each member of an object.
func (v *Value) sortedMembers() []*Value {
	var members []*Value
	for i, key := range v.Keys {
		members = append(members, v.newList([]*Value{v.newString(key), v.Items[i]}))
	}
	slices.SortFunc(members, compare)
	return members
}

// objectBuilder collects the members of an object. A key that is set again keeps its place, and gets the later value.
type objectBuilder struct {
	keys    []string
	items   []*Value
	indexes map[string]int
}

func (b *objectBuilder) set(key string, item *Value) {
	if index, exists := b.indexes[key]; exists {
		b.items[index] = item
		return
	}

	if b.indexes == nil {
		b.indexes = map[string]int{}
	}
	b.indexes[key] = len(b.keys)
	b.keys = append(b.keys, key)
	b.items = append(b.items, item)
}

func (b *objectBuilder) setAll(object *Value) {
	for i, key := range object.Keys {
		b.set(key, object.Items[i])
	}
}

func (b *objectBuilder) build(at *Position) *Value {
	return at.newCollection(Object, b.keys, b.items)
}
