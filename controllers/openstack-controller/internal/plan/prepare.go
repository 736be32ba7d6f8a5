package plan

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// Preparation is the plan for all that a service's pods need. Its fields are in the order in which they
// are applied, and those that the service does not need are nil.
type Preparation struct {
	// Invalid says why the service's configuration must not be used. Nothing is applied then.
	Invalid error
	// ConfigMaps are the user's, and must have the files that the pods mount.
	ConfigMaps []*corev1.ConfigMapVolumeSource
	Claim      *build.Claim
	// Certificates are issued if their Secret does not exist.
	Certificates []service.Certificates
	// Children are the Secrets with files, Services, Ingress and monitors.
	Children []client.Object
	// GatewayObjects are the HTTPRoutes and their BackendTLSPolicy.
	GatewayObjects []client.Object
	Cache          *v1alpha1.Memcached
	// CacheWithoutTLS replaces Cache if the Memcached CRD is too old for that.
	CacheWithoutTLS *v1alpha1.Memcached
	Broker          *v1alpha1.Rabbitmq
}

// Prepare plans what the pods of a service need. Its credentials must have been observed.
func Prepare(s *Service) Preparation {
	return Preparation{
		Invalid:         checkConfig(s),
		ConfigMaps:      mountedConfigMaps(s),
		Claim:           s.Claim(),
		Certificates:    s.AllCertificates(),
		Children:        preparedChildren(s),
		GatewayObjects:  gatewayObjects(s),
		Cache:           s.Cache(),
		CacheWithoutTLS: s.CacheWithoutTLS(),
		Broker:          s.OwnBroker(),
	}
}

// Objects returns all that the plan applies, in order, apart from the certificates.
func (p Preparation) Objects() []client.Object {
	var objects []client.Object
	if p.Claim != nil {
		objects = append(objects, p.Claim.PersistentVolumeClaim)
	}
	objects = append(objects, p.Children...)
	objects = append(objects, p.GatewayObjects...)
	if p.Cache != nil {
		objects = append(objects, p.Cache)
	}
	if p.Broker != nil {
		objects = append(objects, p.Broker)
	}
	return objects
}

func checkConfig(s *Service) error {
	if s.CheckConfig == nil {
		return nil
	}
	if err := s.CheckConfig(s.Context, s.ConfigText(s.Context)); err != nil {
		return reconciler.Stall(common.ReasonInvalidSpec, fmt.Sprintf("spec.%s.%s", s.Path(), err))
	}
	return nil
}

func mountedConfigMaps(s *Service) []*corev1.ConfigMapVolumeSource {
	if s.Mounts == nil {
		return nil
	}

	var configMaps []*corev1.ConfigMapVolumeSource
	for _, mount := range s.Mounts(s.Context) {
		if mount.Source.ConfigMap != nil {
			configMaps = append(configMaps, mount.Source.ConfigMap)
		}
	}
	return configMaps
}

func preparedChildren(s *Service) []client.Object {
	children := s.FileSecrets()
	if !predecessorServes(s) {
		children = append(children, s.Services()...)
	}
	if ingress := s.Ingress(); ingress != nil {
		children = append(children, ingress)
	}
	if transport := s.ServersTransport(); transport != nil {
		children = append(children, transport)
	}
	if admin := s.AdminSecret(); admin != nil {
		children = append(children, admin)
	}
	return append(children, s.Monitors()...)
}

// gatewayObjects has the policy first, because without it a route would speak plain HTTP to a port with TLS.
func gatewayObjects(s *Service) []client.Object {
	var objects []client.Object
	if policy := s.BackendTLSPolicy(); policy != nil {
		objects = append(objects, policy)
	}
	for _, route := range s.Routes() {
		objects = append(objects, route)
	}
	return objects
}

// predecessorServes reports whether the Services must still lead to openstack-operator's pods. They
// are taken over by RetirePredecessors, once ours are ready.
func predecessorServes(s *Service) bool {
	return slices.ContainsFunc(s.Predecessors, func(set appsv1.DaemonSet) bool { return set.DeletionTimestamp == nil })
}

// CacheState is what the status of a service's Memcached means for the service.
type CacheState struct {
	// Plain says that the cache serves without TLS, so the pods must not use it either. That can happen
	// because the cache's controllers are upgraded separately from this one.
	Plain bool
	// Problem is set if the cache is not Ready. The pods do not have to wait for that.
	Problem error
	// Undecided says that its controller is about to report whether it turns TLS on. The pods do wait for
	// that, or they would be replaced twice.
	Undecided bool
}

// CheckCache reads the status of a service's Memcached.
func CheckCache(live *v1alpha1.Memcached) CacheState {
	plain := live.Status.Endpoint != "" && !live.Status.TLS
	return CacheState{
		Plain:     plain,
		Problem:   reconciler.CheckChildReady("Memcached", "Memcached", live),
		Undecided: plain && live.Status.ObservedGeneration != live.Generation,
	}
}
