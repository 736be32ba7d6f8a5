package bench

import (
	"fmt"
	"net"
	"os"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file does the work of the kubelet and of DNS. run.sh gives the suite a network and an /etc/hosts of its own.

var usedAddresses atomic.Int32

// newPodAddress returns a loopback address that no other pod has.
func newPodAddress() string {
	number := usedAddresses.Add(1)
	return net.IPv4(127, 77, byte(number/250), byte(1+number%250)).String()
}

// createPod creates a pod from a template, and marks it Ready at an address.
func (s *server) createPod(name string, template corev1.PodTemplateSpec, address string) {
	GinkgoHelper()
	template = *template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = namespace
	pod.Name = name
	Expect(s.Create(ctx, pod)).To(Succeed())

	created := pod.DeepCopy()
	pod.Status.Phase = corev1.PodRunning
	pod.Status.PodIP = address
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	// Without these, a controller would take a server that answers late for one that has exited.
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name:  container.Name,
			Ready: true,
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		})
	}
	Expect(s.Status().Patch(ctx, pod, client.MergeFrom(created))).To(Succeed())
}

// createPodsOf creates the pods of a StatefulSet, all at one address.
func (s *server) createPodsOf(set *appsv1.StatefulSet, address string) {
	GinkgoHelper()
	for ordinal := range *set.Spec.Replicas {
		s.createPod(fmt.Sprintf("%s-%d", set.Name, ordinal), set.Spec.Template, address)
	}
	s.RollOut(ctx, set)
}

func addHost(name, address string) {
	GinkgoHelper()
	Expect(os.Getenv("FLOTILLA_OWN_HOSTS")).NotTo(BeEmpty(), "run this suite with make bench")
	hosts := must(os.OpenFile("/etc/hosts", os.O_APPEND|os.O_WRONLY, 0))
	must(fmt.Fprintln(hosts, address, name))
	Expect(hosts.Close()).To(Succeed())
}
