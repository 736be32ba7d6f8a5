package convert

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing/quick"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// field is one value in a document. A list counts as one value.
type field struct {
	keys  []string
	value any
}

func fieldsOf(document map[string]any, parents ...string) []field {
	var fields []field
	for _, key := range slices.Sorted(maps.Keys(document)) {
		keys := append(slices.Clone(parents), key)
		if inner, isObject := document[key].(map[string]any); isObject {
			fields = append(fields, fieldsOf(inner, keys...)...)
		} else {
			fields = append(fields, field{keys: keys, value: document[key]})
		}
	}
	return fields
}

// optionalFields returns the fields of everything.yaml, except those that make it a RedisFailover.
func optionalFields() []field {
	var document map[string]any
	Expect(yaml.Unmarshal([]byte(sample("everything.yaml")), &document)).To(Succeed())
	return slices.DeleteFunc(fieldsOf(document), func(f field) bool {
		return slices.Contains([]string{"apiVersion", "kind", "metadata.name"}, strings.Join(f.keys, "."))
	})
}

func runOnFields(fields []field) result {
	document := map[string]any{
		"apiVersion": failoverAPIVersion, "kind": failoverKind, "metadata": map[string]any{"name": "carts"},
	}
	for _, f := range fields {
		parent, last := document, len(f.keys)-1
		for _, key := range f.keys[:last] {
			if parent[key] == nil {
				parent[key] = map[string]any{}
			}
			parent = parent[key].(map[string]any)
		}
		parent[f.keys[last]] = f.value
	}

	text, err := json.Marshal(document)
	Expect(err).NotTo(HaveOccurred())
	converted := runOn(string(text))
	Expect(converted.status).To(Equal(exitOK), converted.stderr)
	return converted
}

// expectNoticed checks that a field either changes the cluster, or is named by itself or as part of its parent.
func expectNoticed(fields []field, index int) {
	with := runOnFields(fields)
	without := runOnFields(slices.Delete(slices.Clone(fields), index, index+1))

	keys := fields[index].keys
	noticed := with.stdout != without.stdout
	for depth := range keys {
		path := ": " + strings.Join(keys[:depth+1], ".")
		noticed = noticed || strings.Contains(with.stderr, path+": ") || strings.Contains(with.stderr, path+"[")
	}
	Expect(noticed).To(BeTrue(), "%v was dropped in silence", keys)
}

// unsetFields returns the names of the zero fields in this package's structs.
func unsetFields(value reflect.Value) []string {
	value = reflect.Indirect(value)
	if value.Kind() != reflect.Struct || value.Type().PkgPath() != reflect.TypeFor[failover]().PkgPath() {
		return nil
	}

	var names []string
	for i := range value.NumField() {
		if value.Field(i).IsZero() {
			names = append(names, value.Type().Field(i).Name)
		}
		names = append(names, unsetFields(value.Field(i))...)
	}
	return names
}

var _ = Describe("a field that is set", func() {
	It("is in the sample that these specs draw from", func() {
		var source failover
		Expect(yaml.Unmarshal([]byte(sample("everything.yaml")), &source)).To(Succeed())
		Expect(unsetFields(reflect.ValueOf(source.Spec))).To(BeEmpty())
	})

	It("is carried or named, alone and among all others", func() {
		fields := optionalFields()
		for i := range fields {
			expectNoticed(fields[i:i+1], 0)
			expectNoticed(fields, i)
		}
	})

	It("is carried or named among any others, even if no operator knows it", func() {
		all := optionalFields()
		property := func(seed int64) bool {
			random := rand.New(rand.NewSource(seed))
			fields := slices.DeleteFunc(slices.Clone(all), func(field) bool { return random.Intn(2) == 0 })
			expectNoticed(fields, random.Intn(len(fields)))

			// "1" is valid even where the keys are the user's choice, as in labels and resources.
			neighbor := all[random.Intn(len(all))].keys
			keys := append(slices.Clone(neighbor[:random.Intn(len(neighbor))]), "unheardOf")
			expectNoticed(append(fields, field{keys: keys, value: "1"}), len(fields))

			first := runOnFields(fields)
			return runOnFields(fields) == first
		}
		Expect(quick.Check(property, &quick.Config{Rand: rand.New(rand.NewSource(GinkgoRandomSeed()))})).To(Succeed())
	})

	It("is refused if there are more unknown ones than can be named", func() {
		var keys []string
		for i := range maxUnknownFields + 1 {
			keys = append(keys, fmt.Sprintf("key%d: 1", i))
		}
		Expect(withSpec("{" + strings.Join(keys[2:], ", ") + "}").stderr).To(ContainSubstring("spec.key100: "))
		Expect(withSpec("{" + strings.Join(keys, ", ") + "}").status).To(Equal(exitFailed))
	})
})
