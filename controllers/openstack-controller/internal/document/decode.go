package document

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// skippedTypes are in the output of kubectl get, but are not the user's to write.
var skippedTypes = []reflect.Type{
	reflect.TypeFor[v1alpha1.OpenStackStatus](),
	reflect.TypeFor[[]metav1.ManagedFieldsEntry](),
}

// decoder turns YAML into JSON values (maps, slices, strings, int64 and bool), guided by the Go type
// that they are meant for.
//
// No library does this, because it has to keep two things that they drop: the line of each key, and
// the user's spelling of a value, such as the zero of 1.10.
type decoder struct {
	// lenient reads as the predecessor did. Otherwise the decoder reads as the API server does.
	lenient bool
	found   *findings
}

// decode returns the JSON value of the node at path, or nil if it is to be left out. A mistake is
// recorded in d.found, and decoding goes on so that all mistakes are reported at once.
func (d decoder) decode(node *yaml.Node, target reflect.Type, path string) any {
	node = resolveAlias(node)
	if target.Kind() == reflect.Pointer {
		target = target.Elem()
	}

	switch {
	case isNull(node) || slices.Contains(skippedTypes, target):
		return nil
	case slices.Contains(scalarStructs, target):
		return d.decodeScalar(node, target, path)
	case target.Kind() == reflect.Slice:
		return d.decodeList(node, target, path)
	case target.Kind() == reflect.Struct || target.Kind() == reflect.Map:
		return d.decodeSection(node, target, path)
	default:
		return d.decodeScalar(node, target, path)
	}
}

func (d decoder) decodeList(node *yaml.Node, target reflect.Type, path string) any {
	if node.Kind != yaml.SequenceNode {
		d.found.addFault(node, path, "must be a list")
		return nil
	}

	items := []any{}
	for i, item := range node.Content {
		itemPath := indexPath(path, i)
		d.found.recordLine(itemPath, item)

		if isNull(item) {
			d.found.addFault(item, itemPath, "is empty")
		}
		items = append(items, d.decode(item, target.Elem(), itemPath))
	}
	return items
}

// decodeSection decodes a struct or a map.
func (d decoder) decodeSection(node *yaml.Node, target reflect.Type, path string) any {
	if d.lenient && node.Kind == yaml.SequenceNode && isIngressType(target) {
		return d.decodeIngressList(node, target, path)
	}
	if node.Kind != yaml.MappingNode {
		d.found.addFault(node, path, "must be a section of keys, or {}")
		return nil
	}

	section := map[string]any{}
	for _, entry := range mappingEntries(node, path, d.found) {
		value := d.decodeEntry(entry, target, path)
		if value != nil {
			section[entry.key.Value] = value
		}
	}
	return section
}

// decodeEntry returns the value of one key of the section at sectionPath, or nil to leave the key out.
func (d decoder) decodeEntry(entry mappingEntry, section reflect.Type, sectionPath string) any {
	key := entry.key.Value
	path := joinPath(sectionPath, key)
	d.found.recordLine(path, entry.key)

	target, known := typeOfKey(section, key)
	if !known {
		d.reportUnknownKey(entry.key, section, sectionPath)
		return nil
	}
	if !isNull(entry.value) {
		return d.decode(entry.value, target, path)
	}

	// The key has no value. Kubernetes drops such a key, but to the predecessor it could mean something.
	isMapOfScalars := section.Kind() == reflect.Map && target.Kind() != reflect.Map
	isOptionalSection := section == reflect.TypeFor[v1alpha1.OpenStackSpec]() && target.Kind() == reflect.Pointer
	switch {
	case isMapOfScalars && d.lenient:
		return ""
	case isOptionalSection && d.lenient:
		// The key alone turns a service on.
		return map[string]any{}
	case isOptionalSection:
		d.found.addFault(entry.key, path, "is null, which Kubernetes drops; write {}")
		return nil
	default:
		return nil
	}
}

func (d decoder) reportUnknownKey(key *yaml.Node, section reflect.Type, sectionPath string) {
	warning := ignoredKeyWarning(sectionPath, key.Value)
	if d.lenient && warning != "" {
		d.found.addWarning(locate(key.Line, joinPath(sectionPath, key.Value), warning))
		return
	}

	validKeys := slices.Collect(maps.Keys(jsonFields(section)))
	d.found.addUnknownKey(key, sectionPath, validKeys)
}

// typeOfKey returns the type of a key's value in a struct or map, and whether the key is valid there.
func typeOfKey(section reflect.Type, key string) (reflect.Type, bool) {
	if section.Kind() == reflect.Map {
		return section.Elem(), true
	}
	target, known := jsonFields(section)[key]
	return target, known
}

// jsonFields returns the types of a struct's fields by their JSON names, with those of embedded structs.
func jsonFields(structType reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range structType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" {
			fields[name] = field.Type
		} else if field.Anonymous && field.Type.Kind() == reflect.Struct {
			maps.Copy(fields, jsonFields(field.Type))
		}
	}
	return fields
}
