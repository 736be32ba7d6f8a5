package build

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/podspec"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

func (s Service) hasOwnCache() bool {
	return s.Needs.Cache && len(s.Cloud().Spec.Cache.Servers) == 0
}

// cacheServiceName is the name of the Service of the cache's router.
func (s Service) cacheServiceName() string { return "mcrouter-memcached-" + s.Name }

func (s Service) cacheSecretName() string { return s.Name + "-cache-tls" }

// Cache returns the service's Memcached, or nil if it needs none or the cloud uses external servers.
// It requires client certificates, because it holds tokens, and pickles that the service loads.
func (s Service) Cache() *v1alpha1.Memcached {
	cache := s.CacheWithoutTLS()
	if cache == nil {
		return nil
	}
	cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: s.cacheSecretName(), ClientCertificates: true}
	// A router from openstack-operator would otherwise keep its engine, which has no TLS.
	cache.Spec.Router.Engine = v1alpha1.EngineMemcachedProxy
	return cache
}

// CacheWithoutTLS is Cache for a memcached-controller that does not support client certificates.
func (s Service) CacheWithoutTLS() *v1alpha1.Memcached {
	if !s.hasOwnCache() {
		return nil
	}
	cloud := s.Cloud()
	settings := cloud.Spec.Cache.DeepCopy()
	replicas := cmp.Or(settings.Replicas, 2)

	cache := &v1alpha1.Memcached{
		ObjectMeta: s.SharedIdentity().Meta(s.Name),
		Spec: v1alpha1.MemcachedSpec{
			Megabytes:    new(cmp.Or(settings.Megabytes, 128)),
			Shards:       replicas,
			PodSettings:  settings.PodSettings,
			Monitoring:   cloud.Spec.Monitoring,
			CommonLabels: cloud.Spec.CommonLabels,
		},
	}
	if s.Context.HighlyAvailable() && replicas > 1 {
		const maxMembers = 5
		cache.Spec.Mode = v1alpha1.ModeReplicated
		cache.Spec.Shards = min(replicas, maxMembers)
	}
	cache.Annotations = workload.InheritedAnnotations(cloud)

	// The router is scheduled like the shards, but the resources in the spec are sized for those.
	router := &cache.Spec.Router
	router.Replicas = &replicas
	router.PodSettings = settings.PodSettings
	router.Resources = nil
	if s.Context.HighlyAvailable() {
		router.PodLabels = labels.Merge(router.PodLabels, map[string]string{ReplicaLabel: s.cacheServiceName()})
	}

	if !cloud.Spec.Monitoring.On() {
		cache.Spec.Exporter.Enabled = new(false)
		router.Exporter.Enabled = new(false)
	}
	return cache
}

// cacheCertificate serves the shards, the router and their clients alike, since all see the same entries.
func (s Service) cacheCertificate() service.Certificates {
	namespace := s.Cloud().Namespace
	hosts := []string{
		fmt.Sprintf("*.memcached-%s.%s.svc", s.Name, namespace),
		fmt.Sprintf("%s.%s.svc", s.cacheServiceName(), namespace),
	}
	return service.Certificates{
		Secret:   s.cacheSecretName(),
		Requests: []certs.Request{{Name: "tls", Hosts: hosts, Server: true, Client: true}},
	}
}

// mountCacheCertificate gives a pod what service/python/flotilla_cache.py looks for.
func (s Service) mountCacheCertificate(pod *corev1.PodSpec) {
	if !s.hasOwnCache() || s.PlainCache {
		return
	}
	podspec.Mount(pod, "flotilla-cache", "/etc/flotilla/cache", podspec.SecretVolume(s.cacheSecretName()))
	addEnv(pod, "FLOTILLA_CACHE_SERVICE", s.cacheServiceName())
}
