package jsonm

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	kindTests = map[string]Kind{
		"isArray":  List,
		"isBool":   Bool,
		"isDouble": Double,
		"isInt":    Int,
		"isObject": Object,
		"isString": String,
	}

	// The shifts treat their first argument as unsigned, as mcrouter's do.
	arithmetic = map[string]func(a, b int64) int64{
		"add":               func(a, b int64) int64 { return a + b },
		"sub":               func(a, b int64) int64 { return a - b },
		"mul":               func(a, b int64) int64 { return a * b },
		"div":               func(a, b int64) int64 { return a / b },
		"mod":               func(a, b int64) int64 { return a % b },
		"bitwiseAnd":        func(a, b int64) int64 { return a & b },
		"bitwiseOr":         func(a, b int64) int64 { return a | b },
		"bitwiseXor":        func(a, b int64) int64 { return a ^ b },
		"bitwiseLeftShift":  func(a, b int64) int64 { return int64(uint64(a) << uint64(b)) },
		"bitwiseRightShift": func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) },
	}

	trueWords  = []string{"1", "t", "true", "y", "yes", "on"}
	falseWords = []string{"0", "f", "false", "n", "no", "off"}
)

func isOfKind(kind Kind) func(*call) (*Value, error) {
	return func(c *call) (*Value, error) {
		return c.newBool(c.arguments[0].Kind == kind), nil
	}
}

func calculate(operation func(a, b int64) int64) func(*call) (*Value, error) {
	return func(c *call) (*Value, error) {
		a, b := c.arguments[0].Int, c.arguments[1].Int
		divides := c.macro.name == "div" || c.macro.name == "mod"
		if divides && b == 0 {
			return nil, c.errorf("macro %s cannot divide by 0", c.macro.name)
		}
		return c.newInt(operation(a, b)), nil
	}
}

func invertBits(c *call) (*Value, error) {
	return c.newInt(^c.arguments[0].Int), nil
}

// asText returns a string, a number or a truth value as mcrouter writes it.
func asText(value *Value) string {
	switch {
	case value.Kind == String:
		return value.Text
	case value.Kind == Int:
		return strconv.FormatInt(value.Int, 10)
	case value.Kind == Double:
		return strconv.FormatFloat(value.Double, 'f', -1, 64)
	case value.Bool:
		return "1"
	default:
		return "0"
	}
}

func toString(c *call) (*Value, error) {
	return c.newString(asText(c.arguments[0])), nil
}

func toInt(c *call) (*Value, error) {
	text := strings.TrimSpace(asText(c.arguments[0]))
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, c.errorf("%.64q is not a whole number", text)
	}
	return c.newInt(number), nil
}

func toDouble(c *call) (*Value, error) {
	text := strings.TrimSpace(asText(c.arguments[0]))
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, c.errorf("%.64q is not a number", text)
	}
	return &Value{Position: c.Position, Kind: Double, Double: number}, nil
}

func toBool(c *call) (*Value, error) {
	value := c.arguments[0]
	word := strings.ToLower(strings.TrimSpace(asText(value)))
	switch {
	case value.isNumber():
		return c.newBool(value.float() != 0), nil
	case slices.Contains(trueWords, word):
		return c.newBool(true), nil
	case slices.Contains(falseWords, word):
		return c.newBool(false), nil
	default:
		return nil, c.errorf("%.64q is neither true nor false", word)
	}
}
