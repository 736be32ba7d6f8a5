package build

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const sentryEntry = "sentry-dsn"

// Service builds the objects of one service in one cloud.
type Service struct {
	*service.Service
	Context service.Context
	Image   string
	// Pinned, if set, is the image of before an upgrade that has not reached every pod yet.
	Pinned string
	// PlainCache says that the service's own cache does not speak TLS yet.
	PlainCache bool
	// Written holds the files of the user's Secret <name>-config.
	Written map[string]string
}

// NewService returns the builder for a service that cloud names. The caller fills in the image and the secrets.
func NewService(cloud *v1alpha1.OpenStack, description *service.Service) Service {
	s := Service{Service: description, Context: service.Context{
		Cloud: cloud, Section: description.Section(&cloud.Spec), Cache: cloud.Spec.Cache.Servers, Keys: map[string]string{},
	}}
	if len(s.Context.Cache) == 0 {
		s.Context.Cache = []string{s.Context.Host(s.cacheService()) + ":11211"}
	}
	return s
}

// Identity labels one workload of the service or, given the service's name, what they share.
func (s Service) Identity(instance string) labels.Identity {
	return identity(s.Context.Cloud, s.Name, instance)
}

// Secret returns a Secret of the service.
func (s Service) Secret(name string, entries map[string]string) *corev1.Secret {
	return Secret(s.Identity(s.Name), name, entries)
}

// Config returns the Secret with the files that a process reads. A Job has the zero Process.
func (s Service) Config(process service.Process) *corev1.Secret {
	entries, prefix := s.Configuration(s.Context, s.Written), s.Name
	if dsn := s.Context.Section.SentryDSN; dsn != "" {
		entries[sentryEntry] = dsn
	}
	if process.Standalone {
		clear(entries)
	}
	if process.Narrow != nil {
		process.Narrow(entries)
		prefix = process.Name
	}
	return versioned(s.Identity(s.Name), prefix+"-etc", entries)
}

// Configs returns each of those Secrets that holds anything, and the one with the service's Python modules.
func (s Service) Configs() (objects []client.Object) {
	for i, process := range s.Processes {
		if i > 0 && process.Narrow == nil {
			continue
		}
		if config := s.Config(process); len(config.Data) > 0 {
			objects = append(objects, config)
		}
	}
	if patches := s.patches(); patches != nil {
		objects = append(objects, patches)
	}
	return objects
}

// Claim returns the service's volume. Its section must ask for one.
func (s Service) Claim() Claim {
	storage := s.Context.Section.Storage
	built := claim(s.Identity(s.Name).Meta(s.Name), "spec."+s.StoragePath(), storage.Volume, resource.MustParse("10Gi"))
	built.Spec.AccessModes[0] = cmp.Or(storage.AccessMode, corev1.ReadWriteOnce)
	return built
}

// Services returns a Service for each Deployment with a port.
func (s Service) Services() (objects []client.Object) {
	for _, process := range s.Processes {
		if process.Port != 0 && process.Node == nil {
			api := workload.Service(s.ProcessIdentity(process), process.Address(), portOf(process))
			api.Spec.Ports[0].Port = cmp.Or(process.ServicePort, 80)
			// Such a server goes through its own Service to get ready.
			api.Spec.PublishNotReadyAddresses = process.ServicePort != 0
			objects = append(objects, api)
		}
	}
	return objects
}

// Ingress returns the service's Ingress. Its section must ask for one.
func (s Service) Ingress() *networkingv1.Ingress {
	section := s.Context.Section
	settings := section.Ingress
	ingress := &networkingv1.Ingress{ObjectMeta: s.Identity(s.Name).Meta(s.Name)}

	ours := map[string]string{"cert-manager.io/issuer": string(settings.Issuer), "cert-manager.io/cluster-issuer": string(settings.ClusterIssuer)}
	maps.DeleteFunc(ours, func(_, issuer string) bool { return issuer == "" })
	if s.Uploads {
		ours["nginx.ingress.kubernetes.io/proxy-body-size"] = "0"
		ours["nginx.ingress.kubernetes.io/proxy-request-buffering"] = "off"
	}
	ingress.Annotations = labels.Merge(ours, settings.Annotations)
	if settings.ClassName != "" {
		ingress.Spec.IngressClassName = new(string(settings.ClassName))
	}

	tls := networkingv1.IngressTLS{SecretName: cmp.Or(string(settings.TLSSecretName), s.Name+"-tls")}
	for _, process := range slices.Sorted(maps.Keys(section.Hosts)) {
		for _, host := range section.Hosts[process] {
			tls.Hosts = append(tls.Hosts, string(host))
			rule := networkingv1.IngressRule{Host: string(host)}
			rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{{
				Path:     "/",
				PathType: new(networkingv1.PathTypePrefix),
				Backend: networkingv1.IngressBackend{
					Service: &networkingv1.IngressServiceBackend{Name: process, Port: networkingv1.ServiceBackendPort{Number: 80}},
				},
			}}}
			ingress.Spec.Rules = append(ingress.Spec.Rules, rule)
		}
	}
	ingress.Spec.TLS = []networkingv1.IngressTLS{tls}
	return ingress
}

