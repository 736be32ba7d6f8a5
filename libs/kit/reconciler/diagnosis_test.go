package reconciler_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// createWorkloads creates a resource with routeWorkloads, and waits until it has its workloads.
func createWorkloads(namespace string, settings common.PodSettings) *v1alpha1.Mcrouter {
	GinkgoHelper()
	parent := newResource(namespace, "parent", routeWorkloads, "a")
	parent.Spec.PodSettings = settings
	Expect(cluster.Create(ctx, parent)).To(Succeed())

	kittest.Await(ctx, cluster, parent, common.Ready, "Starting")
	return parent
}

// recordEvent records an event as the controllers of Kubernetes do.
func recordEvent(object client.Object, at time.Time, reason, message string) {
	GinkgoHelper()
	namespace := object.GetNamespace()
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: namespace, GenerateName: "event-"},
		InvolvedObject: corev1.ObjectReference{Namespace: namespace, Name: object.GetName(), UID: object.GetUID()},
		Reason:         reason,
		Message:        message,
		LastTimestamp:  metav1.NewTime(at),
	}
	Expect(cluster.Create(ctx, event)).To(Succeed())
}

// createPod creates a pod from the template of set, with those conditions.
func createPod(set *appsv1.StatefulSet, name string, conditions ...corev1.PodCondition) *corev1.Pod {
	GinkgoHelper()
	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = set.Namespace
	pod.Name = name
	Expect(cluster.Create(ctx, pod)).To(Succeed())

	pod.Status.Conditions = conditions
	Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
	return pod
}

func unschedulable(message string) corev1.PodCondition {
	return corev1.PodCondition{
		Type:    corev1.PodScheduled,
		Status:  corev1.ConditionFalse,
		Reason:  corev1.PodReasonUnschedulable,
		Message: message,
	}
}

func createClaim(namespace, name string) *corev1.PersistentVolumeClaim {
	GinkgoHelper()
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
			},
		},
	}
	Expect(cluster.Create(ctx, claim)).To(Succeed())
	return claim
}

