package jsonm

// loop is a transform, a process or a foreach. Each goes through a list or an object, and gives its other fields the
// current key and item as variables.
type loop struct {
	expander *expander
	object   *Value
	// over is the list or the object.
	over *Value

	variables *scope
	keyName   string
	itemName  string
}

// newLoop reads the fields that have the collection and the names of the two variables.
func (e *expander) newLoop(object *Value, outer *scope, overField, keyField, itemField string) (*loop, error) {
	l := &loop{expander: e, object: object, variables: newScope(outer)}

	over, err := l.requiredField(overField)
	if err != nil {
		return nil, err
	}
	l.over, err = e.expandAs(over, outer, `"`+overField+`"`, List, Object)
	if err != nil {
		return nil, err
	}

	l.keyName, err = l.variableName(keyField, "key")
	if err != nil {
		return nil, err
	}
	l.itemName, err = l.variableName(itemField, "item")
	if err != nil {
		return nil, err
	}
	if l.keyName == l.itemName {
		return nil, e.locate(object.Position).errorf("the key and the item cannot both be named %.128q", l.keyName)
	}
	return l, nil
}

func (l *loop) requiredField(name string) (*Value, error) {
	field := l.object.member(name)
	if field == nil {
		return nil, l.expander.locate(l.object.Position).errorf("this loop needs the field %q", name)
	}
	return field, nil
}

func (l *loop) variableName(fieldName, fallback string) (string, error) {
	field := l.object.member(fieldName)
	if field == nil {
		return fallback, nil
	}
	return field.Text, l.expander.checkKind(field.Position, field, `"`+fieldName+`"`, String)
}

// visit sets the variables for the item at an index, and returns its key.
func (l *loop) visit(index int) (*Value, error) {
	item := l.over.Items[index]
	key := item.newInt(int64(index))
	if l.over.Kind == Object {
		key = item.newString(l.over.Keys[index])
	}

	l.variables.bind(l.keyName, key)
	l.variables.bind(l.itemName, item)
	return key, l.expander.spend(l.object.Position, bytesPerStep+len(l.object.Keys)*bytesPerItem)
}

// expandField expands a field for the current item. It returns fallback if the loop has no such field.
func (l *loop) expandField(name string, fallback *Value, kinds ...Kind) (*Value, error) {
	field := l.object.member(name)
	if field == nil {
		return fallback, nil
	}
	return l.expander.expandAs(field, l.variables, `"`+name+`"`, kinds...)
}

// transform replaces each item with "itemTransform", and each key of an object with "keyTransform".
func (e *expander) transform(object *Value, outer *scope) (*Value, error) {
	l, err := e.newLoop(object, outer, "dictionary", "keyName", "itemName")
	if err != nil {
		return nil, err
	}
	if l.over.Kind == List {
		return l.transformList()
	}

	var result objectBuilder
	for index := range l.over.Items {
		if err := l.transformMember(index, &result); err != nil {
			return nil, err
		}
	}
	return result.build(e.locate(object.Position)), nil
}

func (l *loop) transformList() (*Value, error) {
	var items []*Value
	for index := range l.over.Items {
		field, err := l.requiredField("itemTransform")
		if err != nil {
			return nil, err
		}
		if _, err := l.visit(index); err != nil {
			return nil, err
		}
		item, err := l.expander.expand(field, l.variables)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return l.expander.locate(l.object.Position).newList(items), nil
}

// transformMember adds a member to result under each of its new keys, of which there can be any number.
func (l *loop) transformMember(index int, result *objectBuilder) error {
	oldKey, err := l.visit(index)
	if err != nil {
		return err
	}
	newKey, err := l.expandField("keyTransform", oldKey, String, List)
	if err != nil {
		return err
	}
	newKeys := newKey.Items
	if newKey.Kind == String {
		newKeys = []*Value{newKey}
	}
	if len(newKeys) == 0 {
		return nil
	}

	item, err := l.expandField("itemTransform", l.over.Items[index])
	if err != nil {
		return err
	}
	for _, key := range newKeys {
		if err := l.expander.checkKind(l.object.Position, key, "a key", String); err != nil {
			return err
		}
		if err := l.expander.spend(l.object.Position, bytesPerMember+len(key.Text)); err != nil {
			return err
		}
		result.set(key.Text, item)
	}
	return nil
}

// process starts with "initialValue", and replaces that value with "transform" for each item.
func (e *expander) process(object *Value, outer *scope) (*Value, error) {
	l, err := e.newLoop(object, outer, "dictionary", "keyName", "itemName")
	if err != nil {
		return nil, err
	}
	valueName, err := l.variableName("valueName", "value")
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"initialValue", "transform"} {
		if _, err := l.requiredField(name); err != nil {
			return nil, err
		}
	}

	value, err := l.expandField("initialValue", nil)
	if err != nil {
		return nil, err
	}
	for index := range l.over.Items {
		if _, err := l.visit(index); err != nil {
			return nil, err
		}
		l.variables.bind(valueName, value)
		value, err = l.expandField("transform", nil)
		if err != nil {
			return nil, err
		}
	}
	return value, nil
}

// foreach merges "use" for the first "top" items that satisfy "where".
func (e *expander) foreach(object *Value, outer *scope) (*Value, error) {
	l, err := e.newLoop(object, outer, "from", "key", "item")
	if err != nil {
		return nil, err
	}
	top, err := l.expandField("top", object.newInt(int64(len(l.over.Items))), Int)
	if err != nil {
		return nil, err
	}
	if top.Int < 0 {
		return nil, e.locate(object.Position).errorf(`"top" cannot be negative`)
	}

	var parts []*Value
	for index := 0; index < len(l.over.Items) && int64(len(parts)) < top.Int; index++ {
		part, err := l.useIfSelected(index)
		if err != nil {
			return nil, err
		}
		if part != nil {
			parts = append(parts, part)
		}
	}
	if len(parts) > 0 {
		return e.join(object.Position, parts)
	}

	l.variables = outer
	return l.expandField("noMatchResult", e.locate(object.Position).newCollection(l.over.Kind, nil, nil))
}

// useIfSelected returns what the item at an index adds to the result of a foreach, or nil.
func (l *loop) useIfSelected(index int) (*Value, error) {
	if _, err := l.visit(index); err != nil {
		return nil, err
	}
	selected, err := l.expandField("where", l.object.newBool(true), Bool)
	if err != nil || !selected.Bool {
		return nil, err
	}

	var keys []string
	if l.over.Kind == Object {
		keys = l.over.Keys[index : index+1]
	}
	unchanged := l.over.newCollection(l.over.Kind, keys, l.over.Items[index:index+1])
	return l.expandField("use", unchanged, List, Object)
}
