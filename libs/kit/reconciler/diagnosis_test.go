package reconciler_test

import (
	"context"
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
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const defaultUser = 999

var workloadKinds = []client.Object{&appsv1.StatefulSet{}, &appsv1.Deployment{}, &batchv1.Job{}}

// applyWorkloads makes a workload of each kind, named "set", "deployment" and "job", and waits for ever.
func applyWorkloads(ctx context.Context, pass *reconciler.Pass, parent *v1alpha1.Mcrouter) error {
	parts := func(name string) (metav1.ObjectMeta, *metav1.LabelSelector, corev1.PodTemplateSpec) {
		id := labels.Identity{Controller: "test", Parent: parent, Selector: map[string]string{"part": name}}
		pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}}
		return id.Meta(name), id.LabelSelector(), workload.Template(id, pod, defaultUser, parent.Spec.PodSettings)
	}

	set := &appsv1.StatefulSet{}
	set.ObjectMeta, set.Spec.Selector, set.Spec.Template = parts("set")
	set.Spec.Replicas = new(int32(2))

	deployment := &appsv1.Deployment{}
	deployment.ObjectMeta, deployment.Spec.Selector, deployment.Spec.Template = parts("deployment")

	job := &batchv1.Job{}
	job.ObjectMeta, _, job.Spec.Template = parts("job")
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever

	pass.MarkWaiting("Starting", "the pods are on their way")
	return pass.Apply(ctx, set, deployment, job)
}

func createWorkloads(namespace string, settings common.PodSettings) *v1alpha1.Mcrouter {
	GinkgoHelper()
	parent := &v1alpha1.Mcrouter{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "parent"}}
	parent.Spec.Route = "workloads"
	parent.Spec.PodSettings = settings
	parent.Spec.Pools = map[string]v1alpha1.Pool{"a": {Servers: []string{"host:1"}}}
	Expect(cluster.Create(ctx, parent)).To(Succeed())
	kittest.Await(ctx, cluster, parent, common.Ready, "Starting")
	return parent
}

