package kittest

import (
	"context"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The helpers in this file do what the kubelet and the workload controllers would do.

const addressAnnotation = "test.flotilla.dev/address"

// AddressOf returns the address that RunPod was given for pod. The servers in a test differ by port
// and not by pod IP, because some systems have only one loopback address.
func AddressOf(pod *corev1.Pod) string {
	return pod.Annotations[addressAnnotation]
}

// RunPod creates a Ready pod from a workload's template. In a namespace from Namespace, that also
// checks the template against the restricted Pod Security Standard. address is where the process
// that stands in for the pod listens.
func (c *Cluster) RunPod(
	ctx context.Context, namespace, name string, template corev1.PodTemplateSpec, address string,
) *corev1.Pod {
	ginkgo.GinkgoHelper()
	template = *template.DeepCopy()

	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = namespace
	pod.Name = name
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, addressAnnotation, address)
	gomega.Expect(c.Create(ctx, pod)).To(gomega.Succeed())

	pending := pod.DeepCopy()
	pod.Status = corev1.PodStatus{
		Phase:      corev1.PodRunning,
		PodIP:      "127.0.0.1",
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}
	gomega.Expect(c.Status().Patch(ctx, pod, client.MergeFrom(pending))).To(gomega.Succeed())
	return pod
}

// RollOut gives a Deployment, StatefulSet or DaemonSet the status of a finished rollout. For a
// DaemonSet, that is a rollout to one node.
func (c *Cluster) RollOut(ctx context.Context, workload client.Object) {
	ginkgo.GinkgoHelper()
	// The update is retried, because the controller may write the workload at the same time.
	gomega.Eventually(func() error {
		if err := Reload(ctx, c, workload); err != nil {
			return err
		}
		if err := setRolledOut(workload); err != nil {
			return err
		}
		return c.Status().Update(ctx, workload)
	}).Should(gomega.Succeed())
}

func setRolledOut(workload client.Object) error {
	switch workload := workload.(type) {
	case *appsv1.Deployment:
		workload.Status = appsv1.DeploymentStatus{
			ObservedGeneration: workload.Generation,
			Replicas:           *workload.Spec.Replicas,
			UpdatedReplicas:    *workload.Spec.Replicas,
			ReadyReplicas:      *workload.Spec.Replicas,
		}
	case *appsv1.StatefulSet:
		workload.Status = appsv1.StatefulSetStatus{
			ObservedGeneration: workload.Generation,
			Replicas:           *workload.Spec.Replicas,
			UpdatedReplicas:    *workload.Spec.Replicas,
			ReadyReplicas:      *workload.Spec.Replicas,
		}
	case *appsv1.DaemonSet:
		workload.Status = appsv1.DaemonSetStatus{
			ObservedGeneration:     workload.Generation,
			DesiredNumberScheduled: 1,
			UpdatedNumberScheduled: 1,
			NumberReady:            1,
		}
	default:
		return gomega.StopTrying(fmt.Sprintf("%T has no rollout", workload))
	}
	return nil
}
