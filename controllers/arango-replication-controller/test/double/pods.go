package double

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	// Port is where a double in a pod serves the syncmaster's API.
	Port = 8629
	// ControlPort is where it serves Control, over plain HTTP.
	ControlPort = 8080
	// KeysVariable is the environment variable that holds its Keys, as JSON.
	KeysVariable = "KEYS"
)

// Endpoint returns the URL of the double that Objects creates under that name.
func Endpoint(namespace, name string) string {
	return fmt.Sprintf("https://%s.%s.svc:%d", name, namespace, Port)
}

// Objects returns a pod that runs a double, its Service, and newly generated Secrets. A replication
// refers to the Secrets NAME-auth and NAME-ca, and the pod itself uses NAME-keys.
func Objects(namespace, name, image string) []runtime.Object {
	keys := NewKeys(name + "." + namespace + ".svc")
	meta := metav1.ObjectMeta{
		Namespace: namespace,
		Name:      name,
		Labels:    map[string]string{"syncmaster-double": name},
	}
	keysSecret := newSecret(meta, "-keys", KeysVariable, must(json.Marshal(keys)))

	return []runtime.Object{
		keysSecret,
		newSecret(meta, "-auth", "tls.keyfile", keys.NewClientKeyfile()),
		newSecret(meta, "-ca", "ca.crt", keys.CA),
		newService(meta),
		newPod(meta, image, keysSecret.Name),
	}
}

func newSecret(meta metav1.ObjectMeta, nameSuffix, key string, value []byte) *corev1.Secret {
	meta.Name += nameSuffix
	return &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: meta,
		Data:       map[string][]byte{key: value},
	}
}

func newService(meta metav1.ObjectMeta) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: meta,
		Spec: corev1.ServiceSpec{
			Selector: meta.Labels,
			Ports: []corev1.ServicePort{
				{Name: "sync", Port: Port},
				{Name: "control", Port: ControlPort},
			},
		},
	}
}

func newPod(meta metav1.ObjectMeta, image, keysSecretName string) *corev1.Pod {
	container := corev1.Container{
		Name:  "double",
		Image: image,
		Args:  []string{"serve", meta.Namespace, meta.Name},
		EnvFrom: []corev1.EnvFromSource{{
			SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: keysSecretName}},
		}},
		ReadinessProbe: &corev1.Probe{
			ProbeHandler:     corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(Port)}},
			PeriodSeconds:    1,
			FailureThreshold: 30,
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}

	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: meta,
		Spec: corev1.PodSpec{
			AutomountServiceAccountToken: new(false),
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot:   new(true),
				RunAsUser:      new(int64(65532)),
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Containers: []corev1.Container{container},
		},
	}
}
