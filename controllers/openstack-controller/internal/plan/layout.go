package plan

import (
	"slices"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/rotation"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// This file moves a cloud's layout towards its spec. A change that clients and servers have to make in turn is taken
// one step at a time, each once the cloud has settled after the last.

var tlsStages = []v1alpha1.TLSStage{v1alpha1.TLSOff, v1alpha1.TLSOffered, v1alpha1.TLSUsed, v1alpha1.TLSRequired}

// NewLayout returns the layout of a cloud that starts in an empty namespace. It has no steps to take.
func NewLayout(cloud *v1alpha1.OpenStack, services []*Service) v1alpha1.Layout {
	layout := v1alpha1.Layout{
		TLS:              v1alpha1.TLSRequired,
		SharedBroker:     needsOwnBroker(services) == nil,
		HighAvailability: cloud.Spec.HighAvailability,
	}
	layout.TLS = wantedTLS(cloud, layout, services)

	// Passwords that have yet to be generated need no rotation.
	if request := cloud.Annotations[v1alpha1.RotatePasswordsAnnotation]; request != "" {
		layout.PasswordRotation = v1alpha1.PasswordRotation{Request: request, Phase: v1alpha1.RotationDone}
	}
	return layout
}

// BeginChanges returns the layout with the steps that need no settled cloud.
func BeginChanges(cloud *v1alpha1.OpenStack, services []*Service) v1alpha1.Layout {
	spec := &cloud.Spec
	layout := cloud.Status.Layout

	// The built-in server decides this for itself. See ServerPlan.Converting.
	hasDatabases := slices.ContainsFunc(services, func(s *Service) bool { return len(s.Databases) > 0 })
	if spec.HighAvailability && (spec.Database.External != nil || !hasDatabases) {
		layout.HighAvailability = true
	}

	// The brokers for one service have neither TLS nor a cluster.
	wantsTLS := wantedTLS(cloud, layout, services) != v1alpha1.TLSOff
	wantsShared := spec.Messaging.Shared || layout.HighAvailability || wantsTLS
	if wantsShared && needsOwnBroker(services) == nil && !isRotating(layout) {
		layout.SharedBroker = true
	}
	return layout
}

// NextLayout returns the layout for a cloud that has settled: every pod runs with the present one.
func NextLayout(cloud *v1alpha1.OpenStack, services []*Service) v1alpha1.Layout {
	layout := cloud.Status.Layout
	passwords := &layout.PasswordRotation
	stage := slices.Index(tlsStages, layout.TLS)
	wantedStage := slices.Index(tlsStages, wantedTLS(cloud, layout, services))

	switch {
	case passwords.Phase == v1alpha1.RotationOverlapping:
		passwords.Phase = v1alpha1.RotationRevoking
	case passwords.Phase == v1alpha1.RotationRevoking:
		passwords.Phase = v1alpha1.RotationDone
	case stage < wantedStage:
		layout.TLS = tlsStages[stage+1]
	case stage > wantedStage:
		layout.TLS = tlsStages[stage-1]
	case rotationAsked(cloud):
		request := cloud.Annotations[v1alpha1.RotatePasswordsAnnotation]
		*passwords = v1alpha1.PasswordRotation{Request: request, Phase: v1alpha1.RotationOverlapping}
	}
	return layout
}

// CheckLayout returns a Wait or Stall error unless the layout is as the spec asks.
func CheckLayout(cloud *v1alpha1.OpenStack, services []*Service) error {
	layout := cloud.Status.Layout
	switch {
	case layout.HighAvailability && !cloud.Spec.HighAvailability:
		return reconciler.Stall(v1alpha1.ReasonLayoutUnchanged, "spec.highAvailability cannot be turned off, so the "+
			"cloud runs on as it is; set it again, or restore a backup into a new cloud without it")
	case cloud.Spec.Messaging.Shared && !layout.SharedBroker && needsOwnBroker(services) != nil:
		return reconciler.Stall(v1alpha1.ReasonLayoutUnchanged, "spec.messaging.shared: "+ownBrokerMessage(services))
	case layout.TLS != wantedTLS(cloud, layout, services):
		return reconciler.Wait(v1alpha1.ReasonTLSChanging, "the pods are moving on from TLS stage "+string(layout.TLS))
	case isRotating(layout) || rotationAsked(cloud):
		return reconciler.Wait(v1alpha1.ReasonRotatingPasswords, "the services' passwords are being replaced")
	default:
		return nil
	}
}

func wantedTLS(cloud *v1alpha1.OpenStack, layout v1alpha1.Layout, services []*Service) v1alpha1.TLSStage {
	enabled := layout.TLS != v1alpha1.TLSOff
	if cloud.Spec.TLS.Enabled != nil {
		enabled = *cloud.Spec.TLS.Enabled
	}

	switch {
	case !enabled:
		return v1alpha1.TLSOff
	case connectsInPlain(services) != nil:
		return v1alpha1.TLSUsed
	default:
		return v1alpha1.TLSRequired
	}
}

func isRotating(layout v1alpha1.Layout) bool {
	phase := layout.PasswordRotation.Phase
	return phase == v1alpha1.RotationOverlapping || phase == v1alpha1.RotationRevoking
}

func rotationAsked(cloud *v1alpha1.OpenStack) bool {
	request := cloud.Annotations[v1alpha1.RotatePasswordsAnnotation]
	return request != "" && request != cloud.Status.Layout.PasswordRotation.Request
}

// needsOwnBroker returns a service whose user has named a broker for one service, or nil.
func needsOwnBroker(services []*Service) *Service {
	return findService(services, func(s *Service) bool { return s.Context.UserNamesOwnBroker() })
}

func ownBrokerMessage(services []*Service) string {
	return "your configuration of " + needsOwnBroker(services).Title() + " names a broker that serves one service; " +
		"remove that transport URL"
}

// connectsInPlain returns a service whose user has configured a connection without TLS, or nil.
func connectsInPlain(services []*Service) *Service {
	return findService(services, func(s *Service) bool { return s.Context.UserConnectsInPlain() })
}

func findService(services []*Service, matches func(*Service) bool) *Service {
	if i := slices.IndexFunc(services, matches); i >= 0 {
		return services[i]
	}
	return nil
}

// NeedsSharedBroker reports whether the cloud runs its shared Rabbitmq.
func NeedsSharedBroker(services []*Service) bool {
	return slices.ContainsFunc(services, func(s *Service) bool {
		return s.Needs.Broker != "" && s.Context.HasSharedBroker()
	})
}

// RotatableLogins returns all logins that the controller can change on their servers.
func RotatableLogins(cloud *v1alpha1.OpenStack, services []*Service) []rotation.Login {
	var all []rotation.Login
	for _, s := range services {
		if s.Needs.User {
			all = append(all, rotation.Login{Secret: s.PasswordSecret(), PasswordKey: "password"})
		}
		if broker := s.Needs.Broker; broker != "" && s.Context.HasSharedBroker() {
			secret := service.BrokerLoginSecret(broker)
			all = append(all, rotation.Login{Secret: secret, PasswordKey: "password", UserPrefix: broker})
		}
		if cloud.Spec.Database.External != nil {
			continue
		}
		for _, db := range s.Databases {
			all = append(all, rotation.Login{Secret: db.LoginSecret(), PasswordKey: "PASSWORD"})
		}
	}
	return all
}
