package document

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// decoder turns YAML into the JSON values that a Go type takes. It exists because no
// library keeps the line of each key, and the user's spelling of a value.
type decoder struct {
	// lenient reads as the predecessor did. Otherwise it reads as the API server does.
	lenient          bool
	lines            map[string]int
	faults, warnings []string
}

func newDecoder(lenient bool) *decoder { return &decoder{lenient: lenient, lines: map[string]int{}} }

func locate(line int, path, message string) string {
	if path != "" {
		message = path + ": " + message
	}
	if line == 0 {
		return message
	}
	return fmt.Sprintf("line %d: %s", line, message)
}

func (d *decoder) fail(node *yaml.Node, path, message string) {
	d.faults = append(d.faults, locate(node.Line, path, message))
}

// report gives each fault the line of its key, or of the nearest one around it.
func (d *decoder) report(at string, faults []service.Fault) {
	for _, fault := range faults {
		path := join(at, fault.Path)
		near := path
		for near != "" && d.lines[near] == 0 {
			near = near[:max(0, strings.LastIndexAny(near, ".["))]
		}
		d.faults = append(d.faults, locate(d.lines[near], path, fault.Message))
	}
}

func (d *decoder) err() error {
	if len(d.faults) > maxFaults {
		return fmt.Errorf("%s\nand %d more", strings.Join(d.faults[:maxFaults], "\n"), len(d.faults)-maxFaults)
	}
	if len(d.faults) > 0 {
		return errors.New(strings.Join(d.faults, "\n"))
	}
	return nil
}

func (d *decoder) unknown(key *yaml.Node, path string, valid []string) {
	typed := key.Value[:min(len(key.Value), 64)]
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name))
	}
	nearest := slices.MinFunc(valid, func(a, b string) int { return cmp.Or(distance(a)-distance(b), strings.Compare(a, b)) })
	d.fail(key, path, fmt.Sprintf("unknown key %q; the nearest valid key is %q", typed, nearest))
}

// value returns nil for what is to be left out.
func (d *decoder) value(node *yaml.Node, target reflect.Type, path string) any {
	if target.Kind() == reflect.Pointer {
		target = target.Elem()
	}
	switch node = resolve(node); {
	case isNull(node), target == reflect.TypeFor[v1alpha1.OpenStackStatus](), target == reflect.TypeFor[[]metav1.ManagedFieldsEntry]():
		return nil
	case slices.Contains(textual, target):
	case target.Kind() == reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			d.fail(node, path, "must be a list")
			return nil
		}
		items := []any{}
		for i, item := range node.Content {
			at := fmt.Sprintf("%s[%d]", path, i)
			if d.lines[at] = item.Line; isNull(item) {
				d.fail(item, at, "is empty")
			}
			items = append(items, d.value(item, target.Elem(), at))
		}
		return items
	case target.Kind() == reflect.Struct || target.Kind() == reflect.Map:
		if d.lenient && node.Kind == yaml.SequenceNode && strings.HasSuffix(target.Name(), "Ingress") {
			return d.ingressList(node, target, path)
		}
		if node.Kind != yaml.MappingNode {
			d.fail(node, path, "must be a section of keys, or {}")
			return nil
		}
		return d.section(node, target, path)
	}
	value, err := d.scalar(node, target)
	if err != nil {
		d.fail(node, path, err.Error())
	}
	return value
}

func (d *decoder) section(node *yaml.Node, target reflect.Type, path string) map[string]any {
	values, fields := map[string]any{}, fieldsOf(target)
	for _, entry := range d.entries(node, path) {
		name, at := entry.key.Value, join(path, entry.key.Value)
		field, known := fields[name]
		if target.Kind() == reflect.Map {
			field, known = target.Elem(), true
		}
		d.lines[at] = entry.key.Line
		switch {
		case !known && d.lenient && ignored(path, name) != "":
			d.warnings = append(d.warnings, locate(entry.key.Line, at, ignored(path, name)))
		case !known:
			d.unknown(entry.key, path, slices.Collect(maps.Keys(fields)))
		case !isNull(entry.value):
			if value := d.value(entry.value, field, at); value != nil {
				values[name] = value
			}
		case target.Kind() == reflect.Map && field.Kind() != reflect.Map && d.lenient:
			values[name] = ""
		case target != reflect.TypeFor[v1alpha1.OpenStackSpec]() || field.Kind() != reflect.Pointer:
		case d.lenient:
			// The key alone switches a service on.
			values[name] = map[string]any{}
		default:
			d.fail(entry.key, at, "is null, which Kubernetes drops; write {}")
		}
	}
	return values
}

