package jsonm

import "net/netip"

// choose is @if.
func choose(c *call) (*Value, error) {
	condition, err := c.expandArgument(0)
	if err != nil {
		return nil, err
	}
	if condition.Bool {
		return c.expandArgument(1)
	}
	return c.expandArgument(2)
}

// stopAt returns a macro that expands its second argument only if the first is not decisive.
func stopAt(decisive bool) func(*call) (*Value, error) {
	return func(c *call) (*Value, error) {
		first, err := c.expandArgument(0)
		if err != nil || first.Bool == decisive {
			return first, err
		}
		return c.expandArgument(1)
	}
}

func negate(c *call) (*Value, error) {
	return c.newBool(!c.arguments[0].Bool), nil
}

// spendOnComparing counts the work of comparing values that come to that size.
func (c *call) spendOnComparing(size int) error {
	// Comparing objects makes several values for each member.
	return c.spend(size * bytesPerStep / bytesPerValue)
}

func equals(c *call) (*Value, error) {
	a, b := c.arguments[0], c.arguments[1]
	if err := c.spendOnComparing(a.nestedBytes + b.nestedBytes); err != nil {
		return nil, err
	}
	return c.newBool(compare(a, b) == 0), nil
}

func less(c *call) (*Value, error) {
	a, b := c.arguments[0], c.arguments[1]
	if a.Kind == Object || b.Kind == Object {
		return nil, c.errorf("macro less cannot compare objects")
	}
	if err := c.spendOnComparing(a.nestedBytes + b.nestedBytes); err != nil {
		return nil, err
	}
	return c.newBool(compare(a, b) < 0), nil
}

func identity(c *call) (*Value, error) {
	return c.arguments[0], nil
}

func isDefined(c *call) (*Value, error) {
	name := c.arguments[0].Text
	return c.newBool(c.callers.find(name) != nil || c.expander.constants.find(name) != nil), nil
}

func fail(c *call) (*Value, error) {
	message := c.arguments[0]
	if message.Kind != String {
		return nil, c.errorf("macro fail was called with %s", message.Kind)
	}
	return nil, c.errorf("macro fail says %.500q", message.Text)
}

// isLocalIP is true only for loopback. All routers share one configuration, and that is the address that all have.
func isLocalIP(c *call) (*Value, error) {
	address, err := netip.ParseAddr(c.arguments[0].Text)
	return c.newBool(err == nil && address.IsLoopback()), nil
}
