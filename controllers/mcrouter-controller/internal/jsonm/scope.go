package jsonm

// scope holds the variables of a macro, a loop or an object with "vars". A nil scope has none.
type scope struct {
	outer     *scope
	variables map[string]*variable
}

// variable has either its value, or a definition that is expanded at its first use. So constants and "vars" can refer
// to each other in any order.
type variable struct {
	value *Value

	definition *Value
	// definedIn is the scope in which the definition is expanded.
	definedIn *scope
	expanding bool
}

func newScope(outer *scope) *scope {
	return &scope{outer: outer, variables: map[string]*variable{}}
}

func (s *scope) bind(name string, value *Value) {
	s.variables[name] = &variable{value: value}
}

// find returns the innermost variable of that name, or nil.
func (s *scope) find(name string) *variable {
	for current := s; current != nil; current = current.outer {
		if found := current.variables[name]; found != nil {
			return found
		}
	}
	return nil
}

// bindLocals returns a scope with the members of a field "vars".
func (e *expander) bindLocals(locals *Value, outer *scope) (*scope, error) {
	inner := newScope(outer)
	for i, name := range locals.Keys {
		inner.variables[name] = &variable{definition: locals.Items[i], definedIn: inner}
	}

	// Even one that nothing uses is expanded, because configurations use those to call @fail.
	for i, name := range locals.Keys {
		if _, err := e.lookUp(locals.Items[i].Position, name, inner); err != nil {
			return nil, err
		}
	}
	return inner, nil
}

// lookUp returns the value of a variable or a constant. at is where its name is used.
func (e *expander) lookUp(at *Position, name string, variables *scope) (*Value, error) {
	// The search can pass through a scope for each level of the expansion.
	if err := e.spend(at, e.depth); err != nil {
		return nil, err
	}
	found := variables.find(name)
	if found == nil {
		found = e.constants.find(name)
	}

	switch {
	case found == nil:
		return nil, e.locate(at).errorf(
			`%.128q is not a parameter, a constant or in spec.configParams; write \\%% for a percent sign`, name)
	case found.value != nil:
		return found.value, nil
	case found.expanding:
		return nil, e.locate(at).errorf("%.128q is defined in terms of itself", name)
	}

	found.expanding = true
	value, err := e.expand(found.definition, found.definedIn)
	found.value = value
	return value, err
}
