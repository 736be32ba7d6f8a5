package jsonm

import (
	"maps"
	"slices"
)

// Environment is what an expansion takes from outside the configuration.
type Environment struct {
	// Constants are those that mcrouter defines by itself.
	Constants map[string]string
	// Import returns the text of a file, by its name without any folder, and whether it exists. It can be nil.
	Import func(name string) (text string, found bool, err error)
}

// expander holds the state of one expansion.
type expander struct {
	environment Environment
	macros      map[string]*macro
	constants   *scope
	imports     map[string]importedFile

	// outermostCall is the call that led into the user's macro that is being expanded, or nil.
	outermostCall *Position
	depth         int
	spentBytes    int
}

// Expand returns a configuration without its field "macros", and with every macro replaced by its result. The error
// is an Error.
func Expand(config *Value, environment Environment) (*Value, error) {
	e := &expander{
		environment: environment,
		macros:      builtInMacros(),
		constants:   newScope(nil),
		imports:     map[string]importedFile{},
	}
	// All routers share one configuration, so it cannot depend on the host.
	e.constants.bind("hostid", config.newInt(0))
	for _, name := range slices.Sorted(maps.Keys(environment.Constants)) {
		e.constants.bind(name, config.newString(environment.Constants[name]))
	}

	if definitions := config.member("macros"); definitions != nil {
		if err := e.define(definitions); err != nil {
			return nil, err
		}
	}
	return e.expand(config.without("macros"), nil)
}

// locate returns the position for a value or an error that arises at a place now.
func (e *expander) locate(at *Position) *Position {
	if e.outermostCall == nil {
		return at
	}
	located := *at
	located.Call = e.outermostCall
	return &located
}

// expand returns what a value stands for. variables is nil outside macros, loops and objects with "vars".
func (e *expander) expand(value *Value, variables *scope) (*Value, error) {
	if err := e.spend(value.Position, bytesPerStep+len(value.Text)+len(value.Keys)*bytesPerItem); err != nil {
		return nil, err
	}
	e.depth++
	defer func() { e.depth-- }()
	if e.depth > maxCallDepth {
		return nil, e.locate(value.Position).errorf(
			"macros are nested more than %d deep; look for one that calls itself without end", maxCallDepth)
	}

	var result *Value
	var err error
	switch value.Kind {
	case String:
		result, err = e.expandString(value, variables)
	case List:
		result, err = e.expandList(value, variables)
	case Object:
		result, err = e.expandObject(value, variables)
	default:
		return value, nil
	}
	if err != nil {
		return nil, err
	}

	if err := e.account(value.Position, result); err != nil {
		return nil, err
	}
	return result, nil
}

// expandAs is expand for a result that has to be of one of some kinds. what names the value in the error.
func (e *expander) expandAs(value *Value, variables *scope, what string, kinds ...Kind) (*Value, error) {
	result, err := e.expand(value, variables)
	if err != nil {
		return nil, err
	}
	if err := e.checkKind(value.Position, result, what, kinds...); err != nil {
		return nil, err
	}
	return result, nil
}

// checkKind refuses a value that is not of one of some kinds. With no kinds, it accepts any.
func (e *expander) checkKind(at *Position, value *Value, what string, kinds ...Kind) error {
	if len(kinds) == 0 || slices.Contains(kinds, value.Kind) {
		return nil
	}

	wanted := kinds[0].String()
	for _, kind := range kinds[1:] {
		wanted += " or " + kind.String()
	}
	return e.locate(at).errorf("%s must be %s, not %s", what, wanted, value.Kind)
}

func (e *expander) expandList(list *Value, variables *scope) (*Value, error) {
	items := make([]*Value, 0, len(list.Items))
	for _, item := range list.Items {
		expanded, err := e.expand(item, variables)
		if err != nil {
			return nil, err
		}
		items = append(items, expanded)
	}
	return e.locate(list.Position).newList(items), nil
}

// expandObject expands a call, a loop or a plain object. The field "type" tells them apart.
func (e *expander) expandObject(object *Value, variables *scope) (*Value, error) {
	if locals := object.member("vars"); locals != nil && locals.Kind == Object {
		var err error
		variables, err = e.bindLocals(locals, variables)
		if err != nil {
			return nil, err
		}
		object = object.without("vars")
	}

	typeField := object.member("type")
	if typeField == nil {
		return e.expandMembers(object, nil, variables)
	}
	typeName, err := e.expand(typeField, variables)
	if err != nil {
		return nil, err
	}

	switch typeName.Text {
	case macroDefinition, constantDefinition:
		// What it defines is expanded where that is used.
		return object, nil
	case "transform":
		return e.transform(object, variables)
	case "process":
		return e.process(object, variables)
	case "foreach":
		return e.foreach(object, variables)
	}
	if called := e.macros[typeName.Text]; called != nil && typeName.Kind == String {
		return e.callWithFields(called, object, variables)
	}
	return e.expandMembers(object, typeName, variables)
}

// expandMembers expands the keys and values of a plain object. typeName is its field "type", which has been expanded.
func (e *expander) expandMembers(object, typeName *Value, variables *scope) (*Value, error) {
	var result objectBuilder
	for i, member := range object.Items {
		if object.Keys[i] == "type" {
			result.set("type", typeName)
			continue
		}

		key, err := e.expandAs(member.newString(object.Keys[i]), variables, "a key", String)
		if err != nil {
			return nil, err
		}
		expanded, err := e.expand(member, variables)
		if err != nil {
			return nil, err
		}
		result.set(key.Text, expanded)
	}
	return result.build(e.locate(object.Position)), nil
}
