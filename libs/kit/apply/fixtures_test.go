package apply_test

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Each function in this file builds a desired object from scratch, in the namespace of the current spec.

// name is the name of every object.
const name = "child"

var port = workload.Port("main", 8000)

// builders has an entry for every kind that a controller creates.
var builders = map[string]func() client.Object{
	"ConfigMap":             func() client.Object { return configMap() },
	"CronJob":               func() client.Object { return cronJob() },
	"Deployment":            func() client.Object { return deployment() },
	"Ingress":               func() client.Object { return ingress() },
	"Job":                   func() client.Object { return job() },
	"Mcrouter":              func() client.Object { return mcrouter() },
	"Memcached":             func() client.Object { return memcached() },
	"PersistentVolumeClaim": func() client.Object { return claim() },
	"PodDisruptionBudget":   func() client.Object { return budget() },
	"PodMonitor":            func() client.Object { return monitoringTarget().PodMonitor(nil) },
	"PrometheusRule":        func() client.Object { return monitoringTarget().PrometheusRule(nil) },
	"Rabbitmq":              func() client.Object { return rabbitmq() },
	"Secret":                func() client.Object { return secret() },
	"Service":               func() client.Object { return service() },
	"StatefulSet":           func() client.Object { return statefulSet() },
	"headless Service":      func() client.Object { return workload.HeadlessService(identity(), name, port) },
	"custom kind":           func() client.Object { return widget() },
}

func identity() labels.Identity {
	return labels.Identity{
		Controller: "test",
		Parent:     &metav1.ObjectMeta{Namespace: namespace, Name: "parent"},
		Selector:   map[string]string{"app": "test"},
	}
}

func podTemplate() corev1.PodTemplateSpec {
	podName := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}
	container := corev1.Container{
		Name:  "main",
		Image: "server:1",
		Args:  []string{"-a", "-b"},
		// The server defaults the protocol of the second port.
		Ports: []corev1.ContainerPort{port, {Name: "admin", ContainerPort: 8001}},
		Env: []corev1.EnvVar{
			{Name: "PLAIN", Value: "text"},
			{Name: "POD", ValueFrom: podName},
		},
		// The server stores the first two as "1" and "1Gi".
		Resources:     workload.DefaultResources("1000m", "1024Mi", "2Gi"),
		LivenessProbe: workload.TCPProbe(port, 10, 3),
		VolumeMounts:  []corev1.VolumeMount{{Name: "scratch", MountPath: "/scratch"}},
	}

	pod := corev1.PodSpec{
		Containers: []corev1.Container{container},
		Volumes: []corev1.Volume{{
			Name:         "scratch",
			VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}},
		}},
	}
	settings := common.PodSettings{
		NodeSelector: map[string]string{"disk": "fast"},
		Tolerations:  []corev1.Toleration{{Key: "reserved", Operator: corev1.TolerationOpExists}},
	}
	return workload.Template(identity(), pod, 1000, settings)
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
			Replicas:    new(int32(3)),
			ServiceName: name,
			Selector:    identity().LabelSelector(),
			Template:    podTemplate(),
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{
				ObjectMeta: metav1.ObjectMeta{Name: "data"},
				Spec:       claim().Spec,
			}},
		},
	}
}

func claim() *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: identity().Meta(name),
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
			},
		},
	}
}

func jobSpec() batchv1.JobSpec {
	template := podTemplate()
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return batchv1.JobSpec{Template: template}
}

func cronJob() *batchv1.CronJob {
	return &batchv1.CronJob{
		ObjectMeta: identity().Meta(name),
		Spec: batchv1.CronJobSpec{
			Schedule:    "5 * * * *",
			JobTemplate: batchv1.JobTemplateSpec{Spec: jobSpec()},
		},
	}
}

func job() *batchv1.Job {
	built := &batchv1.Job{ObjectMeta: identity().Meta(name), Spec: jobSpec()}
	built.Spec.BackoffLimit = new(int32(3))
	// The server gives a Job without labels those of its pods. With only those, removing the Job's
	// labels would change nothing.
	built.Labels["step"] = "first"
	return built
}

func service() *corev1.Service {
	return workload.Service(identity(), name, port)
}

func budget() *policyv1.PodDisruptionBudget {
	return workload.PodDisruptionBudget(identity(), name)
}

func ingress() *networkingv1.Ingress {
	path := networkingv1.HTTPIngressPath{
		Path:     "/",
		PathType: new(networkingv1.PathTypePrefix),
		Backend: networkingv1.IngressBackend{
			Service: &networkingv1.IngressServiceBackend{Name: name, Port: networkingv1.ServiceBackendPort{Number: 80}},
		},
	}
	rule := networkingv1.IngressRule{Host: "a.example.com"}
	rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{path}}

	return &networkingv1.Ingress{
		ObjectMeta: identity().Meta(name),
		Spec: networkingv1.IngressSpec{
			Rules: []networkingv1.IngressRule{rule},
			TLS:   []networkingv1.IngressTLS{{Hosts: []string{rule.Host}, SecretName: name}},
		},
	}
}

func configMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: identity().Meta(name),
		Data:       map[string]string{"a": "1", "b": "2"},
	}
}

func secret() *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: identity().Meta(name),
		Data:       map[string][]byte{"password": []byte("opensesame"), "user": []byte("me")},
	}
}

func monitoringTarget() monitoring.Target {
	return monitoring.Target{
		Identity: identity(),
		Name:     name,
		Kind:     "Test",
		Port:     "metrics",
		Interval: time.Minute,
		Alerts: []monitoring.Alert{{
			Name:     "Down",
			Expr:     "up{$pods} == 0",
			For:      time.Minute,
			Severity: monitoring.Warning,
			Summary:  "down",
		}},
	}
}

func memcached() *v1alpha1.Memcached {
	return &v1alpha1.Memcached{
		ObjectMeta: identity().Meta(name),
		Spec:       v1alpha1.MemcachedSpec{Megabytes: new(int32(64)), Shards: 3},
	}
}

func mcrouter() *v1alpha1.Mcrouter {
	return &v1alpha1.Mcrouter{
		ObjectMeta: identity().Meta(name),
		Spec: v1alpha1.McrouterSpec{
			Route: "PoolRoute|a",
			Pools: map[string]v1alpha1.Pool{
				"a": {Servers: []string{"a-0:1", "a-1:1"}},
				"b": {Servers: []string{"b-0:1"}},
			},
			RouterSettings: v1alpha1.RouterSettings{
				Replicas: new(int32(2)),
				PodSettings: common.PodSettings{
					NodeSelector: map[string]string{"disk": "fast"},
					Env:          []corev1.EnvVar{{Name: "A", Value: "1"}},
				},
			},
		},
	}
}

func rabbitmq() *v1alpha1.Rabbitmq {
	return &v1alpha1.Rabbitmq{
		ObjectMeta: identity().Meta(name),
		Spec:       v1alpha1.RabbitmqSpec{AuthSecret: name},
	}
}

// widget is of a kind for which there is no Go type. Its CRD is in testdata.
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