var _ = Describe("A resource that waits for pods", func() {
	var (
		namespace  string
		controller *kittest.Controller
		parent     *v1alpha1.Mcrouter
		set        *appsv1.StatefulSet
	)
	// recordEvent records an event as Kubernetes' own controllers do.
	recordEvent := func(object client.Object, at time.Time, reason, message string) {
		GinkgoHelper()
		Expect(cluster.Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: namespace, GenerateName: "event-"},
			InvolvedObject: corev1.ObjectReference{Namespace: namespace, Name: object.GetName(), UID: object.GetUID()},
			Reason:         reason, Message: message, LastTimestamp: metav1.NewTime(at),
		})).To(Succeed())
	}
	createPod := func(name string, change func(*corev1.PodSpec), conditions ...corev1.PodCondition) *corev1.Pod {
		GinkgoHelper()
		template := set.Spec.Template.DeepCopy()
		pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		pod.Namespace = namespace
		pod.Name = name
		if change != nil {
			change(&pod.Spec)
		}
		Expect(cluster.Create(ctx, pod)).To(Succeed())
		pod.Status.Conditions = conditions
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
		return pod
	}
	unschedulable := func(message string) corev1.PodCondition {
		return corev1.PodCondition{Type: corev1.PodScheduled, Status: "False", Reason: "Unschedulable", Message: message}
	}
	createClaim := func() (*corev1.PersistentVolumeClaim, func(*corev1.PodSpec)) {
		GinkgoHelper()
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "data"}}
		claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
		Expect(cluster.Create(ctx, claim)).To(Succeed())
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}
		return claim, func(pod *corev1.PodSpec) { pod.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}} }
	}
	awaitStalled := func(reason string) string {
		GinkgoHelper()
		return kittest.Await(ctx, cluster, parent, common.Stalled, reason).Message
	}
	expectStillWaiting := func() {
		GinkgoHelper()
		Consistently(func() (bool, error) {
			err := kittest.Reload(ctx, cluster, parent)
			return meta.IsStatusConditionTrue(parent.Status.Conditions, common.Reconciling), err
		}, 3*reconciler.PodGracePeriod, 100*time.Millisecond).Should(BeTrue())
	}

	BeforeEach(func() {
		namespace = kittest.Namespace(ctx, cluster)
		controller = cluster.Run(ctx, testApp, namespace, "testdata/role.yaml")
		parent = createWorkloads(namespace, common.PodSettings{})
		set = kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "set")
	})

	It("is Stalled by a StatefulSet whose pod is refused, until that is made", func() {
		createPod("set-0", nil)
		recordEvent(set, time.Now(), "FailedCreate", "exceeded quota: small")
		Expect(awaitStalled("PodCannotBeMade")).To(Equal(
			"StatefulSet set cannot make a pod (FailedCreate): exceeded quota: small"))
		controller.ExpectNoWrites()

		createPod("set-1", nil)
		kittest.Await(ctx, cluster, parent, common.Reconciling, "Starting")
	})

	It("is Stalled by a Job whose pod is refused, and rewrites status only for another cause", func() {
		job := kittest.Fetch[batchv1.Job](ctx, cluster, namespace, "job")
		recordEvent(job, time.Now(), "FailedCreate", `pods "job-bcdfg" is forbidden: exceeded quota, used: pods=3`)
		first := awaitStalled("PodCannotBeMade")
		Expect(first).To(HavePrefix("Job job cannot make a pod"))

		recordEvent(job, time.Now(), "FailedCreate", `pods "job-hjklm" is forbidden: exceeded quota, used: pods=4`)
		Consistently(awaitStalled, 2*reconciler.PodGracePeriod).WithArguments("PodCannotBeMade").Should(Equal(first))
		recordEvent(job, time.Now(), "FailedCreate", `pods "job-npqrs" is forbidden: violates PodSecurity`)
		Eventually(awaitStalled).WithArguments("PodCannotBeMade").Should(ContainSubstring("PodSecurity"))
	})

	It("is Stalled by a Deployment whose pod is refused", func() {
		deployment := kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "deployment")
		deployment.Status.Conditions = []appsv1.DeploymentCondition{{
			Type: appsv1.DeploymentReplicaFailure, Status: "True", Reason: "FailedCreate", Message: "exceeded quota",
			LastTransitionTime: metav1.Now(),
		}}
		Expect(cluster.Status().Update(ctx, deployment)).To(Succeed())
		Expect(awaitStalled("PodCannotBeMade")).To(Equal(
			"Deployment deployment cannot make a pod (FailedCreate): exceeded quota"))
	})

	It("is Stalled by a pod that fits on no node, but not at once", func() {
		const message = "0/3 nodes match the selector. no new claims to deallocate, preemption: not helpful"
		pod := createPod("set-0", nil, unschedulable(message))
		Expect(awaitStalled("PodCannotBeScheduled")).To(Equal(
			"pod set-0 fits on no node (Unschedulable): 0/3 nodes match the selector."))
		stalledAt := meta.FindStatusCondition(parent.Status.Conditions, common.Stalled).LastTransitionTime
		Expect(stalledAt.Sub(pod.CreationTimestamp.Time)).To(BeNumerically(">=", reconciler.PodGracePeriod))
		controller.ExpectNoWrites()
	})

	It("waits for a claim that is being provisioned, and is Stalled by one that cannot be", func() {
		claim, mount := createClaim()
		recordEvent(claim, time.Now(), "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
		createPod("set-0", mount)
		createPod("set-1", mount, unschedulable("0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."))
		expectStillWaiting()

		recordEvent(claim, time.Now(), "ProvisioningFailed", `storageclass "fsat" not found`)
		Expect(awaitStalled("PodCannotBeScheduled")).To(Equal(
			`claim data of pod set-0 has no volume (ProvisioningFailed): storageclass "fsat" not found`))
	})

	It("is not Stalled by an old refusal, a node that is on its way, or another workload's pod", func() {
		recordEvent(set, time.Now().Add(-time.Minute), "FailedCreate", "exceeded quota")
		pod := createPod("set-0", nil, unschedulable("Insufficient memory"))
		recordEvent(pod, time.Now(), "TriggeredScaleUp", "pod triggered scale-up")
		set.Spec.Template.Labels["part"] = "another"
		createPod("another", nil, unschedulable("Insufficient memory"))
		expectStillWaiting()
	})

	It("is Stalled by a volume that cannot be mounted", func() {
		longAgo := metav1.NewTime(time.Now().Add(-time.Hour))
		scheduled := corev1.PodCondition{Type: corev1.PodScheduled, Status: "True", LastTransitionTime: longAgo}
		pod := createPod("set-0", func(pod *corev1.PodSpec) { pod.NodeName = "node" }, scheduled)
		recordEvent(pod, time.Now(), "FailedMount", `secret "typo" not found`)
		Expect(awaitStalled("PodCannotStart")).To(Equal(`pod set-0 cannot start (FailedMount): secret "typo" not found`))
	})

	It("is Stalled by a container that cannot be created", func() {
		pod := createPod("set-0", nil)
		waiting := &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: `secret "typo" not found`}
		state := corev1.ContainerState{Waiting: waiting}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: state}}
		Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
		Expect(awaitStalled("PodCannotStart")).To(Equal(
			`container main of pod set-0 cannot be created (CreateContainerConfigError): secret "typo" not found`))
	})
})
