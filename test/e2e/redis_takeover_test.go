package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// layOutAsPredecessor makes and wires up what ucloud/redis-operator leaves for r: pods
// that run as root with no configuration file, and children that r owns. That
// operator cannot run on today's Kubernetes.
func layOutAsPredecessor(r *harness.Redis, image string) {
	GinkgoHelper()
	meta := func(name, component string) metav1.ObjectMeta {
		meta := r.Box.Meta(name + r.Name)
		meta.Labels = labels.Merge(
			map[string]string{labels.ManagedBy: "redis-operator", "redis.kun/v1beta1": r.Namespace + "_" + r.Name}, r.Labels,
			map[string]string{labels.PartOf: "redis-cluster", labels.Name: r.Name, labels.Component: component})
		owner.Set(r, v1beta1.GroupVersion.WithKind("RedisCluster"), &meta)
		return meta
	}
	service := func(name, component, clusterIP string, port int32) *corev1.Service {
		meta := meta(name, component)
		return &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{
			ClusterIP: clusterIP, Selector: meta.Labels, Ports: []corev1.ServicePort{{Name: component, Port: port, TargetPort: intstr.FromInt32(port)}},
		}}
	}
	set := func(name, service, component string, pod corev1.PodSpec) *appsv1.StatefulSet {
		meta := meta(name, component)
		pod.Containers[0].Name, pod.Containers[0].Image = component, image
		pod.SecurityContext = &corev1.PodSecurityContext{RunAsUser: new(int64(0))}
		return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(3)), ServiceName: service + r.Name, Selector: &metav1.LabelSelector{MatchLabels: meta.Labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels}, Spec: pod},
		}}
	}

	members := set("redis-cluster-", "redis-cluster-", "redis", corev1.PodSpec{Containers: []corev1.Container{{
		Command:      strings.Fields("redis-server --slaveof 127.0.0.1 6379 --save 900 1 --requirepass " + r.Spec.Password + " --masterauth " + r.Spec.Password),
		WorkingDir:   "/data",
		VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data"}},
	}}})
	if claim := r.Spec.Storage.PersistentVolumeClaim.DeepCopy(); claim != nil {
		claim.OwnerReferences = members.OwnerReferences
		members.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim}
	} else {
		members.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data"}}
	}
	sentinels := set("redis-sentinel-", "redis-sentinel-headless-", "sentinel", corev1.PodSpec{
		Containers: []corev1.Container{{
			Command:      []string{"sh", "-c", "cp /config/sentinel.conf /tmp && exec redis-server /tmp/sentinel.conf --sentinel"},
			VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/config"}},
		}},
		Volumes: []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: "redis-sentinel-" + r.Name},
		}}}},
	})
	for _, object := range []client.Object{
		&corev1.ConfigMap{ObjectMeta: meta("redis-sentinel-", "sentinel"), Data: map[string]string{"sentinel.conf": "protected-mode no\n"}},
		service("redis-cluster-", "redis", "None", 6379),
		service("redis-sentinel-", "sentinel", "", 26379),
		service("redis-sentinel-headless-", "sentinel", "None", 26379),
		&policyv1.PodDisruptionBudget{ObjectMeta: meta("redis-cluster-", "redis"), Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: new(intstr.FromInt32(2)), Selector: members.Spec.Selector,
		}},
		members, sentinels,
	} {
		Expect(harness.Cluster.Create(ctx, object, client.FieldOwner("redis-operator"))).To(Succeed())
	}

	for _, last := range []string{r.Member(2), sentinels.Name + "-2"} {
		harness.AwaitSuccessor(&corev1.Pod{ObjectMeta: r.Box.Meta(last)})
	}
	master := r.Box.Pod(r.Member(1))
	r.Do(master, "SLAVEOF", "NO", "ONE")
	for _, pod := range r.Pods("redis") {
		r.Do(&pod, "CONFIG", "SET", "appendonly", "yes")
		r.Do(&pod, "CONFIG", "SET", "slave-priority", "1")
		if pod.Name != master.Name {
			r.Do(&pod, "SLAVEOF", master.Status.PodIP, "6379")
		}
	}
	r.Do(master, "SET", "old", "data")
	Eventually(r.Do).WithArguments(master, "INFO", "replication").Should(MatchRegexp(`(?s)state=online.*state=online`))
	for _, pod := range r.Pods("sentinel") {
		r.Do(&pod, "SENTINEL", "MONITOR", "mymaster", master.Status.PodIP, "6379", "2")
		r.Do(&pod, "SENTINEL", "SET", "mymaster", "auth-pass", r.Spec.Password, "down-after-milliseconds", "5000", "failover-timeout", "3000")
		// Before Redis 7, it would stay on the connection that it made without the password.
		r.Do(&pod, "SENTINEL", "RESET", "*")
	}
}

