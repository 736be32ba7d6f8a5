package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// The predecessor cannot run on today's Kubernetes. So this file rebuilds its chart and its objects around a real
// Keystone, whose configuration and database come from another cloud.

const predecessorNamespace = "openstack"

const predecessorConfigMap = `apiVersion: v1
kind: ConfigMap
metadata: {name: operator-config}
data:
  operator-config.yaml: |
    keystone: {workers: 1}
    chronyd: {enabled: false}
    libvirtd_exporter: {enabled: false}
    cache: {replicas: 1}
`

func predecessorMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: predecessorNamespace, Name: name}
}

func predecessorKeystoneLabels() map[string]string {
	return map[string]string{labels.Name: "keystone", labels.Instance: "keystone", labels.ManagedBy: openstackOperator}
}

// installPredecessorChart installs a release that owns its ConfigMap, one of our CRDs and one of Prometheus's.
// Uninstalling it would delete all three.
func installPredecessorChart() {
	GinkgoHelper()
	serviceCRD, err := os.ReadFile(harness.Root + "deploy/openstack-controller/chart/generated/crds/services.yaml")
	Expect(err).NotTo(HaveOccurred())
	ruleCRD, err := os.ReadFile(kittest.Tool("monitoring-crds/monitoring.coreos.com_prometheusrules.yaml"))
	Expect(err).NotTo(HaveOccurred())

	unprotectedCRD := strings.ReplaceAll(string(serviceCRD), "helm.sh/resource-policy", "unused")
	files := map[string]string{
		"Chart.yaml":            "{apiVersion: v2, name: " + openstackOperator + ", version: 0.0.0}",
		"crds.txt":              unprotectedCRD + string(ruleCRD),
		"templates/crds.yaml":   `{{ .Files.Get "crds.txt" }}`,
		"templates/config.yaml": predecessorConfigMap,
	}
	chart := GinkgoT().TempDir()
	Expect(os.Mkdir(filepath.Join(chart, "templates"), 0o700)).To(Succeed())
	for name, text := range files {
		Expect(os.WriteFile(filepath.Join(chart, name), []byte(text), 0o600)).To(Succeed())
	}

	harness.MustRun("helm", "install", openstackOperator, chart,
		"--namespace", harness.System, "--take-ownership", "--force-conflicts")
}

// predecessorDaemonSet turns our pod template for Keystone into the predecessor's DaemonSet.
func predecessorDaemonSet(ours corev1.PodTemplateSpec) *appsv1.DaemonSet {
	template := ours.DeepCopy()
	template.Labels = predecessorKeystoneLabels()
	template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "flotilla-worker2"}
	template.Spec.Volumes[0].Secret.SecretName = "keystone-config"

	// The predecessor has none of our patches, and talks to its cache without TLS.
	container := &template.Spec.Containers[0]
	template.Spec.Volumes = slices.DeleteFunc(template.Spec.Volumes, func(volume corev1.Volume) bool {
		return strings.HasPrefix(volume.Name, "flotilla-")
	})
	container.VolumeMounts = slices.DeleteFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return strings.HasPrefix(mount.Name, "flotilla-")
	})

	container.Image = harness.Image("openstack-keystone:next")
	container.Ports[0].Name = "keystone"
	container.LivenessProbe = nil
	container.ReadinessProbe.HTTPGet.Port = intstr.FromString("keystone")

	daemonSet := &appsv1.DaemonSet{
		ObjectMeta: predecessorMeta("keystone"),
		Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: predecessorKeystoneLabels()},
			Template: *template,
		},
	}
	daemonSet.Labels = predecessorKeystoneLabels()
	return daemonSet
}

// predecessorConfig returns the donor's configuration, changed to use the cache in the predecessor's namespace.
// That cache gets TLS during the move, while the predecessor's pod is still serving.
func predecessorConfig(donor *testCloud, secretName string) *corev1.Secret {
	GinkgoHelper()
	const file = "keystone.conf"
	const cache = "mcrouter-memcached-keystone."

	files := donor.secret(secretName).Data
	text := string(files[file])
	Expect(text).To(ContainSubstring(cache + donor.Namespace))
	files[file] = []byte(strings.ReplaceAll(text, cache+donor.Namespace, cache+predecessorNamespace))
	return &corev1.Secret{ObjectMeta: predecessorMeta("keystone-config"), Data: files}
}

