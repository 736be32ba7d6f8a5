package jsonm

// macro is a built-in macro, or one that the configuration defines.
type macro struct {
	name       string
	parameters []parameter
	// lazy leaves it to run to expand the arguments that it needs, as @if does.
	lazy bool
	run  func(*call) (*Value, error)
}

type parameter struct {
	name string
	// kinds are those that it accepts. If there are none, it accepts any.
	kinds    []Kind
	optional bool
	// fallback is the value of an optional parameter that gets no argument. It can be nil.
	fallback *Value
}

// call is one use of a macro.
type call struct {
	*Position

	expander *expander
	macro    *macro
	// callers are the variables at the place of the call.
	callers *scope
	// arguments has one for each parameter, or nil where none was given.
	arguments []*Value
}

// callInOrder runs a call that is written as a string, whose arguments are in the order of the parameters.
func (e *expander) callInOrder(called *macro, at *Position, texts []string, variables *scope) (*Value, error) {
	if len(texts) > len(called.parameters) {
		return nil, e.locate(at).errorf(
			"macro %.128s takes %d arguments, and is given %d", called.name, len(called.parameters), len(texts))
	}

	arguments := make([]*Value, len(called.parameters))
	for i, text := range texts {
		arguments[i] = at.newString(text)
	}
	return e.run(&call{Position: e.locate(at), expander: e, macro: called, callers: variables, arguments: arguments})
}

// callWithFields runs a call that is written as an object, with a field for each argument.
func (e *expander) callWithFields(called *macro, object *Value, variables *scope) (*Value, error) {
	if err := e.spend(object.Position, len(called.parameters)*len(object.Keys)); err != nil {
		return nil, err
	}

	var arguments []*Value
	for _, parameter := range called.parameters {
		arguments = append(arguments, object.member(parameter.name))
	}
	at := e.locate(object.Position)
	return e.run(&call{Position: at, expander: e, macro: called, callers: variables, arguments: arguments})
}

func (e *expander) run(c *call) (*Value, error) {
	if err := c.spend(len(c.arguments) * bytesPerStep); err != nil {
		return nil, err
	}

	for i, parameter := range c.macro.parameters {
		var err error
		switch {
		case c.arguments[i] == nil && !parameter.optional:
			err = c.errorf("macro %.128s needs the argument %.128q", c.macro.name, parameter.name)
		case c.arguments[i] == nil:
			c.arguments[i] = parameter.fallback
		case !c.macro.lazy:
			c.arguments[i], err = c.expandArgument(i)
		}
		if err != nil {
			return nil, err
		}
	}
	return c.macro.run(c)
}

// expandArgument returns the value of the argument at an index, which must have been given.
func (c *call) expandArgument(index int) (*Value, error) {
	value, err := c.expander.expand(c.arguments[index], c.callers)
	if err != nil {
		return nil, err
	}
	if err := c.checkArgument(index, value, c.macro.parameters[index].kinds...); err != nil {
		return nil, err
	}
	return value, nil
}

// checkArgument refuses the value of the argument at an index unless it is of one of some kinds.
func (c *call) checkArgument(index int, value *Value, kinds ...Kind) error {
	if len(kinds) == 0 {
		return nil
	}
	what := "the argument " + c.macro.parameters[index].name + " of macro " + c.macro.name
	return c.expander.checkKind(c.Position, value, what, kinds...)
}

func (c *call) spend(bytes int) error {
	return c.expander.spend(c.Position, bytes)
}
