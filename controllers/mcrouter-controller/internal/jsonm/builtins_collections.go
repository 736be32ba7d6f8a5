package jsonm

import (
	"math/bits"
	"slices"
	"strings"
)

// length returns the bytes of a string, or the items of a list or an object.
func length(value *Value) int {
	return len(value.Text) + len(value.Items)
}

// keyKind returns the kind of value that selects from a list, a string or an object.
func keyKind(dictionary *Value) Kind {
	if dictionary.Kind == Object {
		return String
	}
	return Int
}

func size(c *call) (*Value, error) {
	return c.newInt(int64(length(c.arguments[0]))), nil
}

func isEmpty(c *call) (*Value, error) {
	return c.newBool(length(c.arguments[0]) == 0), nil
}

func contains(c *call) (*Value, error) {
	dictionary, key := c.arguments[0], c.arguments[1]
	if dictionary.Kind == List {
		if err := c.spendOnComparing(len(dictionary.Items) * key.nestedBytes); err != nil {
			return nil, err
		}
		if err := c.spend(dictionary.size()); err != nil {
			return nil, err
		}
		isKey := func(item *Value) bool { return item.size() == key.size() && compare(item, key) == 0 }
		return c.newBool(slices.ContainsFunc(dictionary.Items, isKey)), nil
	}

	if err := c.checkArgument(1, key, String); err != nil {
		return nil, err
	}
	if dictionary.Kind == Object {
		return c.newBool(dictionary.member(key.Text) != nil), nil
	}
	return c.newBool(strings.Contains(dictionary.Text, key.Text)), nil
}

// slice returns the part of a list or a string between two indexes, or of an object between two keys, both included.
func slice(c *call) (*Value, error) {
	dictionary, from, to := c.arguments[0], c.arguments[1], c.arguments[2]
	for index := 1; index <= 2; index++ {
		if err := c.checkArgument(index, c.arguments[index], keyKind(dictionary)); err != nil {
			return nil, err
		}
	}

	if dictionary.Kind == Object {
		var part objectBuilder
		for i, key := range dictionary.Keys {
			if from.Text <= key && key <= to.Text {
				part.set(key, dictionary.Items[i])
			}
		}
		return part.build(c.Position), nil
	}

	last := int64(length(dictionary)) - 1
	end := max(0, min(to.Int, last)+1)
	start := min(max(0, from.Int), end)
	if dictionary.Kind == String {
		return c.newString(dictionary.Text[start:end]), nil
	}
	return c.newList(dictionary.Items[start:end]), nil
}

// newStrings returns a list of strings.
func (c *call) newStrings(texts []string) (*Value, error) {
	if err := c.spend(len(texts) * bytesPerStep); err != nil {
		return nil, err
	}

	var items []*Value
	for _, text := range texts {
		items = append(items, c.newString(text))
	}
	return c.newList(items), nil
}

func keys(c *call) (*Value, error) {
	return c.newStrings(c.arguments[0].Keys)
}

func values(c *call) (*Value, error) {
	return c.newList(c.arguments[0].Items), nil
}

func split(c *call) (*Value, error) {
	text, delimiter := c.arguments[0].Text, c.arguments[1].Text
	if delimiter == "" {
		return c.newStrings([]string{text})
	}
	return c.newStrings(strings.Split(text, delimiter))
}

func merge(c *call) (*Value, error) {
	parts := c.arguments[0].Items
	if len(parts) == 0 {
		return nil, c.errorf("macro merge needs something to merge")
	}
	if err := c.expander.checkKind(c.Position, parts[0], "what is merged", List, Object, String); err != nil {
		return nil, err
	}
	return c.expander.join(c.Position, parts)
}

// join concatenates lists or strings, or merges objects. The parts must be at least one, and all of the same kind.
func (e *expander) join(at *Position, parts []*Value) (*Value, error) {
	kind := parts[0].Kind
	var text strings.Builder
	var items []*Value
	var object objectBuilder

	for _, part := range parts {
		if part.Kind != kind {
			return nil, e.locate(at).errorf("cannot merge %s with %s", kind, part.Kind)
		}
		if err := e.account(at, part); err != nil {
			return nil, err
		}

		switch kind {
		case String:
			text.WriteString(part.Text)
		case List:
			items = append(items, part.Items...)
		default:
			object.setAll(part)
		}
	}

	switch kind {
	case String:
		return e.locate(at).newString(text.String()), nil
	case List:
		return e.locate(at).newList(items), nil
	default:
		return object.build(e.locate(at)), nil
	}
}

// numberRange returns the whole numbers from one to another, both included.
func numberRange(c *call) (*Value, error) {
	from, to := c.arguments[0].Int, c.arguments[1].Int
	if to < from {
		return c.newList(nil), nil
	}
	// The difference can overflow as a signed number.
	if uint64(to-from) >= maxExpandedBytes/bytesPerValue {
		return nil, c.expander.tooLarge(c.Position)
	}
	count := to - from + 1
	if err := c.spend(int(count) * bytesPerStep); err != nil {
		return nil, err
	}

	var items []*Value
	for offset := range count {
		items = append(items, c.newInt(from+offset))
	}
	return c.newList(items), nil
}

// set returns a copy of a list or an object with one item replaced.
func set(c *call) (*Value, error) {
	dictionary, key, value := c.arguments[0], c.arguments[1], c.arguments[2]
	if err := c.checkArgument(1, key, keyKind(dictionary)); err != nil {
		return nil, err
	}

	if dictionary.Kind == Object {
		var object objectBuilder
		object.setAll(dictionary)
		object.set(key.Text, value)
		return object.build(c.Position), nil
	}

	if key.Int < 0 || key.Int >= int64(len(dictionary.Items)) {
		return nil, c.errorf("a list of %d has no index %d", len(dictionary.Items), key.Int)
	}
	items := slices.Clone(dictionary.Items)
	items[key.Int] = value
	return c.newList(items), nil
}

func sortList(c *call) (*Value, error) {
	list := c.arguments[0]
	rounds := bits.Len(uint(len(list.Items)))
	if err := c.spend(list.size() * rounds); err != nil {
		return nil, err
	}
	for _, item := range list.Items {
		if item.Kind == Object && len(list.Items) > 1 {
			return nil, c.errorf("macro sort cannot compare objects")
		}
		if err := c.spendOnComparing(item.nestedBytes * rounds); err != nil {
			return nil, err
		}
	}
	return c.newList(slices.SortedFunc(slices.Values(list.Items), compare)), nil
}

// selectItem returns a member of an object, or an element of a list. A negative index counts from the end.
func selectItem(c *call) (*Value, error) {
	dictionary, err := c.expandArgument(0)
	if err != nil {
		return nil, err
	}
	key, err := c.expandArgument(1)
	if err != nil {
		return nil, err
	}
	if err := c.checkArgument(1, key, keyKind(dictionary)); err != nil {
		return nil, err
	}

	count := int64(len(dictionary.Items))
	index := key.Int
	if dictionary.Kind == Object {
		index = int64(slices.Index(dictionary.Keys, key.Text))
	} else if index < 0 {
		index += count
	}

	switch {
	case index >= 0 && index < count:
		return dictionary.Items[index], nil
	case c.arguments[2] != nil:
		return c.expandArgument(2)
	default:
		return nil, c.errorf("macro select finds no %.128q, and has no default", asText(key))
	}
}
