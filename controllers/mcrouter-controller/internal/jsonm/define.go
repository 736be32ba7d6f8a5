package jsonm

// The types of the members of "macros".
const (
	macroDefinition    = "macroDef"
	constantDefinition = "constDef"
)

// define reads the field "macros": an object with a definition for each name, or a list of such objects.
func (e *expander) define(field *Value) error {
	definitions, err := e.expandAs(field, nil, `"macros"`, Object, List)
	if err != nil {
		return err
	}

	for i, item := range definitions.Items {
		if definitions.Kind == List {
			err = e.define(item)
		} else {
			err = e.defineOne(definitions.Keys[i], item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *expander) defineOne(name string, definition *Value) error {
	typeName := definition.member("type")
	if typeName == nil || (typeName.Text != macroDefinition && typeName.Text != constantDefinition) {
		return definition.errorf("%.128q must be an object whose type is macroDef or constDef", name)
	}
	result := definition.member("result")
	if result == nil {
		return definition.errorf(`%.128q needs the field "result"`, name)
	}

	if typeName.Text == constantDefinition {
		e.constants.variables[name] = &variable{definition: result}
		return nil
	}

	parameters, err := e.readParameters(definition.member("params"))
	if err != nil {
		return err
	}
	e.macros[name] = &macro{name: name, parameters: parameters, run: func(c *call) (*Value, error) {
		return e.expandBody(c, result)
	}}
	return nil
}

// expandBody returns the result of a macro that the configuration defines. It sees no variable of its caller.
func (e *expander) expandBody(c *call, body *Value) (*Value, error) {
	variables := newScope(nil)
	for i, argument := range c.arguments {
		if argument != nil {
			variables.bind(c.macro.parameters[i].name, argument)
		}
	}

	if e.outermostCall == nil {
		e.outermostCall = c.Position
		defer func() { e.outermostCall = nil }()
	}
	return e.expand(body, variables)
}

// readParameters reads the field "params", which can be nil.
func (e *expander) readParameters(field *Value) ([]parameter, error) {
	if field == nil {
		return nil, nil
	}
	if err := e.checkKind(field.Position, field, `"params"`, List); err != nil {
		return nil, err
	}
	if err := e.spend(field.Position, field.size()+len(field.Items)*bytesPerStep); err != nil {
		return nil, err
	}

	var parameters []parameter
	seen := map[string]bool{}
	for i, item := range field.Items {
		next, err := readParameter(item)
		switch {
		case err != nil:
			return nil, err
		case seen[next.name]:
			return nil, item.errorf("the parameter %.128q is given twice", next.name)
		case i > 0 && parameters[i-1].optional && !next.optional:
			return nil, item.errorf("the parameter %.128q follows an optional one, and must be optional too", next.name)
		}
		seen[next.name] = true
		parameters = append(parameters, next)
	}
	return parameters, nil
}

// readParameter reads a name, or an object with "name", and "default" or "optional".
func readParameter(item *Value) (parameter, error) {
	if item.Kind == String {
		return parameter{name: item.Text}, nil
	}
	name := item.member("name")
	if name == nil || name.Kind != String {
		return parameter{}, item.errorf(`a parameter must be a string, or an object with a string in "name"`)
	}

	fallback := item.member("default")
	result := parameter{name: name.Text, optional: fallback != nil}
	if fallback != nil && fallback.Kind != Null {
		result.fallback = fallback
	}

	optional := item.member("optional")
	switch {
	case optional == nil:
	case optional.Kind != Bool:
		return parameter{}, optional.errorf(`"optional" must be true or false, not %s`, optional.Kind)
	case !optional.Bool && fallback != nil:
		return parameter{}, optional.errorf("a parameter with a default is always optional")
	default:
		result.optional = optional.Bool
	}
	return result, nil
}
