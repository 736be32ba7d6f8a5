package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/load"
)

// Redis is a RedisCluster in a sandbox. Its members are the master and the replicas.
type Redis struct {
	*v1beta1.RedisCluster
	// Box is where clients connect from.
	Box Sandbox
	// Passwords are all that the cluster ever has. The clients of StartLoad try each.
	Passwords []string
	// LoadUser, if it is set, has those clients connect from that user's connection Secret instead.
	LoadUser string
	// LoadOptions gives their other settings.
	LoadOptions load.Settings
}

// Redis returns a cluster on emptyDirs, with a member and a Sentinel for each node. It is not created yet.
func (s Sandbox) Redis(name string) *Redis {
	cluster := &v1beta1.RedisCluster{ObjectMeta: s.Meta(name)}
	cluster.Spec.ToleRations = anyNode()
	cluster.Spec.Sentinel.Tolerations = anyNode()
	cluster.Spec.Storage.EmptyDir = &corev1.EmptyDirVolumeSource{}
	return &Redis{RedisCluster: cluster, Box: s}
}

func anyNode() []corev1.Toleration {
	return []corev1.Toleration{{Key: "node-role.kubernetes.io/control-plane", Operator: corev1.TolerationOpExists}}
}

// WithVolumes adds a PersistentVolumeClaim template to the spec.
func (r *Redis) WithVolumes() *Redis {
	r.Spec.Storage.PersistentVolumeClaim = &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec:       claimSpec("1Gi"),
	}
	return r
}

// WithTLS turns TLS on in the spec, with the controller's own CA, and has the clients of StartLoad use it.
func (r *Redis) WithTLS() *Redis {
	r.Spec.TLS = &v1beta1.TLS{}
	r.LoadUser = "default"
	return r
}

func claimSpec(size string) corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources: corev1.VolumeResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)},
		},
	}
}

// Start creates the cluster, and waits until it is Ready.
func (r *Redis) Start() *Redis {
	GinkgoHelper()
	CreateReady(r.RedisCluster)
	return r
}

// Edit changes the resource.
func (r *Redis) Edit(change func()) {
	GinkgoHelper()
	Edit(r.RedisCluster, change)
}

// Annotate sets an annotation on the resource.
func (r *Redis) Annotate(key, value string) {
	GinkgoHelper()
	r.Edit(func() { metav1.SetMetaDataAnnotation(&r.ObjectMeta, key, value) })
}

// Roll starts a rolling update of the members.
func (r *Redis) Roll() {
	GinkgoHelper()
	r.Edit(func() { r.Spec.PodAnnotations = map[string]string{"rolled": time.Now().String()} })
}

// Suspend sets spec.suspend, and waits until the controller has seen it.
func (r *Redis) Suspend() {
	GinkgoHelper()
	r.Edit(func() { r.Spec.Suspend = true })
	r.Await(common.Ready, "Suspended")
}

// Resume clears spec.suspend.
func (r *Redis) Resume() {
	GinkgoHelper()
	r.Edit(func() { r.Spec.Suspend = false })
}

// Await waits for a condition to have a reason, and returns its message.
func (r *Redis) Await(condition, reason string) string {
	GinkgoHelper()
	return Await(r.RedisCluster, condition, reason)
}

// Settle waits until the cluster and all its pods are Ready. The condition alone could date from before a fault.
func (r *Redis) Settle() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		AwaitReady(r.RedisCluster)

		pods := slices.Concat(r.Members(), r.Sentinels())
		wanted := r.Spec.Size
		if wanted > 1 {
			wanted += r.Spec.Sentinel.Replicas
		}
		g.Expect(pods).To(HaveLen(int(wanted)))
		for _, pod := range pods {
			g.Expect(workload.PodReady(&pod)).To(BeTrue(), "%s is not ready", pod.Name)
		}
	}).MustPassRepeatedly(4).Should(Succeed())
}

// ConnectionSecret waits for a user's connection Secret to exist, and returns it.
func (r *Redis) ConnectionSecret(user string) *corev1.Secret {
	GinkgoHelper()
	name := "redis-connection-" + r.Name
	if user != "default" {
		name += "." + user
	}
	return Fetch[corev1.Secret](r.Namespace, name)
}

// MemberName returns the name of the member with that ordinal.
func (r *Redis) MemberName(ordinal int) string {
	return fmt.Sprintf("redis-cluster-%s-%d", r.Name, ordinal)
}

// Members returns the pods of the master and the replicas.
func (r *Redis) Members() []corev1.Pod {
	GinkgoHelper()
	return r.pods("redis")
}

// Sentinels returns the pods of the Sentinels.
func (r *Redis) Sentinels() []corev1.Pod {
	GinkgoHelper()
	return r.pods("sentinel")
}

func (r *Redis) pods(component string) []corev1.Pod {
	GinkgoHelper()
	pods := Pods(r.Namespace, client.MatchingLabels{labels.Component: component})
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		// The predecessor's pods have only the second label.
		cluster := cmp.Or(pod.Labels[labels.Resource], pod.Labels[labels.Name])
		return cluster != r.Name
	})
}

// LabelledMasters returns the names of the pods that the master Service selects.
func (r *Redis) LabelledMasters() []string {
	GinkgoHelper()
	var names []string
	for _, pod := range Pods(r.Namespace, client.MatchingLabels{labels.Resource: r.Name, v1beta1.RoleLabel: "master"}) {
		names = append(names, pod.Name)
	}
	return names
}

// Master returns the pod that the status names as master.
func (r *Redis) Master() *corev1.Pod {
	GinkgoHelper()
	Expect(Reload(r.RedisCluster)).To(Succeed())
	return r.Box.Pod(r.Status.Master)
}

// Replica returns a member that the status does not name as master.
func (r *Redis) Replica() *corev1.Pod {
	GinkgoHelper()
	if r.Master().Name == r.MemberName(0) {
		return r.Box.Pod(r.MemberName(1))
	}
	return r.Box.Pod(r.MemberName(0))
}

// SwitchTo makes a member the master, with the switchover annotation.
func (r *Redis) SwitchTo(member string) {
	GinkgoHelper()
	// The controller acts on a change of the value, so the same member has to be asked for after another value.
	for _, value := range []string{"", member} {
		r.Annotate(v1beta1.SwitchoverAnnotation, value)
		Eventually(func(g Gomega) {
			g.Expect(Reload(r.RedisCluster)).To(Succeed())
			g.Expect(r.Status.Switchover).To(Equal(value))
		}).Should(Succeed())
	}

	r.Settle()
	Expect(r.Status.Master).To(Equal(member))
}

// Shell runs a shell script in a member's container.
func (r *Redis) Shell(pod *corev1.Pod, script string) string {
	GinkgoHelper()
	return KubectlIn(r.Namespace, "exec", pod.Name, "--container", "redis", "--", "sh", "-ec", script)
}

// CountFencings counts how often the running members have fenced themselves.
func (r *Redis) CountFencings() int {
	GinkgoHelper()
	count := 0
	for _, pod := range r.Members() {
		log := KubectlIn(r.Namespace, "logs", pod.Name, "--container", "redis")
		count += strings.Count(log, "Refusing writes")
	}
	return count
}
