package route

import "math"

// Shadow sends some requests to a second route, whose replies are ignored.
type Shadow struct {
	Target *Handle

	// Keys are the keys that it takes. If there are none, the two ranges apply.
	Keys []string
	// FirstChild and EndChild are the positions of the children whose requests it takes. EndChild is not included.
	FirstChild int
	EndChild   int
	// FirstKeyShare and LastKeyShare are the part of all keys that it takes, from 0 to 1.
	FirstKeyShare float64
	LastKeyShare  float64

	// RequestShare is the share of the requests for those keys that it takes, at random.
	RequestShare float64
}

// CoversChild reports whether the shadow can take requests of the child at a position.
func (s Shadow) CoversChild(position int) bool {
	return len(s.Keys) > 0 || (s.FirstChild <= position && position < s.EndChild)
}

// parseShadowRoute returns the children of a ShadowRoute, as a list. Each child that has shadows is wrapped in a handle
// of its own.
func (p *parser) parseShadowRoute(object *node) []*Handle {
	common := Handle{Type: ShadowRoute, Location: object.location()}
	children := p.parseChildren(object)
	shadows := p.parseShadows(&common, object)
	common.McrouterOnly = append(common.McrouterOnly, object.unknownFields()...)

	var handles []*Handle
	for position, child := range children {
		wrapper := common
		wrapper.Children = []*Handle{child}
		for _, shadow := range shadows {
			if !p.reserve(object, referencesPerNode*(1+len(shadow.Keys))) {
				return nil
			}
			if shadow.CoversChild(position) {
				shadow.FirstChild, shadow.EndChild = 0, 1
				wrapper.Shadows = append(wrapper.Shadows, shadow)
			}
		}

		if len(wrapper.Shadows) == 0 && len(wrapper.McrouterOnly) == 0 {
			handles = append(handles, child)
		} else if p.reserve(object, referencesPerNode+len(wrapper.McrouterOnly)) {
			handles = append(handles, p.finishHandle(&wrapper)...)
		}
	}
	return handles
}

// parseShadows reads the field "shadows" of a route.
func (p *parser) parseShadows(handle *Handle, object *node) []Shadow {
	list := p.optionalField(object, "shadows", kindList)
	if list == nil {
		return nil
	}

	var shadows []Shadow
	for _, element := range list.items {
		errorsBefore := len(p.errors)
		shadow := p.parseShadowSettings(element)
		if len(p.errors) > errorsBefore {
			// mcrouter serves the configuration without such a shadow. No client depends on one.
			mistake := p.errors[errorsBefore]
			mistake.Message += "; the shadow is left out"
			p.warn(mistake)
			p.errors = p.errors[:errorsBefore]
			continue
		}

		shadow.Target = p.parseChild(element, "target")
		shadows = append(shadows, shadow)
		handle.McrouterOnly = append(handle.McrouterOnly, element.unknownFields()...)
	}
	return shadows
}

// parseShadowSettings reads all of a shadow but its target.
func (p *parser) parseShadowSettings(object *node) Shadow {
	if !p.expectKind(object, kindObject) {
		return Shadow{}
	}
	// Other mistakes in a target can be in a route that is used elsewhere too, so those stay errors.
	target := p.requiredField(object, "target")
	if target != nil && target.kind == kindString && !p.startsWithKnownName(target.text) {
		p.errorf(target, "%.128q is not a route type or a named handle", target.text)
	}

	shadow := Shadow{RequestShare: p.numberOr(object, "requests_fraction", 1, 1)}
	firstChild, endChild := p.parseRange(object, "index_range", math.MaxInt32)
	shadow.FirstChild, shadow.EndChild = int(firstChild), int(endChild)
	shadow.FirstKeyShare, shadow.LastKeyShare = p.parseRange(object, "key_fraction_range", 1)
	if keys := object.member("keys_to_shadow"); keys != nil {
		shadow.Keys = p.shortStrings(keys)
	}

	// These name runtime variables, which routers are never given.
	p.optionalString(object, "index_range_rv")
	p.optionalString(object, "key_fraction_range_rv")

	hasRange := object.has("index_range") || object.has("key_fraction_range")
	takesNothing := shadow.EndChild == shadow.FirstChild || shadow.LastKeyShare == shadow.FirstKeyShare
	switch {
	case len(shadow.Keys) > 0 && hasRange:
		p.errorf(object, `"keys_to_shadow" cannot be given beside "index_range" or "key_fraction_range"`)
	case len(shadow.Keys) == 0 && takesNothing:
		p.warnf(object, `takes no request; a shadow needs both "index_range" and "key_fraction_range", or keys`)
	}
	return shadow
}

// parseRange reads a list of two numbers. It returns two zeros if the field is missing.
func (p *parser) parseRange(object *node, key string, limit float64) (start, end float64) {
	list := p.optionalField(object, key, kindList)
	if list == nil {
		return 0, 0
	}
	if len(list.items) != 2 {
		p.errorf(list, "must have two numbers, not %d", len(list.items))
		return 0, 0
	}

	start = p.number(list.items[0], limit)
	end = p.number(list.items[1], limit)
	if start > end {
		p.errorf(list, "starts after its end")
	}
	return start, end
}
