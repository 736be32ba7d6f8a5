package route

// The methods in this file return lists, because one JSON value can stand for any number of handles: "Pool|a" is a
// handle for each server of pool a. They return no handles after an error.

// parseHandles reads a route in any form: the shorthand, an object, or a list. Nested lists are flattened.
func (p *parser) parseHandles(n *node) []*Handle {
	switch n.kind {
	case kindString:
		// An empty string in a list stands for no route.
		if n.text == "" && n.parent.kind == kindList {
			return nil
		}
		return p.parseShorthand(n, n.text, 1)

	case kindList:
		return p.parseHandleList(n)

	case kindObject:
		name := p.optionalField(n, "name", kindString)
		if name == nil {
			return p.parseHandleObject(n)
		}
		// As in mcrouter, the first definition of a name stands for all later ones.
		if p.definitions[name.text] == nil {
			p.definitions[name.text] = n
		}
		return p.resolveName(n, name.text)

	default:
		p.errorf(n, "a route must be a string, an object or a list, not %s", n.kind)
		return nil
	}
}

func (p *parser) parseHandleList(list *node) []*Handle {
	var handles []*Handle
	for _, element := range list.items {
		more := p.parseHandles(element)
		if !p.reserve(element, len(more)) {
			return nil
		}

		handles = append(handles, more...)
		if len(handles) > MaxFanOut {
			p.errorf(list, "has more than %d routes, which is the limit", MaxFanOut)
			return nil
		}
	}
	return handles
}

// parseOneHandle reads a route that has to be exactly one handle. It returns nil after an error, or if n is nil.
func (p *parser) parseOneHandle(n *node) *Handle {
	if n == nil {
		return nil
	}
	return p.expectOne(n, p.parseHandles(n))
}

// expectOne returns the only handle of a list, or nil after an error.
func (p *parser) expectOne(at *node, handles []*Handle) *Handle {
	switch {
	case len(handles) == 1:
		return handles[0]
	case len(handles) == 0 && len(p.errors) > 0:
		// The list is probably empty because of an error that has been recorded.
	case len(handles) > 1 && handles[0].Type == Destination:
		p.errorf(at, `is a list of %d routes, where one is needed; did you mean "PoolRoute|%.128s"?`,
			len(handles), handles[0].Pool.Name)
	default:
		p.errorf(at, "is a list of %d routes, where one is needed", len(handles))
	}
	return nil
}

// parseTopHandle reads the route of a configuration or of a routing prefix. Only that can be a PrefixSelectorRoute.
func (p *parser) parseTopHandle(n *node) *Handle {
	typeName := n.member("type")
	if typeName == nil || typeName.text != string(PrefixSelectorRoute) {
		return p.parseOneHandle(n)
	}

	handle := &Handle{Type: PrefixSelectorRoute, Location: n.location()}
	// It can have a name, though nothing can refer to it.
	p.optionalString(n, "name")
	p.parseSelectorFields(handle, n, "policies", "wildcard")
	handle.McrouterOnly = n.unknownFields()
	return p.expectOne(n, p.finishHandle(handle))
}

// parseHandleObject reads a route that is written as an object with a type.
func (p *parser) parseHandleObject(object *node) []*Handle {
	typeName := p.requiredString(object, "type")
	if typeName == nil {
		return nil
	}
	info, known := routeTypes[Type(typeName.text)]
	if !known {
		p.errorf(typeName, "%.128q is not a route type%s", typeName.text, suggestType(typeName.text))
		return nil
	}

	handle := &Handle{Type: Type(typeName.text), Location: object.location()}
	switch {
	case info.mcrouterOnly:
		handle.needsMcrouter(typeName, typeName.text)
		p.parseMcrouterOnlyChildren(handle, object)
	case info.takes == takesPool:
		return p.parsePoolHandleObject(handle, object)
	case handle.Type == ShadowRoute:
		return p.parseShadowRoute(object)
	default:
		p.parseFields(handle, object)
		handle.McrouterOnly = append(handle.McrouterOnly, object.unknownFields()...)
	}
	return p.finishHandle(handle)
}

// childFields are the fields in which the types that only mcrouter serves keep their children.
var childFields = []string{"children", "child", "target", "destination", "from", "to", "l1", "l2", "warm", "staging"}

// parseMcrouterOnlyChildren reads the routes below a type whose other fields the parser does not know, so that
// their pools and names are still checked.
func (p *parser) parseMcrouterOnlyChildren(handle *Handle, object *node) {
	for _, key := range childFields {
		field := object.member(key)
		if field == nil {
			continue
		}
		children := p.parseHandles(field)
		if p.reserve(field, len(children)) {
			handle.Children = append(handle.Children, children...)
		}
	}
}

// finishHandle checks a handle against the limits, and returns it as a list of one.
func (p *parser) finishHandle(handle *Handle) []*Handle {
	if !p.reserve(handle.node, len(handle.Children)) {
		return nil
	}

	children := handle.AllChildren()
	childDepth := 0
	for _, child := range children {
		if child == nil {
			// The child has an error, which has been recorded.
			return nil
		}
		childDepth = max(childDepth, child.depth)
	}
	handle.depth = childDepth + 1
	if handle.depth > MaxDepth {
		p.errorf(handle.node, "routes are nested more than %d deep", MaxDepth)
		return nil
	}

	info := routeTypes[handle.Type]
	isChildless := info.takes == takesChildren && !info.mcrouterOnly && len(children) == 0
	switch {
	case isChildless && handle.Type == HashRoute:
		handle.Type = ErrorRoute
		handle.Message = "HashRoute has no children"
	case isChildless, handle.Type == devNullRoute:
		handle.Type = NullRoute
	}
	return []*Handle{handle}
}

// needsMcrouter records a feature of the handle that only mcrouter supports.
func (h *Handle) needsMcrouter(at *node, feature string) {
	h.McrouterOnly = append(h.McrouterOnly, featureAt(at, feature))
}
