package reconciler

import (
	"reflect"

	"k8s.io/apimachinery/pkg/types"

	"github.com/flotilla/flotilla/libs/kit/apply"
)

// resourceState is what one pass over a resource leaves for the next. Losing it only costs
// requests. It needs no lock, because two passes over one resource never run at once.
type resourceState struct {
	uid types.UID
	// writtenVersion is the resourceVersion of our last write, until the cache has it.
	writtenVersion string
	children       apply.Memo
	// refusedExpansions is keyed by the name of the claim.
	refusedExpansions map[string]refusedExpansion
	diagnosis         diagnosisState
	// controllerState holds the values of StateOf by their type.
	controllerState map[reflect.Type]any
}

// StateOf returns the value of type S that the controller keeps between the passes over this
// resource. It calls create if there is none yet, or uses the zero value if create is nil.
//
// The value is dropped when the resource is deleted, suspended, or replaced by another of the same
// name. If *S has a method Close(), that is called then. A restart loses the value too, so anything
// that must last belongs in status.
func StateOf[S any](pass *Pass, create func() *S) *S {
	key := reflect.TypeFor[S]()
	if existing, ok := pass.state.controllerState[key].(*S); ok {
		return existing
	}

	created := new(S)
	if create != nil {
		created = create()
	}
	if pass.state.controllerState == nil {
		pass.state.controllerState = map[reflect.Type]any{}
	}
	pass.state.controllerState[key] = created
	return created
}

func (s *resourceState) dropControllerState() {
	for _, value := range s.controllerState {
		if closer, ok := value.(interface{ Close() }); ok {
			closer.Close()
		}
	}
	s.controllerState = nil
}
