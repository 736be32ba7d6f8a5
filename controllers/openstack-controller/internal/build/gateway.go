package build

import (
	"maps"
	"slices"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// The objects here spell out the API server's defaults, because those are inside lists that are compared as a whole.

// routedServices returns the names of the Services that a Gateway publishes.
func (s Service) routedServices() []string {
	section := s.Context.Section
	if section.Ingress == nil || section.Ingress.Gateway == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(section.Hosts))
}

// Routes returns an HTTPRoute for each Service that a Gateway publishes.
func (s Service) Routes() []*gatewayv1.HTTPRoute {
	var routes []*gatewayv1.HTTPRoute
	for _, serviceName := range s.routedServices() {
		settings := s.Context.Section.Ingress
		route := &gatewayv1.HTTPRoute{ObjectMeta: s.SharedIdentity().Meta(serviceName)}
		route.Annotations = maps.Clone(settings.Annotations)
		route.Spec.ParentRefs = []gatewayv1.ParentReference{parentReference(settings.Gateway)}
		route.Spec.Rules = []gatewayv1.HTTPRouteRule{s.routeRule(serviceName)}
		for _, host := range s.Context.Section.Hosts[serviceName] {
			route.Spec.Hostnames = append(route.Spec.Hostnames, gatewayv1.Hostname(host))
		}
		routes = append(routes, route)
	}
	return routes
}

func parentReference(gateway *v1alpha1.GatewayRef) gatewayv1.ParentReference {
	parent := gatewayv1.ParentReference{
		Group: new(gatewayv1.Group(gatewayv1.GroupName)),
		Kind:  new(gatewayv1.Kind("Gateway")),
		Name:  gatewayv1.ObjectName(gateway.Name),
	}
	if gateway.Namespace != "" {
		parent.Namespace = new(gatewayv1.Namespace(gateway.Namespace))
	}
	if gateway.SectionName != "" {
		parent.SectionName = new(gatewayv1.SectionName(gateway.SectionName))
	}
	return parent
}

func (s Service) routeRule(serviceName string) gatewayv1.HTTPRouteRule {
	backend := gatewayv1.BackendRef{
		BackendObjectReference: gatewayv1.BackendObjectReference{
			Group: new(gatewayv1.Group("")),
			Kind:  new(gatewayv1.Kind("Service")),
			Name:  gatewayv1.ObjectName(serviceName),
			Port:  new(s.Context.APIPort()),
		},
		Weight: new(int32(1)),
	}
	everything := &gatewayv1.HTTPPathMatch{Type: new(gatewayv1.PathMatchPathPrefix), Value: new("/")}

	return gatewayv1.HTTPRouteRule{
		Matches:     []gatewayv1.HTTPRouteMatch{{Path: everything}},
		BackendRefs: []gatewayv1.HTTPBackendRef{{BackendRef: backend}},
		// Zero is no limit. Some gateways end a request after 15 s by default, which is too soon for an upload.
		Timeouts: &gatewayv1.HTTPRouteTimeouts{Request: new(gatewayv1.Duration("0s"))},
	}
}

// BackendTLSPolicy tells the Gateway how to verify the APIs. It is nil if that is not needed.
func (s Service) BackendTLSPolicy() *gatewayv1.BackendTLSPolicy {
	routed := s.routedServices()
	if len(routed) == 0 || !s.Context.ServesTLS() {
		return nil
	}

	policy := &gatewayv1.BackendTLSPolicy{ObjectMeta: s.SharedIdentity().Meta(s.Name)}
	policy.Spec.Validation = gatewayv1.BackendTLSPolicyValidation{
		Hostname:          gatewayv1.PreciseHostname(s.certifiedHost()),
		CACertificateRefs: []gatewayv1.LocalObjectReference{{Kind: "ConfigMap", Name: service.AuthorityName}},
	}
	for _, serviceName := range routed {
		target := gatewayv1.LocalPolicyTargetReference{Kind: "Service", Name: gatewayv1.ObjectName(serviceName)}
		policy.Spec.TargetRefs = append(policy.Spec.TargetRefs, gatewayv1.LocalPolicyTargetReferenceWithSectionName{
			LocalPolicyTargetReference: target,
			SectionName:                new(gatewayv1.SectionName(httpsPortName)),
		})
	}
	return policy
}
