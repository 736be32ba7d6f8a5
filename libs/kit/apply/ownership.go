package apply

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

// This file walks the object that we want side by side with our entry in managedFields. That entry
// has the shape of the object, but no values:
//
//	{"f:spec": {"f:replicas": {}, "f:ports": {"k:{\"port\":80}": {"f:name": {}}}}}
//
// An empty object there means that the whole value is ours. The functions return paths such as
// ".spec.ports[http].name". They visit keys in sorted order, so that one difference always gives
// the same path.

// The prefixes of the keys in managedFields.
const (
	// fieldPrefix is followed by the name of a field.
	fieldPrefix = "f:"
	// keyPrefix is followed by the key fields of a list item, in JSON.
	keyPrefix = "k:"
	// valuePrefix is followed by an item of a set, in JSON.
	valuePrefix = "v:"
)

// firstLost returns the first path in want that we do not own. If live is not nil, an object that we
// own as a whole must also have the wanted values there.
func firstLost(want any, owned tree, live any) (string, bool) {
	if len(owned) == 0 {
		_, isObject := want.(tree)
		differs := isObject && live != nil && !contains(live, want)
		return "", differs
	}

	switch want := want.(type) {
	case tree:
		return firstLostField(want, owned, live)
	case []any:
		return firstLostItem(want, owned, live)
	default:
		return "", false
	}
}

func firstLostField(want, owned tree, live any) (string, bool) {
	liveFields, _ := live.(tree)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		ownedBelow, isOwned := owned[fieldPrefix+name].(tree)
		if !isOwned {
			return "." + name, true
		}
		if path, found := firstLost(want[name], ownedBelow, liveFields[name]); found {
			return "." + name + path, true
		}
	}
	return "", false
}

func firstLostItem(want []any, owned tree, live any) (string, bool) {
	items := ownedItems(owned)
	liveList, _ := live.([]any)

	for i, wantItem := range want {
		ownedIndex := slices.IndexFunc(items, func(item ownedItem) bool { return item.matches(wantItem) })
		if ownedIndex < 0 {
			return itemPath(wantItem, i), true
		}
		item := items[ownedIndex]

		var liveItem any
		if liveIndex := slices.IndexFunc(liveList, item.matches); liveIndex >= 0 {
			liveItem = liveList[liveIndex]
		}
		if path, found := firstLost(wantItem, item.fields, liveItem); found {
			return itemPath(wantItem, i) + path, true
		}
	}
	return "", false
}

// firstUnwanted returns the first path that we own but that is not in want.
func firstUnwanted(owned tree, want any) (string, bool) {
	switch want := want.(type) {
	case tree:
		return firstUnwantedField(owned, want)
	case []any:
		return firstUnwantedItem(owned, want)
	default:
		return "", false
	}
}

func firstUnwantedField(owned, want tree) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(owned)) {
		name, isField := strings.CutPrefix(key, fieldPrefix)
		if !isField {
			continue
		}

		wantBelow, isWanted := want[name]
		if !isWanted {
			return "." + name, true
		}
		ownedBelow, _ := owned[key].(tree)
		if path, found := firstUnwanted(ownedBelow, wantBelow); found {
			return "." + name + path, true
		}
	}
	return "", false
}

func firstUnwantedItem(owned tree, want []any) (string, bool) {
	for i, item := range ownedItems(owned) {
		wantIndex := slices.IndexFunc(want, item.matches)
		if wantIndex < 0 {
			return itemPath(item.key, i), true
		}
		if path, found := firstUnwanted(item.fields, want[wantIndex]); found {
			return itemPath(want[wantIndex], wantIndex) + path, true
		}
	}
	return "", false
}

// ownedItem is an item of a list, as managedFields records it.
type ownedItem struct {
	// key identifies the item. It holds the item's key fields or, in a set, the item itself.
	key any
	// fields are the item's fields that we own.
	fields tree
}

func ownedItems(owned tree) []ownedItem {
	items := make([]ownedItem, 0, len(owned))
	for _, key := range slices.Sorted(maps.Keys(owned)) {
		encoded, isItem := strings.CutPrefix(key, keyPrefix)
		if !isItem {
			encoded, isItem = strings.CutPrefix(key, valuePrefix)
		}
		if !isItem {
			continue
		}

		var item ownedItem
		if err := json.Unmarshal([]byte(encoded), &item.key); err != nil {
			continue
		}
		item.fields, _ = owned[key].(tree)
		items = append(items, item)
	}
	return items
}

// matches reports whether candidate is this item. A key field that candidate does not set matches
// anything, because the server may have defaulted it, as it does the protocol of a port.
func (o ownedItem) matches(candidate any) bool {
	keyFields, hasKeyFields := o.key.(tree)
	object, isObject := candidate.(tree)
	if !hasKeyFields || !isObject {
		return contains(candidate, o.key)
	}

	for name, keyValue := range keyFields {
		value, isSet := object[name]
		if isSet && !contains(value, keyValue) {
			return false
		}
	}
	return true
}

// itemPath returns the part of a path that selects a list item: by its name if it has one, and
// otherwise by its index.
func itemPath(item any, index int) string {
	object, _ := item.(tree)
	if name, ok := object["name"].(string); ok {
		return "[" + name + "]"
	}
	return fmt.Sprintf("[%d]", index)
}
