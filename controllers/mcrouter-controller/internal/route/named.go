package route

import (
	"slices"
	"strings"
)

// parseNamedHandles reads "named_handles": a map from a name to its route, or a list of routes that have a field
// "name". It validates all of them, also those that no route uses.
func (p *parser) parseNamedHandles(namedHandles *node) {
	p.namesAreOrdered = namedHandles.kind == kindList
	if !p.namesAreOrdered && !p.expectKind(namedHandles, kindObject) {
		return
	}

	// Collect all the names first, because a definition can use a later one.
	var names []string
	for _, definition := range namedHandles.items {
		name, ok := p.nameOfDefinition(definition)
		if !ok {
			continue
		}
		if first := p.definitions[name]; first != nil {
			p.errorf(definition, "the name %.128q is given twice, first on line %d", name, first.position.Line)
			continue
		}
		p.definitions[name] = definition
		names = append(names, name)
	}

	for _, name := range names {
		p.resolveName(p.definitions[name], name)
	}
}

// nameOfDefinition returns the name that an item of "named_handles" defines, and whether it defines one.
func (p *parser) nameOfDefinition(definition *node) (string, bool) {
	if p.namesAreOrdered {
		if !p.expectKind(definition, kindObject) || p.requiredField(definition, "name") == nil {
			return "", false
		}
		return p.optionalString(definition, "name"), true
	}

	nameField := p.optionalField(definition, "name", kindString)
	if nameField != nil && nameField.text != definition.key {
		p.errorf(nameField, "must be %.128q, as its key is", definition.key)
	}
	return definition.key, true
}

// resolveName returns the handles that a defined name stands for, and parses its definition at the first use.
// reference is where the name is used.
func (p *parser) resolveName(reference *node, name string) []*Handle {
	if handles, parsed := p.parsedNames[name]; parsed {
		return handles
	}

	if start := slices.Index(p.namesInProgress, name); start >= 0 {
		cycle := slices.Concat(p.namesInProgress[start:], []string{name})
		p.errorf(reference, "named handles form a cycle: %.500s", strings.Join(cycle, " -> "))
		return nil
	}
	if len(p.namesInProgress) >= MaxDepth {
		p.errorf(reference, "named handles refer to each other more than %d deep", MaxDepth)
		return nil
	}

	definition := p.definitions[name]
	if p.namesAreOrdered && reference != definition {
		feature := featureAt(reference, "a name from further down in the list of named_handles")
		p.config.ProxyOnly = append(p.config.ProxyOnly, feature)
	}

	p.namesInProgress = append(p.namesInProgress, name)
	var handles []*Handle
	if definition.kind == kindObject {
		// parseHandles would see the object's name, and come back here.
		handles = p.parseHandleObject(definition)
	} else {
		handles = p.parseHandles(definition)
	}
	p.namesInProgress = p.namesInProgress[:len(p.namesInProgress)-1]

	p.parsedNames[name] = handles
	return handles
}
