package harness

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Cache returns a small Memcached resource with a short rollout pause. It is not created yet.
func (s Sandbox) Cache(name string) *v1alpha1.Memcached {
	return &v1alpha1.Memcached{
		ObjectMeta: s.Meta(name),
		Spec:       v1alpha1.MemcachedSpec{ShardMegabytes: new(int32(16)), RolloutPauseSeconds: 8},
	}
}

// Router returns an Mcrouter resource with one pool of servers. It is not created yet.
func (s Sandbox) Router(name string, servers ...string) *v1alpha1.Mcrouter {
	return &v1alpha1.Mcrouter{
		ObjectMeta: s.Meta(name),
		Spec: v1alpha1.McrouterSpec{
			Route: "PoolRoute|default",
			Pools: map[string]v1alpha1.Pool{"default": {Servers: servers}},
		},
	}
}

// RunMemcached starts a memcached server that no controller manages, at <name>:11211.
func (s Sandbox) RunMemcached(name string) {
	GinkgoHelper()
	port := workload.Port("memcached", memcached.Port)
	pod := s.runOnControlPlane(corev1.Container{
		Name:  name,
		Image: Env("FLOTILLA_MEMCACHED_IMAGE"),
		Ports: []corev1.ContainerPort{port},
	})

	service := workload.Service(labels.Identity{Parent: pod, Selector: pod.Labels}, name, port)
	service.Labels = nil
	Create(service)
}

// Traffic is what a memcached client under load saw.
type Traffic struct {
	Requests int
	Failed   int
	// Stale counts the reads of a value that had been replaced or deleted.
	Stale int
}

// StartMemcachedLoad starts a client that sends requests to address, and reconnects, until stop is called.
func (s Sandbox) StartMemcachedLoad(address string) (stop func() Traffic) {
	GinkgoHelper()
	command := s.Client("memcached", "load", address)
	input, err := command.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	output, err := command.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())

	Expect(command.Start()).To(Succeed())
	DeferCleanup(func() {
		_ = input.Close()
		_ = command.Wait()
	})

	// The client prints one word once the server answers.
	var started string
	Expect(fmt.Fscanln(output, &started)).To(Equal(1))

	return func() Traffic {
		GinkgoHelper()
		Expect(input.Close()).To(Succeed())

		var traffic Traffic
		Expect(fmt.Fscanln(output, &traffic.Requests, &traffic.Failed, &traffic.Stale)).To(Equal(3))
		GinkgoWriter.Printf("Under load: %+v\n", traffic)
		Expect(traffic.Requests).To(BeNumerically(">", 100))
		return traffic
	}
}
