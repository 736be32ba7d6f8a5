package monitoring

import (
	"maps"
	"os"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

func readYAML[T any](path string) T {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())

	var content T
	Expect(yaml.Unmarshal(text, &content)).To(Succeed())
	return content
}

// toLua converts a value of an unstructured object.
func toLua(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	case []any:
		table := state.NewTable()
		for _, item := range value {
			table.Append(toLua(state, item))
		}
		return table
	case map[string]any:
		table := state.NewTable()
		for key, item := range value {
			table.RawSetString(key, toLua(state, item))
		}
		return table
	default:
		return lua.LNil
	}
}

// runHealthCheck runs a script as Argo CD does: the object is the global obj, and there is no string library.
// It returns "status: message".
func runHealthCheck(script string, object map[string]any) string {
	GinkgoHelper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object))

	Expect(state.DoString(script)).To(Succeed())
	result := state.Get(-1)
	return state.GetField(result, "status").String() + ": " + state.GetField(result, "message").String()
}

// statusAt returns the status that reconciling a generation leaves, with one condition true.
func statusAt(generation int64, trueCondition, reason string) *common.Status {
	status := &common.Status{ObservedGeneration: generation}
	for _, name := range []string{common.Monitored, common.Ready, common.Reconciling, common.Stalled} {
		condition := metav1.Condition{
			Type:               name,
			Status:             metav1.ConditionFalse,
			Reason:             reason,
			Message:            "see " + name,
			ObservedGeneration: generation,
		}

		switch {
		case name == trueCondition:
			condition.Status = metav1.ConditionTrue
		case name == common.Ready && reason == "Suspended":
			condition.Status = metav1.ConditionUnknown
		}
		status.Conditions = append(status.Conditions, condition)
	}
	return status
}

var _ = Describe("The Argo CD health check", func() {
	const (
		notSeen     = "Progressing: Waiting for the controller to see this spec"
		notReported = "Progressing: Waiting for the controller to report"
	)
	var scripts map[string]string

	BeforeEach(func() { scripts = readYAML[corev1.ConfigMap](deploy + "common/argocd-health.yaml").Data })

	It("covers every CRD, and no other kind", func() {
		var keys []string
		for _, path := range glob("*/chart/generated/crds/*.yaml") {
			spec := readYAML[apiextensions.CustomResourceDefinition](path).Spec
			keys = append(keys, "resource.customizations.health."+spec.Group+"_"+spec.Names.Kind)
		}
		Expect(slices.Collect(maps.Keys(scripts))).To(ConsistOf(keys))
	})

	DescribeTable("judges generation 2",
		func(status *common.Status, want string) {
			cache := &v1alpha1.Memcached{ObjectMeta: metav1.ObjectMeta{Generation: 2}}
			if status != nil {
				*cache.CommonStatus() = *status
			}
			object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(cache)
			Expect(err).NotTo(HaveOccurred())
			if status == nil {
				delete(object, "status")
			}

			Expect(scripts).NotTo(BeEmpty())
			for key, script := range scripts {
				Expect(runHealthCheck(script, object)).To(Equal(want), key)
			}
		},
		Entry("with no status", nil, notSeen),
		Entry("when new", &common.Status{ObservedGeneration: -1}, notSeen),
		Entry("when Ready before an edit", statusAt(1, common.Ready, "Ready"), notSeen),
		Entry("when Stalled before an edit", statusAt(1, common.Stalled, "InvalidSpec"), notSeen),
		Entry("with no conditions", &common.Status{ObservedGeneration: 2}, notReported),
		Entry("with old conditions",
			&common.Status{ObservedGeneration: 2, Conditions: statusAt(1, common.Ready, "Ready").Conditions}, notReported),
		Entry("when Ready", statusAt(2, common.Ready, "Ready"), "Healthy: see Ready"),
		Entry("when Reconciling", statusAt(2, common.Reconciling, "Retrying"), "Progressing: see Reconciling"),
		Entry("when Stalled", statusAt(2, common.Stalled, "InvalidSpec"), "Degraded: see Stalled"),
		Entry("when suspended", statusAt(2, "", "Suspended"), "Suspended: see Ready"),
	)
})