// Cache returns the service's Memcached, or nil if it needs none or the cloud uses outside servers.
func (s Service) Cache() *v1alpha1.Memcached {
	cloud := s.Context.Cloud
	spec := cloud.Spec.Cache.DeepCopy()
	if !s.hasOwnCache() {
		return nil
	}
	replicas := cmp.Or(spec.Replicas, 2)
	cache := &v1alpha1.Memcached{ObjectMeta: s.Identity(s.Name).Meta(s.Name), Spec: v1alpha1.MemcachedSpec{
		Megabytes:   new(cmp.Or(spec.Megabytes, 128)),
		Shards:      replicas,
		PodSettings: spec.PodSettings,
		Monitoring:  cloud.Spec.Monitoring,
	}}
	cache.Annotations = workload.InheritedAnnotations(cloud)
	router := &cache.Spec.Router
	router.Replicas, router.PodSettings, router.Resources = &replicas, spec.PodSettings, nil
	if !s.PlainCache {
		// It holds tokens, and pickles that the service loads.
		cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: s.cacheSecret(), ClientCertificates: true}
		// A router that the predecessor left would keep an engine that has no TLS.
		router.Engine = v1alpha1.EngineMemcachedProxy
	}
	if !cloud.Spec.Monitoring.On() {
		cache.Spec.Exporter.Enabled, router.Exporter.Enabled = new(false), new(false)
	}
	return cache
}

// Broker returns the service's Rabbitmq, which logs in with Secret <name>-rabbitmq.
func (s Service) Broker() *v1alpha1.Rabbitmq {
	cloud := s.Context.Cloud
	spec := cloud.Spec.Messaging.DeepCopy()
	broker := &v1alpha1.Rabbitmq{ObjectMeta: s.Identity(s.Name).Meta(s.Needs.Broker), Spec: v1alpha1.RabbitmqSpec{
		AuthSecret:  v1alpha1.ObjectName(s.Needs.Broker + "-rabbitmq"),
		Volume:      spec.Volume,
		PodSettings: spec.PodSettings,
		Monitoring:  cloud.Spec.Monitoring,
	}}
	broker.Annotations = workload.InheritedAnnotations(cloud)
	return broker
}

// cloudProfile is an entry of clouds.yaml.
type cloudProfile struct {
	Auth      map[string]string `json:"auth"`
	Region    string            `json:"region_name"`
	Interface string            `json:"interface"`
}

// Admin returns the Secret that clients log in with. Its variables suit a pod, and its
// clouds.yaml has the public endpoints as well.
func (s Service) Admin() *corev1.Secret {
	c := s.Context
	user, project := c.Admin()
	profile := func(url, endpoints string) cloudProfile {
		return cloudProfile{Region: c.Region(), Interface: endpoints, Auth: map[string]string{
			"auth_url": url, "username": user, "password": c.AdminPassword, "project_name": project,
			"user_domain_id": "default", "project_domain_id": "default",
		}}
	}
	// Nothing in it can fail to encode.
	clouds, _ := yaml.Marshal(map[string]map[string]cloudProfile{"clouds": {
		c.Cloud.Name:               profile(c.PublicAuthURL(), "public"),
		c.Cloud.Name + "-internal": profile(c.AuthURL(), "internal"),
	}})
	return s.Secret(c.AdminSecret(), map[string]string{
		"clouds.yaml":             string(clouds),
		"OS_AUTH_TYPE":            "password",
		"OS_AUTH_URL":             c.AuthURL(),
		"OS_IDENTITY_API_VERSION": "3",
		"OS_INTERFACE":            "internal",
		"OS_REGION_NAME":          c.Region(),
		"OS_USERNAME":             user,
		"OS_PASSWORD":             c.AdminPassword,
		"OS_PROJECT_NAME":         project,
		"OS_USER_DOMAIN_ID":       "default",
		"OS_PROJECT_DOMAIN_ID":    "default",
	})
}
