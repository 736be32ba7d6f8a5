package build

import (
	"cmp"
	"maps"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Services returns a Service for each Deployment that has a port.
func (s Service) Services() []client.Object {
	var objects []client.Object
	for _, process := range s.Processes {
		if process.Port == 0 || process.Agent != nil {
			continue
		}

		built := workload.Service(s.ProcessIdentity(process), process.ServiceName(), containerPort(process))
		built.Spec.Ports[0].Port = cmp.Or(process.ServicePort, service.APIPort)
		// A server that is not an API, such as Ceph, connects to its own Service to become ready.
		built.Spec.PublishNotReadyAddresses = process.ServicePort != 0
		objects = append(objects, built)
	}
	return objects
}

// Ingress returns the service's Ingress, or nil if its section asks for none.
func (s Service) Ingress() *networkingv1.Ingress {
	section := s.Context.Section
	settings := section.Ingress
	if settings == nil {
		return nil
	}

	ingress := &networkingv1.Ingress{ObjectMeta: s.sharedIdentity().Meta(s.Name)}
	ingress.Annotations = s.ingressAnnotations(settings)
	if settings.ClassName != "" {
		ingress.Spec.IngressClassName = new(string(settings.ClassName))
	}

	var hosts []string
	for _, serviceName := range slices.Sorted(maps.Keys(section.Hosts)) {
		for _, host := range section.Hosts[serviceName] {
			hosts = append(hosts, string(host))
			ingress.Spec.Rules = append(ingress.Spec.Rules, ingressRule(string(host), serviceName))
		}
	}
	ingress.Spec.TLS = []networkingv1.IngressTLS{{
		Hosts:      hosts,
		SecretName: cmp.Or(string(settings.TLSSecretName), s.Name+"-tls"),
	}}
	return ingress
}

func (s Service) ingressAnnotations(settings *v1alpha1.IngressSettings) map[string]string {
	annotations := map[string]string{}
	if settings.Issuer != "" {
		annotations["cert-manager.io/issuer"] = string(settings.Issuer)
	}
	if settings.ClusterIssuer != "" {
		annotations["cert-manager.io/cluster-issuer"] = string(settings.ClusterIssuer)
	}
	if s.LargeUploads {
		annotations["nginx.ingress.kubernetes.io/proxy-body-size"] = "0"
		annotations["nginx.ingress.kubernetes.io/proxy-request-buffering"] = "off"
	}
	return labels.Merge(annotations, settings.Annotations)
}

func ingressRule(host, serviceName string) networkingv1.IngressRule {
	backend := &networkingv1.IngressServiceBackend{
		Name: serviceName,
		Port: networkingv1.ServiceBackendPort{Number: service.APIPort},
	}
	everything := networkingv1.HTTPIngressPath{
		Path:     "/",
		PathType: new(networkingv1.PathTypePrefix),
		Backend:  networkingv1.IngressBackend{Service: backend},
	}

	rule := networkingv1.IngressRule{Host: host}
	rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{everything}}
	return rule
}
