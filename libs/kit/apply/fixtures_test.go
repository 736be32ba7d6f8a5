package apply_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	crds        = "../../../deploy/%s-controller/chart/generated/crds"
	name        = "child"
	predecessor = "old-operator"
)

var (
	ctx       = context.Background()
	cluster   *kittest.Cluster
	applier   apply.Applier
	writes    kittest.Writes
	namespace string
)

var _ = BeforeSuite(func() {
	scheme, err := app.App{AddToScheme: v1alpha1.AddToScheme}.Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, "testdata", kittest.Tool("monitoring-crds"), fmt.Sprintf(crds, "mcrouter"),
		fmt.Sprintf(crds, "memcached"), fmt.Sprintf(crds, "openstack")+"/rabbitmqs.yaml")
	counted, err := client.New(writes.Watch(cluster.Config), client.Options{Scheme: scheme})
	Expect(err).NotTo(HaveOccurred())
	applier = apply.Applier{Client: counted, Reader: counted, Predecessors: []string{predecessor}, Memo: &apply.Memo{}}
})

var _ = BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

// kinds builds a fresh desired object of every kind that a controller creates.
var kinds = map[string]func() client.Object{
	"Deployment":          func() client.Object { return deployment() },
	"StatefulSet":         func() client.Object { return statefulSet() },
	"CronJob":             func() client.Object { return cronJob() },
	"Job":                 func() client.Object { return job() },
	"claim":               func() client.Object { return claim() },
	"Memcached":           func() client.Object { return memcached() },
	"Rabbitmq":            func() client.Object { return rabbitmq() },
	"Ingress":             func() client.Object { return ingress() },
	"Service":             func() client.Object { return service() },
	"headless Service":    func() client.Object { return workload.HeadlessService(identity(), name, port) },
	"ConfigMap":           func() client.Object { return configMap() },
	"Secret":              func() client.Object { return secret() },
	"PodDisruptionBudget": func() client.Object { return workload.PodDisruptionBudget(identity(), name) },
	"PodMonitor":          func() client.Object { return target().PodMonitor(nil) },
	"PrometheusRule":      func() client.Object { return prometheusRule() },
	"Mcrouter":            func() client.Object { return mcrouter() },
	"custom kind":         func() client.Object { return widget() },
}

var port = workload.Port("main", 8000)

func identity() labels.Identity {
	return labels.Identity{
		Controller: "test",
		Parent:     &metav1.ObjectMeta{Namespace: namespace, Name: "parent"},
		Selector:   map[string]string{"app": "test"},
	}
}

func podTemplate() corev1.PodTemplateSpec {
	return workload.Template(identity(), corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:  "main",
			Image: "server:1",
			Args:  []string{"-a", "-b"},
			// The second port leaves its protocol to the server.
			Ports: []corev1.ContainerPort{port, {Name: "admin", ContainerPort: 8001}},
			Env: []corev1.EnvVar{
				{Name: "PLAIN", Value: "text"},
				{Name: "POD", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}},
			},
			Resources:     workload.DefaultResources("1000m", "1024Mi", "2Gi"),
			LivenessProbe: workload.TCPProbe(port, 10, 3),
			VolumeMounts:  []corev1.VolumeMount{{Name: "scratch", MountPath: "/scratch"}},
		}},
		Volumes: []corev1.Volume{
			{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		},
	}, 1000, common.PodSettings{
		NodeSelector: map[string]string{"disk": "fast"},
		Tolerations:  []corev1.Toleration{{Key: "reserved", Operator: corev1.TolerationOpExists}},
	})
}

func deployment() *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: identity().Meta(name),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(3)),
			Selector: identity().LabelSelector(),
			Template: podTemplate(),
		},
	}
}

func statefulSet() *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: identity().Meta(name),
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(3)), ServiceName: name, Selector: identity().LabelSelector(), Template: podTemplate(),
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{
				ObjectMeta: metav1.ObjectMeta{Name: "data"},
				Spec: corev1.PersistentVolumeClaimSpec{
					AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
					Resources: corev1.VolumeResourceRequirements{
						Requests: corev1.ResourceList{"storage": resource.MustParse("1Gi")},
					},
				},
			}},
		},
	}
}

func cronJob() *batchv1.CronJob {
	template := podTemplate()
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return &batchv1.CronJob{
		ObjectMeta: identity().Meta(name),
		Spec: batchv1.CronJobSpec{
			Schedule:    "5 * * * *",
			JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{Template: template}},
		},
	}
}

func job() *batchv1.Job {
	built := &batchv1.Job{ObjectMeta: identity().Meta(name), Spec: cronJob().Spec.JobTemplate.Spec}
	built.Spec.BackoffLimit = new(int32(3))
	// A Job without labels is given its pods', which must not pass for all of its own.
	built.Labels["step"] = "first"
	return built
}

func claim() *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: identity().Meta(name),
		Spec:       statefulSet().Spec.VolumeClaimTemplates[0].Spec,
	}
}

