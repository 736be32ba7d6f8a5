package harness

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Pods lists pods, sorted by name.
func Pods(namespace string, options ...client.ListOption) []corev1.Pod {
	GinkgoHelper()
	var pods corev1.PodList
	Expect(Cluster.List(ctx, &pods, append(options, client.InNamespace(namespace))...)).To(Succeed())
	return pods.Items
}

// ReadyPods returns the pods that are Ready.
func ReadyPods(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !workload.PodReady(&pod) })
}

// PodsExcept returns the pods other than the named one.
func PodsExcept(pods []corev1.Pod, name string) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return pod.Name == name })
}

// ContainerIDs identifies the containers of pods. The result changes when one is replaced or restarted.
func ContainerIDs(pods []corev1.Pod) []string {
	var ids []string
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			ids = append(ids, fmt.Sprintf("%s %s %d", pod.Name, container.ContainerID, container.RestartCount))
		}
	}
	return ids
}

// Replace deletes a pod, and returns its replacement once that is Ready.
func Replace(pod *corev1.Pod) *corev1.Pod {
	GinkgoHelper()
	Delete(pod)
	return AwaitReplacement(pod)
}

// AwaitReplacement waits for another pod of the same name to be Ready, and returns it.
func AwaitReplacement(old *corev1.Pod) *corev1.Pod {
	GinkgoHelper()
	pod := old.DeepCopy()
	Eventually(func(g Gomega) {
		g.Expect(Reload(pod)).To(Succeed())
		g.Expect(pod.UID).NotTo(Equal(old.UID), "pod %s was not replaced", old.Name)
		g.Expect(workload.PodReady(pod)).To(BeTrue(), "pod %s is not Ready", old.Name)
	}).WithPolling(FastPolling).Should(Succeed())
	return pod
}

// AwaitReplacements is AwaitReplacement for several pods.
func AwaitReplacements(pods []corev1.Pod) {
	GinkgoHelper()
	for i := range pods {
		AwaitReplacement(&pods[i])
	}
}

// AwaitRestart waits until the first container of a pod has been restarted.
func AwaitRestart(old *corev1.Pod) {
	GinkgoHelper()
	restarts := old.Status.ContainerStatuses[0].RestartCount
	pod := old.DeepCopy()
	Eventually(func(g Gomega) {
		g.Expect(Reload(pod)).To(Succeed())
		g.Expect(pod.Status.ContainerStatuses[0].RestartCount).To(BeNumerically(">", restarts))
	}).Should(Succeed(), "pod %s did not restart", old.Name)
}
