package plan

import (
	"strings"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Verdict is the value of a condition.
type Verdict struct {
	IsTrue  bool
	Reason  string
	Message string
}

// Encrypted returns the condition of that name.
func Encrypted(cloud *v1alpha1.OpenStack, services []*Service) Verdict {
	layout := cloud.Status.Layout
	switch {
	case layout.TLS != wantedTLS(cloud, layout, services):
		return Verdict{Reason: v1alpha1.ReasonTLSChanging, Message: "the stage is " + string(layout.TLS)}
	case layout.TLS == v1alpha1.TLSOff:
		return Verdict{Reason: v1alpha1.ReasonTLSOff, Message: "set spec.tls.enabled to turn TLS on"}
	case layout.TLS != v1alpha1.TLSRequired:
		return Verdict{Reason: v1alpha1.ReasonPlainClients, Message: "your configuration of " +
			connectsInPlain(services).Title() + " has a URL without TLS, so the servers accept such connections"}
	case !layout.SharedBroker && needsOwnBroker(services) != nil:
		return Verdict{Reason: v1alpha1.ReasonPlainClients, Message: ownBrokerMessage(services)}
	default:
		return Verdict{IsTrue: true, Reason: v1alpha1.ReasonTLSRequired, Message: "the cloud's own servers accept only TLS"}
	}
}

// HighlyAvailable returns the condition of that name, for a cloud with spec.highAvailability.
func HighlyAvailable(cloud *v1alpha1.OpenStack, services []*Service) Verdict {
	if weakness := findSinglePod(cloud, services); weakness != "" {
		return Verdict{Reason: v1alpha1.ReasonSinglePod, Message: weakness}
	}

	var singletons []string
	for _, s := range services {
		for _, process := range s.Processes {
			if process.Singleton {
				singletons = append(singletons, process.Name)
			}
		}
	}
	message := "no API depends on one pod"
	if len(singletons) > 0 {
		message += "; these can run only once: " + strings.Join(singletons, ", ")
	}
	return Verdict{IsTrue: true, Reason: v1alpha1.ReasonRedundant, Message: message}
}

func findSinglePod(cloud *v1alpha1.OpenStack, services []*Service) string {
	layout := cloud.Status.Layout
	switch {
	case !layout.HighAvailability:
		return "the database is one pod, until its other members have started"
	case !layout.SharedBroker && needsOwnBroker(services) != nil:
		return ownBrokerMessage(services)
	case cloud.Spec.Cache.Replicas == 1 && len(cloud.Spec.Cache.Servers) == 0:
		return "each cache is one pod; remove spec.cache.replicas"
	}

	for _, s := range services {
		if !s.HasAPI() || s.Replicas(s.MainProcess()) > 1 {
			continue
		}
		if s.HasOneNodeVolume() {
			return s.Title() + " is one pod, because only one node can attach its volume; " +
				"it needs spec." + s.StoragePath() + ".accessMode ReadWriteMany, or another store"
		}
		return s.Title() + " is one pod; remove spec." + s.Path() + ".replicas"
	}
	return ""
}
