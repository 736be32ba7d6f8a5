package build

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/certs"
)

const authorityEntry = "ca.crt"

// Certificates describes a Secret with an authority of its own, and what that has signed.
type Certificates struct {
	Secret string
	// Requests are stored as <Name>.crt and <Name>.key.
	Requests []certs.Request
}

// Certificates returns those that the service's pods need.
func (s Service) Certificates() (needed []Certificates) {
	if s.hasOwnCache() {
		// One certificate serves the shards, the router and their clients, which all see the same entries.
		namespace := s.Context.Cloud.Namespace
		hosts := []string{
			fmt.Sprintf("*.memcached-%s.%s.svc", s.Name, namespace),
			fmt.Sprintf("%s.%s.svc", s.cacheService(), namespace),
		}
		request := certs.Request{Name: "tls", Hosts: hosts, Server: true, Client: true}
		needed = append(needed, Certificates{s.cacheSecret(), []certs.Request{request}})
	}
	if s.Service == service.Nova {
		needed = append(needed, Certificates{service.ConsoleSecret, []certs.Request{
			{Name: service.ConsoleRelay, Server: true},
			{Name: service.ConsoleProxy, Client: true},
		}})
	}
	return needed
}

// Keys returns the names of the Secret's entries.
func (c Certificates) Keys() []string {
	keys := []string{authorityEntry}
	for _, request := range c.Requests {
		keys = append(keys, request.Name+".crt", request.Name+".key")
	}
	return keys
}

// Issue returns the entries of a new Secret.
func (c Certificates) Issue() (map[string]string, error) {
	authority, pairs, err := certs.Issue(c.Secret, c.Requests...)
	if err != nil {
		return nil, err
	}
	entries := map[string]string{authorityEntry: string(authority)}
	for i, request := range c.Requests {
		entries[request.Name+".crt"] = string(pairs[i].Certificate)
		entries[request.Name+".key"] = string(pairs[i].Key)
	}
	return entries, nil
}

func (s Service) hasOwnCache() bool {
	return s.Needs.Cache && len(s.Context.Cloud.Spec.Cache.Servers) == 0
}

func (s Service) cacheService() string { return "mcrouter-memcached-" + s.Name }

func (s Service) cacheSecret() string { return s.Name + "-cache-tls" }

// mountCacheCertificate gives a pod what service/python/flotilla_cache.py looks for.
func (s Service) mountCacheCertificate(pod *corev1.PodSpec) {
	if !s.hasOwnCache() || s.PlainCache {
		return
	}
	mount(pod, "flotilla-cache", "/etc/flotilla/cache", fromSecret(s.cacheSecret()))
	main := &pod.Containers[0]
	main.Env = append(main.Env, corev1.EnvVar{Name: "FLOTILLA_CACHE_SERVICE", Value: s.cacheService()})
}