func memcached() *v1alpha1.Memcached {
	return &v1alpha1.Memcached{
		ObjectMeta: identity().Meta(name),
		Spec:       v1alpha1.MemcachedSpec{Megabytes: new(int32(64)), Shards: 3},
	}
}

func rabbitmq() *v1alpha1.Rabbitmq {
	return &v1alpha1.Rabbitmq{ObjectMeta: identity().Meta(name), Spec: v1alpha1.RabbitmqSpec{AuthSecret: name}}
}

func service() *corev1.Service { return workload.Service(identity(), name, port) }

func ingress() *networkingv1.Ingress {
	backend := networkingv1.IngressBackend{
		Service: &networkingv1.IngressServiceBackend{Name: name, Port: networkingv1.ServiceBackendPort{Number: 80}},
	}
	rule := networkingv1.IngressRule{Host: "a.example.com"}
	rule.HTTP = &networkingv1.HTTPIngressRuleValue{
		Paths: []networkingv1.HTTPIngressPath{{Path: "/", PathType: new(networkingv1.PathTypePrefix), Backend: backend}},
	}
	return &networkingv1.Ingress{ObjectMeta: identity().Meta(name), Spec: networkingv1.IngressSpec{
		Rules: []networkingv1.IngressRule{rule},
		TLS:   []networkingv1.IngressTLS{{Hosts: []string{rule.Host}, SecretName: name}},
	}}
}

func configMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: identity().Meta(name), Data: map[string]string{"a": "1", "b": "2"}}
}

func secret() *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: identity().Meta(name),
		Data:       map[string][]byte{"password": []byte("opensesame"), "user": []byte("me")},
	}
}

func target() monitoring.Target {
	return monitoring.Target{
		Identity: identity(), Name: name, Kind: "Test", Port: "metrics", Interval: time.Minute,
		Alerts: []monitoring.Alert{
			{Name: "Down", Expr: "up{$pods} == 0", For: time.Minute, Severity: monitoring.Warning, Summary: "down"},
		},
	}
}

func prometheusRule() *monitoringv1.PrometheusRule { return target().PrometheusRule(nil) }

func mcrouter() *v1alpha1.Mcrouter {
	return &v1alpha1.Mcrouter{ObjectMeta: identity().Meta(name), Spec: v1alpha1.McrouterSpec{
		Route: "PoolRoute|a",
		Pools: map[string]v1alpha1.Pool{"a": {Servers: []string{"a-0:1", "a-1:1"}}, "b": {Servers: []string{"b-0:1"}}},
		RouterSettings: v1alpha1.RouterSettings{
			Replicas: new(int32(2)),
			PodSettings: common.PodSettings{
				NodeSelector: map[string]string{"disk": "fast"},
				Env:          []corev1.EnvVar{{Name: "A", Value: "1"}},
			},
		},
	}}
}

func widget() *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "test.flotilla.dev/v1",
		"kind":       "Widget",
		"spec": map[string]any{
			"size":  int64(1),
			"tags":  []any{"x", "y"},
			"free":  map[string]any{"nested": map[string]any{"only": "key"}},
			"pools": map[string]any{"a": map[string]any{"servers": []any{"one"}}},
		},
	}}
	object.SetNamespace(namespace)
	object.SetName(name)
	object.SetLabels(identity().Pod())
	return object
}

// converge applies desired, leaves the live object in it, and returns the reason
// and the number of writes. Afterwards a second pass must have nothing to do.
func converge(desired client.Object) (apply.Reason, int) {
	GinkgoHelper()
	again := clone(desired)
	writes.Take()
	reason, err := applier.Apply(ctx, desired, nil)
	Expect(err).NotTo(HaveOccurred())
	count := len(writes.Take())
	Expect(applier.Apply(ctx, again, nil)).To(BeZero(), "the second pass")
	Expect(writes.Take()).To(BeEmpty(), "the second pass")
	return reason, count
}

// settled creates desired and returns the live object.
func settled[T client.Object](desired T) T {
	GinkgoHelper()
	again := clone(desired)
	reason, count := converge(desired)
	Expect(reason.Cause).To(Equal(apply.Absent))
	Expect(count).To(Equal(1))
	// This also fills the memo, which must hide nothing that follows.
	expectQuiet(again)
	return desired
}

func expectQuiet(desired client.Object) {
	GinkgoHelper()
	reason, count := converge(desired)
	Expect(reason).To(BeZero())
	Expect(count).To(BeZero())
}

func expectWrites(desired client.Object, want int, detail string) {
	GinkgoHelper()
	reason, count := converge(desired)
	Expect(reason.Detail).To(ContainSubstring(detail))
	Expect(count).To(Equal(want))
}

func edit(object client.Object, change func()) {
	GinkgoHelper()
	kittest.Edit(ctx, cluster, object, change)
}

func clone[T client.Object](object T) T {
	copied, _ := object.DeepCopyObject().(T)
	return copied
}

func managers(object client.Object) []string {
	var names []string
	for _, entry := range object.GetManagedFields() {
		names = append(names, entry.Manager)
	}
	return names
}
