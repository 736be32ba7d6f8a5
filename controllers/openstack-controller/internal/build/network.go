package build

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/traefik"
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
		if process.SpeaksHTTP() {
			built.Spec.Ports = s.httpPorts(process, built.Spec.Ports[0])
			built.Annotations = s.traefikAnnotations()
		} else {
			built.Spec.Ports[0].Port = process.ServicePort
			// A server that is not an API, such as Ceph, connects to its own Service to become ready.
			built.Spec.PublishNotReadyAddresses = true
		}
		objects = append(objects, built)
	}
	return objects
}

func (s Service) httpPorts(process service.Process, plain corev1.ServicePort) []corev1.ServicePort {
	plain.Port = service.HTTPPort
	secure := corev1.ServicePort{
		Name:        httpsPortName,
		Port:        service.HTTPSPort,
		Protocol:    corev1.ProtocolTCP,
		AppProtocol: new("https"),
		TargetPort:  intstr.FromString(tlsPort(process).Name),
	}

	switch {
	case s.Context.RequiresTLS():
		return []corev1.ServicePort{secure}
	case s.Context.ServesTLS():
		return []corev1.ServicePort{plain, secure}
	default:
		return []corev1.ServicePort{plain}
	}
}

// Ingress returns the service's Ingress, or nil if its section asks for none.
func (s Service) Ingress() *networkingv1.Ingress {
	section := s.Context.Section
	settings := section.Ingress
	if settings == nil || settings.Gateway != nil {
		return nil
	}

	ingress := &networkingv1.Ingress{ObjectMeta: s.SharedIdentity().Meta(s.Name)}
	ingress.Annotations = s.ingressAnnotations(settings)
	if settings.ClassName != "" {
		ingress.Spec.IngressClassName = new(string(settings.ClassName))
	}

	var hosts []string
	for _, serviceName := range slices.Sorted(maps.Keys(section.Hosts)) {
		for _, host := range section.Hosts[serviceName] {
			hosts = append(hosts, string(host))
			ingress.Spec.Rules = append(ingress.Spec.Rules, ingressRule(string(host), serviceName, s.Context.APIPort()))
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
	if s.Context.UsesTLS() {
		annotations["nginx.ingress.kubernetes.io/backend-protocol"] = "HTTPS"
		annotations["nginx.ingress.kubernetes.io/proxy-ssl-verify"] = "on"
		annotations["nginx.ingress.kubernetes.io/proxy-ssl-name"] = s.certifiedHost()
		annotations["nginx.ingress.kubernetes.io/proxy-ssl-secret"] = s.Cloud().Namespace + "/" + service.ServerSecret(s.Name)
	}
	return labels.Merge(annotations, settings.Annotations)
}

func ingressRule(host, serviceName string, port int32) networkingv1.IngressRule {
	backend := &networkingv1.IngressServiceBackend{
		Name: serviceName,
		Port: networkingv1.ServiceBackendPort{Number: port},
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

// certifiedHost returns a name that all the service's APIs have in their certificate.
func (s Service) certifiedHost() string { return s.Context.Host(s.MainProcess().ServiceName()) }

// ServersTransport tells Traefik how to verify the APIs behind the Ingress. It is nil if that is not needed.
func (s Service) ServersTransport() *traefik.ServersTransport {
	if !s.Context.ServesTLS() || s.Ingress() == nil {
		return nil
	}
	return &traefik.ServersTransport{
		ObjectMeta: s.SharedIdentity().Meta(s.Name),
		Spec: traefik.ServersTransportSpec{
			ServerName: s.certifiedHost(),
			RootCAs:    []traefik.RootCA{{ConfigMap: service.AuthorityName}},
		},
	}
}

func (s Service) traefikAnnotations() map[string]string {
	transport := s.ServersTransport()
	if transport == nil {
		return nil
	}
	reference := transport.Namespace + "-" + transport.Name + "@kubernetescrd"
	return map[string]string{"traefik.ingress.kubernetes.io/service.serverstransport": reference}
}
