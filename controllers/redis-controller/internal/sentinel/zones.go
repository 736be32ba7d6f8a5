package sentinel

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// loadZones finds out the zones of the pods, whenever there is a new one. It reads them from EndpointSlices, because
// reading Nodes would need a ClusterRole.
func (p *clusterPass) loadZones(ctx context.Context) error {
	anyUnknown := slices.ContainsFunc(p.allPods(), func(pod corev1.Pod) bool {
		_, known := p.state.zones[pod.UID]
		return !known && pod.Status.PodIP != "" && pod.Status.Phase == corev1.PodRunning
	})
	if !anyUnknown {
		return nil
	}

	zones := map[types.UID]string{}
	for _, service := range p.cluster.HeadlessServiceNames() {
		var list discoveryv1.EndpointSliceList
		ofService := client.MatchingLabels{discoveryv1.LabelServiceName: service}
		if err := p.Reader().List(ctx, &list, client.InNamespace(p.cluster.Namespace), ofService); err != nil {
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

	p.state.zones = zones
	return nil
}

// checkZones says whether the loss of one zone would take a majority of the members or of the Sentinels.
func (p *clusterPass) checkZones(topology.View) (reason, message string) {
	const remedy = "; once three zones have room, delete a pod there, and its claim if the volume is tied to the zone"
	if p.cluster.Spec.Size == 1 {
		return "", ""
	}

	if zone := p.zoneWithMajority(&p.members); zone != "" {
		return v1beta1.ReasonOneZone, "zone " + zone + " holds a majority of the members" + remedy
	}
	if zone := p.zoneWithMajority(&p.sentinels); zone != "" {
		return v1beta1.ReasonOneZone, "zone " + zone + " holds a majority of the Sentinels" + remedy
	}
	return "", ""
}

func (p *clusterPass) zoneWithMajority(set *podSet) string {
	counts := map[string]int{}
	for _, pod := range set.pods {
		zone := p.state.zones[pod.UID]
		counts[zone]++
		if zone != "" && counts[zone] > len(set.podNames())/2 {
			return zone
		}
	}
	return ""
}
