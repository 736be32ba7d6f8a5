package route

import (
	"errors"
	"fmt"
	"strings"
)

// Type is a kind of route handle, by its name in mcrouter.
type Type string

// The handles that take no other handle.
const (
	// PoolList stands for one handle for each server of a pool.
	PoolList Type = "Pool"
	// PoolRoute is one handle that hashes over a pool.
	PoolRoute  Type = "PoolRoute"
	ErrorRoute Type = "ErrorRoute"
	NullRoute  Type = "NullRoute"
)

// argument is what follows a type in the shorthand.
type argument int

const (
	takesNothing argument = iota
	takesPool
	takesText
	takesChildren
	// takesFields marks a type that only the object form can describe.
	takesFields
)

var grammar = map[Type]argument{
	NullRoute:  takesNothing,
	PoolList:   takesPool,
	PoolRoute:  takesPool,
	ErrorRoute: takesText,

	"AllAsyncRoute":     takesChildren,
	"AllFastestRoute":   takesChildren,
	"AllInitialRoute":   takesChildren,
	"AllMajorityRoute":  takesChildren,
	"AllSyncRoute":      takesChildren,
	"FailoverRoute":     takesChildren,
	"HashRoute":         takesChildren,
	"LatestRoute":       takesChildren,
	"MissFailoverRoute": takesChildren,
	"RandomRoute":       takesChildren,

	"FailoverWithExptimeRoute": takesFields,
	"L1L2CacheRoute":           takesFields,
	"MigrateRoute":             takesFields,
	"ModifyExptimeRoute":       takesFields,
	"OperationSelectorRoute":   takesFields,
	"PrefixSelectorRoute":      takesFields,
	"WarmUpRoute":              takesFields,
}

// Handle is a node of a route.
type Handle struct {
	Type Type
	// Pool is the pool of a PoolList or PoolRoute.
	Pool string
	// Message is the text of an ErrorRoute.
	Message string
	// Children is what any other handle routes to: one handle, or a PoolList.
	Children *Handle
}

// ParseShorthand reads a route such as "AllSyncRoute|Pool|a". The text is cut at
// its first bar into a type and an argument, which may be a route in turn.
func ParseShorthand(text string) (*Handle, error) {
	name, rest, hasArgument := strings.Cut(text, "|")
	handle := &Handle{Type: Type(name)}
	takes, known := grammar[handle.Type]
	switch {
	case name == "":
		return nil, errors.New(`a route type is missing, as in "PoolRoute|default"`)
	case !known:
		return nil, fmt.Errorf("%q is not a route type%s", name, suggestion(name))
	case takes == takesFields:
		return nil, fmt.Errorf("%s needs named fields, which the shorthand cannot give", name)
	case takes == takesNothing && hasArgument:
		return nil, fmt.Errorf("%s takes no argument", name)
	case takes == takesPool && rest == "":
		return nil, fmt.Errorf(`%s needs a pool, as in "%[1]s|default"`, name)
	case takes == takesChildren && rest == "":
		return nil, fmt.Errorf(`%s needs children, as in "%[1]s|Pool|default"`, name)
	case takes == takesPool:
		handle.Pool = rest
	case takes == takesText:
		handle.Message = rest
	case takes == takesChildren:
		var err error
		if handle.Children, err = ParseShorthand(rest); err != nil {
			return nil, err
		}
	}
	return handle, nil
}

// suggestion catches the usual slips: the wrong case, spaces, or a missing "Route".
func suggestion(name string) string {
	name = strings.TrimSpace(name)
	for _, candidate := range []string{name, name + "Route"} {
		for known := range grammar {
			if strings.EqualFold(candidate, string(known)) {
				return fmt.Sprintf("; did you mean %q?", known)
			}
		}
	}
	return ""
}

// String returns the handle in shorthand.
func (h *Handle) String() string {
	argument := h.Pool + h.Message
	if h.Children != nil {
		argument = h.Children.String()
	}
	if argument == "" {
		return string(h.Type)
	}
	return string(h.Type) + "|" + argument
}

// leaf returns the handle that requests end at.
func (h *Handle) leaf() *Handle {
	for h.Children != nil {
		h = h.Children
	}
	return h
}
