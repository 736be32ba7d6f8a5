package route

import "strconv"

// maxRecordedErrors is more than are shown, because the errors are first sorted and their duplicates removed.
const maxRecordedErrors = 10 * MaxErrors

// errorf records an error.
func (p *parser) errorf(at *node, format string, args ...any) {
	if len(p.errors) < maxRecordedErrors {
		p.errors = append(p.errors, at.location().Errorf(format, args...))
	}
}

// warnf records something that is valid, but is probably not what was meant.
func (p *parser) warnf(at *node, format string, args ...any) {
	p.warn(at.location().Errorf(format, args...))
}

func (p *parser) warn(warning Error) {
	if len(p.config.Warnings) < MaxErrors {
		p.config.Warnings = append(p.config.Warnings, warning)
	}
}

// expectKind reports whether n is of that kind, and records an error if it is not.
func (p *parser) expectKind(n *node, want kind) bool {
	if n.kind != want {
		p.errorf(n, "must be %s, not %s", want, n.kind)
		return false
	}
	return true
}

// requiredField returns a member of any kind. If it is missing, it records an error and returns nil.
func (p *parser) requiredField(object *node, key string) *node {
	member := object.member(key)
	if member == nil {
		p.errorf(object, "needs the field %q", key)
	}
	return member
}

// requiredString returns a member that has to be a string, or nil after an error.
func (p *parser) requiredString(object *node, key string) *node {
	member := p.requiredField(object, key)
	if member == nil || !p.expectKind(member, kindString) {
		return nil
	}
	return member
}

// optionalField returns a member, or nil if it is missing. A member of another kind is an error, and also gives nil.
func (p *parser) optionalField(object *node, key string, want kind) *node {
	member := object.member(key)
	if member == nil || !p.expectKind(member, want) {
		return nil
	}
	return member
}

// optionalString returns the text of a member, or "".
func (p *parser) optionalString(object *node, key string) string {
	member := p.optionalField(object, key, kindString)
	if member == nil {
		return ""
	}
	return member.text
}

func (p *parser) optionalBool(object *node, key string, fallback bool) bool {
	member := p.optionalField(object, key, kindBool)
	if member == nil {
		return fallback
	}
	return member.text == "true"
}

// optionalInt returns a 32-bit member that is at least minimum, or nil.
func (p *parser) optionalInt(object *node, key string, minimum int) *int {
	member := p.optionalField(object, key, kindNumber)
	if member == nil {
		return nil
	}

	value, err := strconv.ParseInt(member.text, 10, 32)
	if err != nil || int(value) < minimum {
		p.errorf(member, "must be a whole number from %d to 2147483647, not %.32s", minimum, member.text)
		return nil
	}
	return new(int(value))
}

// requiredInt is optionalInt for a member that must not be missing.
func (p *parser) requiredInt(object *node, key string, minimum int) *int {
	if p.requiredField(object, key) == nil {
		return nil
	}
	return p.optionalInt(object, key, minimum)
}

// intOr is optionalInt with a value for a member that is missing.
func (p *parser) intOr(object *node, key string, minimum, fallback int) int {
	if value := p.optionalInt(object, key, minimum); value != nil {
		return *value
	}
	return fallback
}

// number returns the value of a node that has to be a number from 0 to limit, or 0 after an error.
func (p *parser) number(n *node, limit float64) float64 {
	if !p.expectKind(n, kindNumber) {
		return 0
	}
	value, err := strconv.ParseFloat(n.text, 64)
	if err != nil || value < 0 || value > limit {
		p.errorf(n, "must be from 0 to %.0f, not %.32s", limit, n.text)
		return 0
	}
	return value
}

// numberOr is number for a member, with a value for one that is missing.
func (p *parser) numberOr(object *node, key string, limit, fallback float64) float64 {
	member := object.member(key)
	if member == nil {
		return fallback
	}
	return p.number(member, limit)
}

// shortStrings returns the elements of a list that holds keys or tags.
func (p *parser) shortStrings(list *node) []string {
	if !p.expectKind(list, kindList) {
		return nil
	}

	var texts []string
	for _, element := range list.items {
		if p.expectKind(element, kindString) && len(element.text) > MaxKeyBytes {
			p.errorf(element, "is longer than %d bytes", MaxKeyBytes)
		}
		texts = append(texts, element.text)
	}
	return texts
}