var _ = DescribeTable("Taking over the predecessor's Redis cluster loses nothing", harness.Needs(redis),
	func(volumes bool) {
		r := harness.NewSandbox().Redis("old")
		harness.Do("kubectl", "label", "namespace", r.Namespace, "--overwrite", "pod-security.kubernetes.io/enforce=baseline")
		// The predecessor put these in its selectors.
		r.Labels = map[string]string{"team": "shop", labels.ManagedBy: "Helm"}
		r.Spec.Password, r.Spec.Suspend, r.Passwords = "secret", true, []string{"secret"}
		// Not the default, so that keeping it shows. It is also the oldest layout of files.
		image := strings.Fields(harness.Env("FLOTILLA_REDIS_IMAGES"))[1]
		if volumes {
			image = strings.Fields(harness.Env("FLOTILLA_REDIS_IMAGES"))[0]
			r.WithVolumes()
			r.Spec.Config = map[string]string{"maxmemory-policy": "allkeys-lru"}
			r.Spec.Resources = &corev1.ResourceRequirements{
				Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("210Mi")},
			}
		}
		Expect(harness.Cluster.Create(ctx, r.RedisCluster)).To(Succeed())
		layOutAsPredecessor(r, image)
		// More than two thirds of the limit, which the predecessor allowed.
		const megabytes = 150
		reason := v1beta1.NoVolumes
		if volumes {
			writeMegabytes(r, r.Box.Pod(r.Member(1)), "large", megabytes)
			reason = "NoMaxMemory"
		}
		address := kittest.Fetch[corev1.Service](ctx, harness.Cluster, r.Namespace, "redis-sentinel-old").Spec.ClusterIP

		r.Edit(func() { r.Spec.Suspend = false })
		Expect(r.Await(common.Stalled, "TakeoverNotRequested")).To(ContainSubstring(v1beta1.TakeoverAnnotation))
		Expect(r.Box.PodsOf(redis)).To(BeEmpty())

		// The clients need the master Service, which comes with the takeover. This holds the roll for them.
		r.Edit(func() { r.Spec.ShutdownConfigMap = "not-there" })
		r.Annotate(v1beta1.TakeoverAnnotation, "true")
		r.Await(common.Stalled, "ShutdownScriptMissing")
		r.Lossless(func() {
			r.Edit(func() { r.Spec.ShutdownConfigMap = "" })
			r.Await(v1beta1.Protected, reason)
		})

		Expect(r.Do(r.Master(), "GET", "old")).To(Equal("data"))
		if volumes {
			By("giving it the default maxmemory only once the data fits")
			Expect(strings.Fields(r.Do(r.Master(), "KEYS", "large*"))).To(HaveLen(megabytes))
			r.Do(r.Master(), "EVAL", `return redis.call('DEL', unpack(redis.call('KEYS', 'large*')))`, 0)
			r.Await(v1beta1.Protected, "AllPromises")
			Eventually(r.Info).WithArguments(r.Master(), "maxmemory:").Should(ConsistOf(fmt.Sprint("maxmemory:", 140<<20)))
		}
		r.Data()
		Expect(r.Status.SentinelIP).To(Equal(address))
		for _, pod := range r.Box.PodsOf(redis) {
			Expect(pod.Spec.Containers[0].Image).To(Equal(image))
			Expect(pod.Spec.SecurityContext.RunAsNonRoot).To(HaveValue(BeTrue()))
		}
		for _, pod := range r.Pods("redis") {
			Eventually(r.Info).WithArguments(&pod, "aof_enabled", "aof_last_").Should(ContainElements(
				"aof_enabled:1", "aof_last_write_status:ok", "aof_last_bgrewrite_status:ok"))
		}
		Expect(harness.Do("kubectl", "get", "--namespace", r.Namespace, "configmaps,pvc", "--output", "yaml")).NotTo(ContainSubstring("ownerReferences"))
	},
	Entry("without volumes", harness.Slow, false),
	Entry("with volumes whose files are root's", harness.Slow, true),
)
