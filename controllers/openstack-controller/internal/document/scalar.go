package document

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var (
	quantityType    = reflect.TypeFor[resource.Quantity]()
	intOrStringType = reflect.TypeFor[intstr.IntOrString]()

	// scalarStructs are the structs that are written as a single value.
	scalarStructs = []reflect.Type{quantityType, intOrStringType, reflect.TypeFor[metav1.Time]()}
)

// decodeScalar decodes a single value.
func (d decoder) decodeScalar(node *yaml.Node, target reflect.Type, path string) any {
	value, err := d.parseScalar(node, target)
	if err != nil {
		d.found.addFault(node, path, err.Error())
		return nil
	}
	return value
}

func (d decoder) parseScalar(node *yaml.Node, target reflect.Type) (any, error) {
	switch {
	case node.Kind != yaml.ScalarNode:
		return nil, errors.New("must be a single value")
	case target.Kind() == reflect.Bool:
		return d.parseBool(node)
	case reflect.Zero(target).CanInt():
		return d.parseInt(node, target)
	case target == quantityType:
		return d.parseQuantity(node)
	case target == intOrStringType:
		return d.parseIntOrString(node)
	default:
		return d.parseString(node)
	}
}

func (d decoder) parseBool(node *yaml.Node) (bool, error) {
	value, isBool := yaml11Bool(node.Value)
	accepted := isBool && (isPlain(node) || d.lenient)
	if !accepted {
		return false, errors.New("must be true or false")
	}
	return value, nil
}

func (d decoder) parseInt(node *yaml.Node, target reflect.Type) (int64, error) {
	number, isInt := d.asInt(node)
	if !isInt || target.OverflowInt(number) {
		return 0, fmt.Errorf("must be a whole number of at most %d bits", target.Bits())
	}
	return number, nil
}

func (d decoder) parseQuantity(node *yaml.Node) (string, error) {
	if !isQuantity(node.Value) {
		return "", errors.New("must be a quantity such as 10Gi or 500m")
	}

	// The API server accepts a whole number, but a fraction only in quotes.
	if _, isInt := d.asInt(node); isInt {
		return node.Value, nil
	}
	return d.parseString(node)
}

func (d decoder) parseIntOrString(node *yaml.Node) (any, error) {
	number, isInt := d.asInt(node)
	if !isInt || number < math.MinInt32 || number > math.MaxInt32 {
		return d.parseString(node)
	}

	// As a number, 0123 would lose its spelling.
	if d.lenient && node.Value != strconv.FormatInt(number, 10) {
		return node.Value, nil
	}
	return number, nil
}

// parseString returns the text as it was typed.
func (d decoder) parseString(node *yaml.Node) (string, error) {
	if d.lenient {
		return node.Value, nil
	}

	// kubectl would send these as a boolean or a number, which the API server refuses.
	_, isBool := yaml11Bool(node.Value)
	isNumber := node.ShortTag() == intTag || node.ShortTag() == floatTag
	if isNumber || (isBool && isPlain(node)) {
		return "", errors.New("must be text; put it in quotes")
	}
	return node.Value, nil
}

// asInt returns the value of a whole number. When lenient, the number may be in quotes.
func (d decoder) asInt(node *yaml.Node) (int64, bool) {
	var number int64
	if node.ShortTag() == intTag && node.Decode(&number) == nil {
		return number, true
	}
	if !d.lenient {
		return 0, false
	}

	number, err := strconv.ParseInt(node.Value, 10, 64)
	return number, err == nil
}

// isPlain reports whether a scalar has no quotes, block style or tag.
func isPlain(node *yaml.Node) bool {
	return node.Style == 0
}

// yaml11Bool parses the booleans of YAML 1.1, which is what both kubectl and the predecessor read.
func yaml11Bool(text string) (value, isBool bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	default:
		return false, false
	}
}

// isQuantity refuses long texts and exponents before parsing, because a quantity such as
// 1e999999999 takes minutes to compute.
func isQuantity(text string) bool {
	const (
		maxLength         = 32
		maxExponentLength = 3
	)

	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if len(text) > maxLength || len(exponent) > maxExponentLength {
		return false
	}

	_, err := resource.ParseQuantity(text)
	return err == nil
}
