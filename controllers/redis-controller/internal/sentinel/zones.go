package sentinel

import (
	"context"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

func (p *clusterPass) loadZones(ctx context.Context) error {
	return p.tender().LoadZones(ctx, &p.state.zones, p.allPods(), p.cluster.HeadlessServiceNames()...)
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