var _ = Describe("A resource that waits for pods", func() {
	var (
		namespace  string
		controller *kittest.Controller
		parent     *v1alpha1.Mcrouter
		// set is a copy, whose template a spec can change before it calls createPod.
		set *appsv1.StatefulSet
	)

	awaitStalled := func(reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, parent, common.Stalled, reason).Message
	}
	expectStillWaiting := func() {
		GinkgoHelper()
		isReconciling := func() (bool, error) {
			err := kittest.Reload(ctx, cluster, parent)
			return meta.IsStatusConditionTrue(parent.Status.Conditions, common.Reconciling), err
		}
		Consistently(isReconciling, 3*reconciler.PodGracePeriod, 100*time.Millisecond).Should(BeTrue())
	}

	BeforeEach(func() {
		namespace = kittest.Namespace(ctx, cluster)
		controller = startController(namespace)
		parent = createWorkloads(namespace, common.PodSettings{})
		set = kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "set")
	})

	It("is Stalled by a StatefulSet that cannot create a pod, until the pod exists", func() {
		createPod(set, "set-0")
		recordEvent(set, time.Now(), "FailedCreate", "exceeded quota: small")

		message := awaitStalled("PodCannotBeMade")
		Expect(message).To(Equal("StatefulSet set cannot make a pod (FailedCreate): exceeded quota: small"))
		controller.ExpectNoWrites()

		createPod(set, "set-1")
		kittest.Await(ctx, cluster, parent, common.Reconciling, "Starting")
	})

	It("is Stalled by a Job that cannot create a pod, and changes the message only for another cause", func() {
		job := kittest.Fetch[batchv1.Job](ctx, cluster, namespace, "job")
		recordEvent(job, time.Now(), "FailedCreate", `pods "job-bcdfg" is forbidden: exceeded quota, used: pods=3`)
		first := awaitStalled("PodCannotBeMade")
		Expect(first).To(HavePrefix("Job job cannot make a pod"))

		By("ignoring a retry that differs only in names and numbers")
		recordEvent(job, time.Now(), "FailedCreate", `pods "job-hjklm" is forbidden: exceeded quota, used: pods=4`)
		Consistently(awaitStalled, 2*reconciler.PodGracePeriod).WithArguments("PodCannotBeMade").Should(Equal(first))

		By("reporting another cause")
		recordEvent(job, time.Now(), "FailedCreate", `pods "job-npqrs" is forbidden: violates PodSecurity`)
		Eventually(awaitStalled).WithArguments("PodCannotBeMade").Should(ContainSubstring("PodSecurity"))
	})

	It("is Stalled by a Deployment that cannot create a pod", func() {
		deployment := kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "deployment")
		deployment.Status.Conditions = []appsv1.DeploymentCondition{{
			Type:               appsv1.DeploymentReplicaFailure,
			Status:             corev1.ConditionTrue,
			Reason:             "FailedCreate",
			Message:            "exceeded quota",
			LastTransitionTime: metav1.Now(),
		}}
		Expect(cluster.Status().Update(ctx, deployment)).To(Succeed())

		message := awaitStalled("PodCannotBeMade")
		Expect(message).To(Equal("Deployment deployment cannot make a pod (FailedCreate): exceeded quota"))
	})

	It("is Stalled by a pod that fits on no node, but only after the grace period", func() {
		const fromScheduler = "0/3 nodes match the selector. no new claims to deallocate, preemption: not helpful"
		pod := createPod(set, "set-0", unschedulable(fromScheduler))

		message := awaitStalled("PodCannotBeScheduled")
		Expect(message).To(Equal("pod set-0 fits on no node (Unschedulable): 0/3 nodes match the selector."))

		stalledAt := meta.FindStatusCondition(parent.Status.Conditions, common.Stalled).LastTransitionTime
		Expect(stalledAt.Sub(pod.CreationTimestamp.Time)).To(BeNumerically(">=", reconciler.PodGracePeriod))
		controller.ExpectNoWrites()
	})

	It("waits for a claim that is being provisioned, and is Stalled by one that cannot be", func() {
		claim := createClaim(namespace, "data")
		recordEvent(claim, time.Now(), "WaitForFirstConsumer", "waiting for first consumer to be created before binding")

		set.Spec.Template.Spec.Volumes = []corev1.Volume{{
			Name: "data",
			VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
			},
		}}
		createPod(set, "set-0")
		createPod(set, "set-1", unschedulable("0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."))
		expectStillWaiting()

		recordEvent(claim, time.Now(), "ProvisioningFailed", `storageclass "fsat" not found`)
		message := awaitStalled("PodCannotBeScheduled")
		Expect(message).To(Equal(`claim data of pod set-0 has no volume (ProvisioningFailed): storageclass "fsat" not found`))
	})

	It("is not Stalled by an old refusal, a node that is being added, or another workload's pod", func() {
		recordEvent(set, time.Now().Add(-time.Minute), "FailedCreate", "exceeded quota")

		pod := createPod(set, "set-0", unschedulable("Insufficient memory"))
		recordEvent(pod, time.Now(), "TriggeredScaleUp", "pod triggered scale-up")

		set.Spec.Template.Labels["part"] = "another"
		createPod(set, "another", unschedulable("Insufficient memory"))

		expectStillWaiting()
	})

	It("is Stalled by a volume that cannot be mounted", func() {
		set.Spec.Template.Spec.NodeName = "node"
		pod := createPod(set, "set-0", corev1.PodCondition{
			Type:               corev1.PodScheduled,
			Status:             corev1.ConditionTrue,
			LastTransitionTime: metav1.NewTime(time.Now().Add(-time.Hour)),
		})
		recordEvent(pod, time.Now(), "FailedMount", `secret "typo" not found`)

		message := awaitStalled("PodCannotStart")
		Expect(message).To(Equal(`pod set-0 cannot start (FailedMount): secret "typo" not found`))
	})

	It("is Stalled by a container that cannot be created", func() {
		pod := createPod(set, "set-0")
		waiting := &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: `secret "typo" not found`}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name:  "main",
			State: corev1.ContainerState{Waiting: waiting},
		}}
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())

		const want = `container main of pod set-0 cannot be created (CreateContainerConfigError): secret "typo" not found`
		Expect(awaitStalled("PodCannotStart")).To(Equal(want))
	})
})
