package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/owner"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// predecessorShutdown does what the predecessor's hook does: a master asks a replica to take over, and waits 20 s.
const predecessorShutdown = `id=$(awk '$3 ~ /myself,master/ { print $1 }' /data/nodes.conf)
[ -n "$id" ] || exit 0
replica=$(awk -v id="$id" '$4 == id { sub(/:.*/, "", $2); print $2; exit }' /data/nodes.conf)
redis-cli -h "$replica" -a "$REDIS_PASSWORD" CLUSTER FAILOVER
sleep 20
`

// predecessorShards lays out what ucloud/redis-cluster-operator leaves for a DistributedRedisCluster: pods that run
// as root with Redis's own defaults, and children that the resource owns. That operator cannot run on today's
// Kubernetes.
type predecessorShards struct {
	r     *harness.Sharded
	image string
}

// create creates the children, and forms the cluster. The master of the second shard is its second pod.
func (p predecessorShards) create() {
	GinkgoHelper()
	r := p.r
	objects := []client.Object{
		&corev1.ConfigMap{
			ObjectMeta: p.meta("redis-cluster-"+r.Name, nil),
			Data: map[string]string{
				"redis.conf":  "",
				"fix-ip.sh":   "#!/bin/sh\nexec \"$@\"\n",
				"shutdown.sh": predecessorShutdown,
			},
		},
		p.service(p.meta(r.Name, nil), ""),
	}
	for shard := range 3 {
		ofShard := map[string]string{harness.ShardLabel: r.ShardName(shard)}
		set := p.statefulSet(p.meta(r.ShardName(shard), ofShard), fmt.Sprintf("%s-%d", r.Name, shard))
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: p.meta(set.Name, ofShard)}
		budget.Spec.MaxUnavailable = new(intstr.FromInt32(1))
		budget.Spec.Selector = set.Spec.Selector
		objects = append(objects, set, budget, p.service(p.meta(set.Spec.ServiceName, ofShard), corev1.ClusterIPNone))
	}
	for _, object := range objects {
		harness.Create(object, client.FieldOwner("redis-cluster-operator"))
	}

	plain := harness.PlainShards{Box: r.Box, Password: r.Password}
	for shard := range 3 {
		master := r.Box.AwaitPodReady(fmt.Sprint(r.ShardName(shard), "-", shard%2))
		replica := r.Box.AwaitPodReady(fmt.Sprint(r.ShardName(shard), "-", 1-shard%2))
		plain.Shards = append(plain.Shards, []*corev1.Pod{master, replica})
	}
	plain.Form(3)
}

func (p predecessorShards) container() corev1.Container {
	password := &corev1.SecretKeySelector{Key: "password"}
	password.Name = p.r.Spec.PasswordSecret.Name
	shell := func(script string) *corev1.ExecAction {
		return &corev1.ExecAction{Command: []string{"/bin/sh", "-c", script}}
	}

	return corev1.Container{
		Name:  "redis",
		Image: p.image,
		Command: []string{
			"/conf/fix-ip.sh", "redis-server", "/conf/redis.conf",
			"--cluster-enabled yes", "--cluster-config-file /data/nodes.conf",
			"--requirepass '$(REDIS_PASSWORD)'", "--masterauth '$(REDIS_PASSWORD)'",
		},
		WorkingDir: "/data",
		Ports:      []corev1.ContainerPort{{Name: "client", ContainerPort: 6379}, {Name: "gossip", ContainerPort: 16379}},
		Env: []corev1.EnvVar{
			{Name: "POD_IP", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}}},
			{Name: "REDIS_PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: password}},
		},
		VolumeMounts:   []corev1.VolumeMount{{Name: "redis-data", MountPath: "/data"}, {Name: "conf", MountPath: "/conf"}},
		ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: shell("redis-cli ping")}, TimeoutSeconds: 5},
		Lifecycle: &corev1.Lifecycle{
			PostStart: &corev1.LifecycleHandler{Exec: shell("echo $REDIS_PASSWORD >/data/redis_password")},
			PreStop:   &corev1.LifecycleHandler{Exec: shell("sh /conf/shutdown.sh")},
		},
	}
}

func (p predecessorShards) statefulSet(meta metav1.ObjectMeta, serviceName string) *appsv1.StatefulSet {
	scripts := harness.ConfigMapVolume("conf", "redis-cluster-"+p.r.Name)
	scripts.ConfigMap.DefaultMode = new(int32(0o755))

	set := &appsv1.StatefulSet{
		ObjectMeta: meta,
		Spec: appsv1.StatefulSetSpec{
			Replicas:    new(int32(2)),
			ServiceName: serviceName,
			Selector:    &metav1.LabelSelector{MatchLabels: meta.Labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels},
				Spec: corev1.PodSpec{
					Containers:      []corev1.Container{p.container()},
					Volumes:         []corev1.Volume{scripts},
					Tolerations:     p.r.Spec.ToleRations,
					SecurityContext: &corev1.PodSecurityContext{RunAsUser: new(int64(0))},
				},
			},
		},
	}

	storage := p.r.Spec.Storage
	if storage.Type == redisv1alpha1.StorageEphemeral {
		set.Spec.Template.Spec.Volumes = append(set.Spec.Template.Spec.Volumes, corev1.Volume{Name: "redis-data"})
		return set
	}

	claim := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "redis-data", Labels: meta.Labels}}
	claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *storage.Size}
	claim.Spec.StorageClassName = new(storage.Class)
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{claim}
	return set
}

func (p predecessorShards) service(meta metav1.ObjectMeta, clusterIP string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: meta,
		Spec: corev1.ServiceSpec{
			ClusterIP: clusterIP,
			Selector:  meta.Labels,
			Ports:     []corev1.ServicePort{{Name: "client", Port: 6379}, {Name: "gossip", Port: 16379}},
		},
	}
}

func (p predecessorShards) meta(name string, extraLabels map[string]string) metav1.ObjectMeta {
	r := p.r
	meta := r.Box.Meta(name)
	meta.Labels = labels.Merge(
		map[string]string{"managed-by": "redis-cluster-operator", harness.ShardedClusterLabel: r.Name},
		r.Labels,
		extraLabels,
	)
	owner.Set(r, redisv1alpha1.GroupVersion.WithKind("DistributedRedisCluster"), &meta)
	return meta
}
