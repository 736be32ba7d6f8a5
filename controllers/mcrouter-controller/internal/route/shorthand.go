package route

import "strings"

// parseShorthand reads the name of a handle, or a route such as "AllSyncRoute|Pool|a". Such a route is split at
// its first bar into a type and an argument. The argument can be a name or a route in turn, which depth counts.
func (p *parser) parseShorthand(at *node, text string, depth int) []*Handle {
	if p.definitions[text] != nil {
		return p.resolveName(at, text)
	}
	if depth > MaxDepth {
		p.errorf(at, "routes are nested more than %d deep", MaxDepth)
		return nil
	}

	typeName, argument, hasArgument := strings.Cut(text, "|")
	info, known := routeTypes[Type(typeName)]
	if !known {
		p.reportUnknownType(at, text, typeName)
		return nil
	}
	if !p.checkArgument(at, Type(typeName), argument, hasArgument) {
		return nil
	}

	handle := &Handle{Type: Type(typeName), Location: at.location()}
	if info.mcrouterOnly {
		handle.needsMcrouter(at, typeName)
	}

	switch {
	case info.takes == takesPool:
		pool := p.findPool(at, argument)
		if pool != nil && handle.Type == PoolRoute {
			p.parsePoolHash(handle, pool, nil)
		}
		return p.finishPoolHandle(handle, pool)

	case handle.Type == OperationSelectorRoute, handle.Type == prefixPolicyRoute:
		// The shorthand can give a selector only its default, and such a selector is the same as that default.
		child := p.expectOne(at, p.parseShorthand(at, argument, depth+1))
		if child == nil {
			return nil
		}
		return []*Handle{child}

	case info.takes == takesChildren && argument != "":
		handle.Children = p.parseShorthand(at, argument, depth+1)
		handle.FailoverCount = defaultFailoverCount(handle.Type)

	default:
		handle.Message = argument
	}
	return p.finishHandle(handle)
}

// startsWithKnownName reports whether a shorthand is the name of a handle, or starts with a type.
func (p *parser) startsWithKnownName(text string) bool {
	typeName, _, _ := strings.Cut(text, "|")
	_, isType := routeTypes[Type(typeName)]
	return isType || p.definitions[text] != nil
}

// reportUnknownType records the error for a shorthand that does not start with a type.
func (p *parser) reportUnknownType(at *node, text, typeName string) {
	inSpecConfig := at.position.Line > 0
	switch {
	case typeName == "":
		p.errorf(at, `a route type is missing, as in "PoolRoute|default"`)
	case p.config.Pools[text] != nil:
		p.errorf(at, `%.128q is not a route type; did you mean "PoolRoute|%.128[1]s"?`, typeName)
	case inSpecConfig:
		p.errorf(at, "%.128q is not a route type or a named handle%s", typeName, suggestType(typeName))
	default:
		p.errorf(at, "%.128q is not a route type%s", typeName, suggestType(typeName))
	}
}

// checkArgument reports whether a type can have that argument in the shorthand, and records an error if not.
func (p *parser) checkArgument(at *node, routeType Type, argument string, hasArgument bool) bool {
	takes := routeTypes[routeType].takes
	switch {
	case takes == takesFields:
		p.errorf(at, "%s needs named fields, which the shorthand cannot give; write it as an object in spec.config",
			routeType)
	case takes == takesNothing && hasArgument:
		p.errorf(at, "%s takes no argument", routeType)
	case takes == takesPool && argument == "":
		p.errorf(at, `%s needs a pool, as in "%[1]s|default"`, routeType)
	case takes == takesChildren && argument == "" && routeType != loggingRoute:
		p.errorf(at, `%s needs children, as in "%[1]s|Pool|default"`, routeType)
	default:
		return true
	}
	return false
}
