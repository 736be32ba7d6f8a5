package apply_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/apply"
)

// path leads into a JSON document by keys and indexes.
type path []any

// paths lists every place in value that holds something.
func paths(value any, at path) []path {
	var found []path
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, paths(value[key], append(slices.Clone(at), key))...)
		}
	case []any:
		for i, item := range value {
			found = append(found, paths(item, append(slices.Clone(at), i))...)
		}
	case nil:
		return nil
	default:
		return []path{at}
	}
	if found != nil && len(at) > 1 {
		found = append(found, at)
	}
	return found
}

// rewrite replaces the value at a path with what change returns, or removes it for nil.
func rewrite(value any, at path, change func(any) any) any {
	if len(at) == 0 {
		return change(value)
	}
	switch step := at[0].(type) {
	case string:
		object := value.(map[string]any)
		if object[step] = rewrite(object[step], at[1:], change); object[step] == nil {
			delete(object, step)
		}
	case int:
		list := value.([]any)
		if list[step] = rewrite(list[step], at[1:], change); list[step] == nil {
			return slices.Delete(list, step, step+1)
		}
	}
	return value
}

func remove(any) any { return nil }

func alter(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	case string:
		// Four characters keep base64 valid.
		return "xxxx" + value
	}
	return nil
}

// extend adds to an object or list something that the fixtures do not set.
func extend(value any) any {
	switch value := value.(type) {
	case map[string]any:
		value["theirs"] = "xxxx"
	case []any:
		item := runtime.DeepCopyJSONValue(value[0])
		fields, isObject := item.(map[string]any)
		if !isObject {
			return append(value, alter(item))
		}
		for _, key := range []string{"name", "mountPath", "containerPort", "port", "key", "topologyKey"} {
			if number, isNumber := fields[key].(int64); isNumber {
				fields[key] = number + 100
			} else if fields[key] != nil {
				fields[key] = alter(fields[key])
			}
		}
		return append(value, item)
	}
	return value
}

// atomicFields names what the fixtures' schemas treat as one value. It is written from
// the API reference, so that the test does not take managedFields' word for it.
var atomicFields = []string{
	"args", "drop", "fieldRef", "nodeSelector", "podMetricsEndpoints", "rules",
	"selector", "servers", "tls", "tolerations", "labelSelector", "volumeClaimTemplates",
}

func (p path) inAtomic() bool {
	return slices.ContainsFunc(
		p, func(step any) bool { key, _ := step.(string); return slices.Contains(atomicFields, key) },
	)
}

// section is the start of a path, which a reason about it must name.
func (p path) section() string { return p[0].(string) }

func asUnstructured(object client.Object) *unstructured.Unstructured {
	GinkgoHelper()
	kind, err := cluster.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(clone(object))
	Expect(err).NotTo(HaveOccurred())
	converted := &unstructured.Unstructured{Object: body}
	converted.SetGroupVersionKind(kind)
	return converted
}

func content(object *unstructured.Unstructured) map[string]any {
	return map[string]any{"labels": object.GetLabels(), "spec": object.Object["spec"], "data": object.Object["data"]}
}

var _ = Describe("ShouldUpdate, over random edits", func() {
	const trials = 40

	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		Context("of a "+kind, func() {
			var (
				random        *rand.Rand
				desired, live *unstructured.Unstructured
				ours          []path
			)
			BeforeEach(func() {
				random = rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
				desired = asUnstructured(kinds[kind]())
				live = settled(clone(desired))
				ours = slices.DeleteFunc(paths(desired.Object, nil), func(p path) bool {
					text := fmt.Sprint(p)
					return slices.Contains([]string{"[apiVersion]", "[kind]", "[metadata name]", "[metadata namespace]"}, text) ||
						strings.Contains(text, "status")
				})
				random.Shuffle(len(ours), func(i, j int) { ours[i], ours[j] = ours[j], ours[i] })
			})

			// eachEdit makes dry-run edits at our paths, and checks those that the
			// server accepts and that change something.
			eachEdit := func(change func(any) any, check func(path, *unstructured.Unstructured)) {
				GinkgoHelper()
				checked := 0
				for _, at := range ours {
					edited := clone(live)
					rewrite(edited.Object, at, change)
					if reflect.DeepEqual(edited, live) {
						continue
					}
					err := cluster.Update(ctx, edited, client.DryRunAll, client.FieldOwner("kubectl-edit"))
					if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
						continue
					}
					Expect(err).NotTo(HaveOccurred())
					if reflect.DeepEqual(content(edited), content(live)) {
						continue
					}
					check(at, edited)
					checked++
					if checked == trials {
						return
					}
				}
				Expect(checked).To(BeNumerically(">", 0), "no edit took effect")
			}
			expectDrift := func(at path, edited *unstructured.Unstructured) {
				GinkgoHelper()
				update, reason := apply.ShouldUpdate(edited, desired)
				Expect(update).To(BeTrue(), "after an edit at %v", at)
				Expect(reason.Cause).To(Equal(apply.Drifted), "after an edit at %v", at)
				Expect(reason.Detail).To(HavePrefix(at.section()), "after an edit at %v", at)
			}

			It("says yes when a field of ours is changed", func() { eachEdit(alter, expectDrift) })

			It("says yes when a field of ours is removed", func() { eachEdit(remove, expectDrift) })

			It("says yes to an addition inside an atomic value, and no to any other", func() {
				eachEdit(extend, func(at path, edited *unstructured.Unstructured) {
					if at.inAtomic() {
						expectDrift(at, edited)
						return
					}
					update, reason := apply.ShouldUpdate(edited, desired)
					Expect(update).To(BeFalse(), "after an addition at %v: %s", at, reason)
				})
			})

			It("says yes when we stop wanting a field", func() {
				for _, at := range ours {
					less := clone(desired)
					rewrite(less.Object, at, remove)
					update, reason := apply.ShouldUpdate(live, less)
					Expect(update).To(BeTrue(), "without %v", at)
					Expect(reason.Cause).To(Equal(apply.Changed), "without %v", at)
					if _, isField := at[len(at)-1].(string); isField && !at.inAtomic() {
						Expect(reason.Detail).To(And(HavePrefix(at.section()), HaveSuffix("is no longer wanted")), "without %v", at)
					}
				}
			})
		})
	}
})
