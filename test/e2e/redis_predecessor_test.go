package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// predecessorRedis lays out what ucloud/redis-operator leaves for a RedisCluster: pods that run as root with no
// configuration file, and children that the resource owns. That operator cannot run on today's Kubernetes.
type predecessorRedis struct {
	r     *harness.Redis
	image string
}

// create creates the children, and configures replication and the Sentinels. Member 1 becomes the master.
func (p predecessorRedis) create() {
	GinkgoHelper()
	members := p.members()
	sentinels := p.sentinels()
	objects := []client.Object{
		&corev1.ConfigMap{
			ObjectMeta: p.meta("redis-sentinel-", "sentinel"),
			Data:       map[string]string{"sentinel.conf": "protected-mode no\n"},
		},
		p.service("redis-cluster-", "redis", corev1.ClusterIPNone, 6379),
		p.service("redis-sentinel-", "sentinel", "", 26379),
		p.service("redis-sentinel-headless-", "sentinel", corev1.ClusterIPNone, 26379),
		&policyv1.PodDisruptionBudget{
			ObjectMeta: p.meta("redis-cluster-", "redis"),
			Spec: policyv1.PodDisruptionBudgetSpec{
				MinAvailable: new(intstr.FromInt32(2)),
				Selector:     members.Spec.Selector,
			},
		},
		members,
		sentinels,
	}
	for _, object := range objects {
		harness.Create(object, client.FieldOwner("redis-operator"))
	}

	// These StatefulSets start their pods in order.
	p.r.Box.AwaitPodReady(members.Name + "-2")
	p.r.Box.AwaitPodReady(sentinels.Name + "-2")
	p.configure(p.r.Box.Pod(p.r.MemberName(1)))
}

func (p predecessorRedis) configure(master *corev1.Pod) {
	GinkgoHelper()
	r := p.r
	r.Do(master, "SLAVEOF", "NO", "ONE")
	for _, pod := range r.Members() {
		r.Do(&pod, "CONFIG", "SET", "appendonly", "yes")
		r.Do(&pod, "CONFIG", "SET", "slave-priority", "1")
		if pod.Name != master.Name {
			r.Do(&pod, "SLAVEOF", master.Status.PodIP, "6379")
		}
	}

	r.Do(master, "SET", "old", "data")
	Eventually(r.Do).WithArguments(master, "INFO", "replication").Should(MatchRegexp(`(?s)state=online.*state=online`))

	for _, pod := range r.Sentinels() {
		r.Do(&pod, "SENTINEL", "MONITOR", "mymaster", master.Status.PodIP, "6379", "2")
		r.Do(&pod, "SENTINEL", "SET", "mymaster",
			"auth-pass", r.Spec.Password, "down-after-milliseconds", "5000", "failover-timeout", "3000")
		// Before Redis 7, Sentinel would keep the connection that it opened without the password.
		r.Do(&pod, "SENTINEL", "RESET", "*")
	}
}

func (p predecessorRedis) members() *appsv1.StatefulSet {
	password := p.r.Spec.Password
	set := p.statefulSet("redis-cluster-", "redis-cluster-", "redis", corev1.Container{
		Command: []string{
			"redis-server", "--slaveof", "127.0.0.1", "6379", "--save", "900", "1",
			"--requirepass", password, "--masterauth", password,
		},
		WorkingDir:   "/data",
		VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data"}},
	})

	claim := p.r.Spec.Storage.PersistentVolumeClaim.DeepCopy()
	if claim == nil {
		set.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data"}}
		return set
	}

	claim.OwnerReferences = set.OwnerReferences
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim}
	return set
}

func (p predecessorRedis) sentinels() *appsv1.StatefulSet {
	const start = "cp /config/sentinel.conf /tmp && exec redis-server /tmp/sentinel.conf --sentinel"
	set := p.statefulSet("redis-sentinel-", "redis-sentinel-headless-", "sentinel", corev1.Container{
		Command:      []string{"sh", "-c", start},
		VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/config"}},
	})
	set.Spec.Template.Spec.Volumes = []corev1.Volume{harness.ConfigMapVolume("config", "redis-sentinel-"+p.r.Name)}
	return set
}

func (p predecessorRedis) statefulSet(
	prefix, servicePrefix, component string, container corev1.Container,
) *appsv1.StatefulSet {
	meta := p.meta(prefix, component)
	container.Name = component
	container.Image = p.image

	return &appsv1.StatefulSet{
		ObjectMeta: meta,
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(int32(3)),
			ServiceName: servicePrefix + p.r.Name,
			Selector:    &metav1.LabelSelector{MatchLabels: meta.Labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels},
				Spec: corev1.PodSpec{
					Containers:      []corev1.Container{container},
					SecurityContext: &corev1.PodSecurityContext{RunAsUser: new(int64(0))},
				},
			},
		},
	}
}

func (p predecessorRedis) service(prefix, component, clusterIP string, port int32) *corev1.Service {
	meta := p.meta(prefix, component)
	return &corev1.Service{
		ObjectMeta: meta,
		Spec: corev1.ServiceSpec{
			ClusterIP: clusterIP,
			Selector:  meta.Labels,
			Ports:     []corev1.ServicePort{{Name: component, Port: port, TargetPort: intstr.FromInt32(port)}},
		},
	}
}

func (p predecessorRedis) meta(prefix, component string) metav1.ObjectMeta {
	r := p.r
	meta := r.Box.Meta(prefix + r.Name)
	meta.Labels = labels.Merge(
		map[string]string{labels.ManagedBy: "redis-operator", "redis.kun/v1beta1": r.Namespace + "_" + r.Name},
		r.Labels,
		map[string]string{labels.PartOf: "redis-cluster", labels.Name: r.Name, labels.Component: component},
	)
	owner.Set(r, v1beta1.GroupVersion.WithKind("RedisCluster"), &meta)
	return meta
}
