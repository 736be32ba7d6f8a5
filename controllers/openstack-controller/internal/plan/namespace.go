package plan

import (
	"fmt"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// CheckCloud returns a Stall error if nothing at all must be done for cloud. neighbours are the clouds
// in its namespace.
func CheckCloud(cloud *v1alpha1.OpenStack, neighbours []v1alpha1.OpenStack) error {
	if faults := service.Validate(&cloud.Spec); len(faults) > 0 {
		return reconciler.Stall(common.ReasonInvalidSpec, "spec."+faults[0].Error())
	}

	// Children have fixed names, so only one cloud can run in a namespace.
	for i := range neighbours {
		other := &neighbours[i]
		if other.Name != cloud.Name && cameFirst(other, cloud) {
			message := fmt.Sprintf("OpenStack %s has this namespace; give each cloud its own", other.Name)
			return reconciler.Stall(v1alpha1.ReasonNamespaceTaken, message)
		}
	}
	return nil
}

func cameFirst(a, b *v1alpha1.OpenStack) bool {
	if !a.CreationTimestamp.Equal(&b.CreationTimestamp) {
		return a.CreationTimestamp.Before(&b.CreationTimestamp)
	}

	// Timestamps have whole seconds. A cloud that has started must not lose a tie.
	aStarted := len(a.Status.Services) > 0
	bStarted := len(b.Status.Services) > 0
	if aStarted != bStarted {
		return aStarted
	}
	return a.Name < b.Name
}