// createPredecessorKeystone starts Keystone as the predecessor would, on the data of donor.
func createPredecessorKeystone(donor *testCloud) (*appsv1.DaemonSet, *corev1.Service) {
	GinkgoHelper()
	asPredecessor := client.FieldOwner(openstackOperator)
	harness.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: predecessorNamespace}}, asPredecessor)

	template := harness.Fetch[appsv1.Deployment](donor.Namespace, "keystone").Spec.Template
	daemonSet := predecessorDaemonSet(template)
	harness.Create(daemonSet, asPredecessor)

	harness.Create(predecessorConfig(donor, template.Spec.Volumes[0].Secret.SecretName), asPredecessor)

	copySecret := func(name string, owners ...metav1.OwnerReference) {
		GinkgoHelper()
		secret := &corev1.Secret{ObjectMeta: predecessorMeta(name), Data: donor.secret(name).Data}
		secret.OwnerReferences = owners
		harness.Create(secret, asPredecessor)
	}
	ownedByDaemonSet := *metav1.NewControllerRef(daemonSet, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))
	copySecret("keystone-init")
	copySecret("keystone-mysql")
	copySecret("keystone-fernet", ownedByDaemonSet)
	copySecret("keystone-credential", ownedByDaemonSet)

	harness.Create(&corev1.Service{
		ObjectMeta: predecessorMeta("keystone-mysql-master"),
		Spec: corev1.ServiceSpec{
			Type:         corev1.ServiceTypeExternalName,
			ExternalName: "mariadb." + donor.Namespace + ".svc.cluster.local",
		},
	}, asPredecessor)

	service := &corev1.Service{
		ObjectMeta: predecessorMeta("keystone"),
		Spec: corev1.ServiceSpec{
			Selector: predecessorKeystoneLabels(),
			Ports:    []corev1.ServicePort{{Name: "keystone", Port: 80, TargetPort: intstr.FromString("keystone")}},
		},
	}
	harness.Create(service, asPredecessor)

	cache := &v1alpha1.Memcached{
		ObjectMeta: predecessorMeta("keystone"),
		Spec:       v1alpha1.MemcachedSpec{Megabytes: new(int32(128))},
	}
	harness.Create(cache, asPredecessor)
	harness.AwaitReady(cache)

	harness.KubectlIn(predecessorNamespace, "rollout", "status", "daemonset/keystone")
	return daemonSet, service
}

var _ = It("moves a running cloud from the predecessor, as the docs say",
	Serial, harness.Slow, harness.Needs(openstack), moveCloudFromPredecessor)

func moveCloudFromPredecessor() {
	donor := newKeystoneCloud(harness.NewSandbox())
	donor.start()
	accessKey := donor.createEC2Credential()
	donor.edit(func() { donor.Spec.Suspend = true })

	By("leaving what the predecessor would")
	openstack.Uninstall()
	DeferCleanup(openstack.Install)
	installPredecessorChart()
	DeferCleanup(func() { harness.Kubectl("delete", "namespace", predecessorNamespace) })
	DeferCleanup(func() { harness.KubectlIn(harness.System, "delete", "configmap", "operator-config") })
	daemonSet, service := createPredecessorKeystone(donor)
	keys := harness.Fetch[corev1.Secret](predecessorNamespace, "keystone-credential")

	By("moving, under load")
	shell := donor.shell
	shell.Env = "OS_AUTH_URL=http://keystone." + predecessorNamespace + ".svc.cluster.local/v3"
	shell.ExpectKeystoneAnswers(func() {
		// This makes Helm forget the release, and deletes none of its objects.
		harness.KubectlIn(harness.System, "delete", "secrets", "--selector", "owner=helm,name="+openstackOperator)
		harness.MustRun("helm", "install", "openstack-controller", harness.Root+"deploy/openstack-controller/chart",
			"--namespace", harness.System,
			"--values", harness.Root+".cluster/values/openstack-controller.yaml",
			"--take-ownership", "--force-conflicts")

		harness.AwaitCloud(&v1alpha1.OpenStack{ObjectMeta: predecessorMeta("openstack")})
		harness.AwaitGone(daemonSet)
		Eventually(harness.Pods).
			WithArguments(predecessorNamespace, client.MatchingLabels(predecessorKeystoneLabels())).
			Should(HaveLen(1))
	})

	By("checking that nothing was lost")
	output, _ := harness.Run("helm", "uninstall", openstackOperator, "--namespace", harness.System)
	Expect(output).To(ContainSubstring("not found"))
	harness.Kubectl("get", "crd", "services.identity.openstack.org", "prometheusrules.monitoring.coreos.com")
	Expect(harness.Fetch[corev1.Secret](predecessorNamespace, keys.Name)).To(And(
		HaveField("UID", keys.UID),
		HaveField("Data", keys.Data),
		HaveField("OwnerReferences", BeEmpty()),
	))
	movedService := harness.Fetch[corev1.Service](predecessorNamespace, "keystone")
	Expect(movedService.Spec.ClusterIP).To(Equal(service.Spec.ClusterIP))
	Expect(shell.Run("openstack ec2 credentials list -f value -c Access")).To(Equal(accessKey))
}
