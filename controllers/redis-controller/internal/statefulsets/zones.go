package statefulsets

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Zones holds the zone of each pod that has an address. It is "" for a node without one.
type Zones map[types.UID]string

// LoadZones finds out the zones of the pods, whenever there is a new one. It reads them from the EndpointSlices
// of headless Services, because reading Nodes would need a ClusterRole.
func (t Tender) LoadZones(ctx context.Context, last *Zones, pods []corev1.Pod, services ...string) error {
	anyUnknown := slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		_, known := (*last)[pod.UID]
		return !known && pod.Status.PodIP != "" && pod.Status.Phase == corev1.PodRunning
	})
	if !anyUnknown {
		return nil
	}

	zones := Zones{}
	for _, service := range services {
		var list discoveryv1.EndpointSliceList
		ofService := client.MatchingLabels{discoveryv1.LabelServiceName: service}
		if err := t.Reader().List(ctx, &list, client.InNamespace(t.Resource.GetNamespace()), ofService); err != nil {
			return fmt.Errorf("listing the endpoints of Service %s: %w", service, err)
		}

		for _, slice := range list.Items {
			for _, endpoint := range slice.Endpoints {
				if endpoint.TargetRef != nil {
					zones[endpoint.TargetRef.UID] = ptr.Deref(endpoint.Zone, "")
				}
			}
		}
	}

	*last = zones
	return nil
}