// ignored says why a key that files for the predecessor may have does nothing, if it is one.
func ignored(section, key string) string {
	switch {
	case section == "" || strings.ContainsAny(section, ".[") || slices.Contains([]string{"admin", "backup", "backupPods", "cache", "database", "messaging", "monitoring", "nodes", "restore", "trial"}, section):
	case key == "configDir" || section == "glance" && key == "dataDir":
		return "is retired and has no effect; remove it"
	case slices.Contains([]string{"endpoint", "hostAliases", "ingress", "mysql", "sentryDSN"}, key):
		return "has no meaning for this service; remove it"
	}
	return ""
}

// ingressList turns a list of ingresses into the first, with the other hosts added.
func (d *decoder) ingressList(list *yaml.Node, target reflect.Type, path string) any {
	if len(list.Content) == 0 {
		return nil
	}
	first, _ := d.value(list.Content[0], target, path).(map[string]any)
	if first == nil {
		d.fail(list, path, "the first entry needs a host")
		return nil
	}
	for i, item := range list.Content[1:] {
		at := fmt.Sprintf("%s[%d]", path, i+1)
		further, _ := d.value(item, target, at).(map[string]any)
		host, plain := further["host"].(string)
		if !plain || len(further) != 1 {
			d.fail(item, at, "a further entry takes one host name and nothing else; the settings of the first apply to all")
		}
		hosts, _ := first["additionalHosts"].([]any)
		first["additionalHosts"] = append(hosts, host)
	}
	return first
}

// textual are the structs that are written as one value.
var textual = []reflect.Type{reflect.TypeFor[resource.Quantity](), reflect.TypeFor[intstr.IntOrString](), reflect.TypeFor[metav1.Time]()}

// booleans are those of YAML 1.1, which both kubectl and the predecessor read.
var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func (d *decoder) scalar(node *yaml.Node, target reflect.Type) (any, error) {
	if node.Kind != yaml.ScalarNode {
		return nil, errors.New("must be a single value")
	}
	bare := node.Style == 0
	truth, boolean := booleans[strings.ToLower(node.Value)]
	var number int64
	whole := node.ShortTag() == "!!int" && node.Decode(&number) == nil
	if parsed, err := strconv.ParseInt(node.Value, 10, 64); err == nil && !whole && d.lenient {
		number, whole = parsed, true
	}

	switch {
	case target.Kind() == reflect.Bool:
		if !boolean || !bare && !d.lenient {
			return nil, errors.New("must be true or false")
		}
		return truth, nil
	case reflect.Zero(target).CanInt():
		if !whole || target.OverflowInt(number) {
			return nil, fmt.Errorf("must be a whole number of at most %d bits", target.Bits())
		}
		return number, nil
	case target == reflect.TypeFor[resource.Quantity]():
		if !isQuantity(node.Value) {
			return nil, errors.New("must be a quantity such as 10Gi or 500m")
		}
		if whole || d.lenient {
			return node.Value, nil
		}
	case target == reflect.TypeFor[intstr.IntOrString]() && whole && int64(int32(number)) == number && (!d.lenient || node.Value == fmt.Sprint(number)):
		return number, nil
	}
	// Text stays as it was typed, so 0123 and 1.10 keep their zeros.
	if !d.lenient && (bare && boolean || slices.Contains([]string{"!!int", "!!float"}, node.ShortTag())) {
		return nil, errors.New("must be text; put it in quotes")
	}
	return node.Value, nil
}

// isQuantity also refuses the likes of 1e999999999, which take minutes to work out.
func isQuantity(text string) bool {
	if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(text) > 32 || len(exponent) > 3 {
		return false
	}
	_, err := resource.ParseQuantity(text)
	return err == nil
}

// fieldsOf returns the fields of a struct by their JSON names.
func fieldsOf(target reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if target.Kind() != reflect.Struct {
		return fields
	}
	for field := range target.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Type
		} else if field.Anonymous {
			maps.Copy(fields, fieldsOf(field.Type))
		}
	}
	return fields
}
