package e2e

import (
	"cmp"
	"os"
	"path/filepath"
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

// The predecessor does not run on this Kubernetes. So its chart and its objects are rebuilt
// around a real Keystone, whose database another cloud provides.
var _ = It("moves a running cloud from the predecessor, as the docs say", harness.Needs(openstack), harness.Slow, func() {
	const origin, namespace = "openstack-operator", "openstack"
	donor := harness.NewSandbox()
	first := smallCloud(donor.Meta("cloud"))
	Expect(harness.Cluster.Create(ctx, first)).To(Succeed())
	harness.AwaitCloud(first)
	shell := donor.Shell(first)
	access := shell.Run("openstack ec2 credentials create -f value -c access")
	kittest.Edit(ctx, harness.Cluster, first, func() { first.Spec.Suspend = true })

	By("leaving what the predecessor would")
	openstack.Uninstall()
	DeferCleanup(func() { openstack.Install() })
	chart := GinkgoT().TempDir()
	ours, err := os.ReadFile(harness.Root + "deploy/openstack-controller/chart/generated/crds/services.yaml")
	Expect(err).NotTo(HaveOccurred())
	prometheus, err := os.ReadFile(kittest.Tool("monitoring-crds/monitoring.coreos.com_prometheusrules.yaml"))
	Expect(err).NotTo(HaveOccurred())
	Expect(os.Mkdir(filepath.Join(chart, "templates"), 0o700)).To(Succeed())
	for name, text := range map[string]string{
		"Chart.yaml":          "{apiVersion: v2, name: " + origin + ", version: 0.0.0}",
		"crds.txt":            strings.ReplaceAll(string(ours), "helm.sh/resource-policy", "unused") + string(prometheus),
		"templates/crds.yaml": `{{ .Files.Get "crds.txt" }}`,
		"templates/config.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: operator-config}, data: {operator-config.yaml:
  "{keystone: {workers: 1}, chronyd: {enabled: false}, libvirtd_exporter: {enabled: false}, cache: {replicas: 1}}"}}`,
	} {
		Expect(os.WriteFile(filepath.Join(chart, name), []byte(text), 0o600)).To(Succeed())
	}
	harness.Do("helm", "install", origin, chart, "--namespace", harness.System, "--take-ownership", "--force-conflicts")
	DeferCleanup(harness.Do, "kubectl", "delete", "namespace", namespace)
	DeferCleanup(harness.Do, "kubectl", "delete", "configmap", "operator-config", "--namespace", harness.System)

	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }
	leave := func(object client.Object) {
		GinkgoHelper()
		Expect(harness.Cluster.Create(ctx, object, client.FieldOwner(origin))).To(Succeed())
	}
	leave(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	selector := map[string]string{labels.Name: "keystone", labels.Instance: "keystone", labels.ManagedBy: origin}
	template := kittest.Fetch[appsv1.Deployment](ctx, harness.Cluster, donor.Namespace, "keystone").Spec.Template
	template.Labels, template.Spec.NodeSelector = selector, map[string]string{corev1.LabelHostname: "flotilla-worker2"}
	container, config := &template.Spec.Containers[0], template.Spec.Volumes[0].Secret
	container.Image, container.Ports[0].Name, container.LivenessProbe = harness.Image("openstack-keystone:next"), "keystone", nil
	container.ReadinessProbe.HTTPGet.Port = intstr.FromString("keystone")
	secrets := map[string]string{"keystone-config": config.SecretName}
	config.SecretName = "keystone-config"
	set := &appsv1.DaemonSet{ObjectMeta: named("keystone"), Spec: appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: selector}, Template: template}}
	set.Labels = selector
	leave(set)
	for _, name := range []string{"keystone-config", "keystone-init", "keystone-mysql", "keystone-fernet", "keystone-credential"} {
		secret := &corev1.Secret{ObjectMeta: named(name), Data: kittest.Fetch[corev1.Secret](ctx, harness.Cluster, donor.Namespace, cmp.Or(secrets[name], name)).Data}
		if name == "keystone-fernet" || name == "keystone-credential" {
			secret.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
		}
		leave(secret)
	}
	leave(&corev1.Service{ObjectMeta: named("keystone-mysql-master"), Spec: corev1.ServiceSpec{
		Type: corev1.ServiceTypeExternalName, ExternalName: "mariadb." + donor.Namespace + ".svc.cluster.local",
	}})
	address := &corev1.Service{ObjectMeta: named("keystone"), Spec: corev1.ServiceSpec{
		Selector: selector, Ports: []corev1.ServicePort{{Name: "keystone", Port: 80, TargetPort: intstr.FromString("keystone")}},
	}}
	leave(address)
	leave(&v1alpha1.Memcached{ObjectMeta: named("keystone"), Spec: v1alpha1.MemcachedSpec{Megabytes: new(int32(128))}})
	harness.Do("kubectl", "rollout", "status", "--namespace", namespace, "daemonset/keystone")
	keys := kittest.Fetch[corev1.Secret](ctx, harness.Cluster, namespace, "keystone-credential")

	By("moving, under load")
	shell.Env = "OS_AUTH_URL=http://keystone." + namespace + ".svc.cluster.local/v3"
	cloud := &v1alpha1.OpenStack{ObjectMeta: named("openstack")}
	shell.ExpectKeystoneAnswers(func() {
		harness.Do("kubectl", "delete", "secrets", "--namespace", harness.System, "--selector", "owner=helm,name="+origin)
		harness.Do("helm", "install", "openstack-controller", harness.Root+"deploy/openstack-controller/chart", "--namespace", harness.System,
			"--values", harness.Root+".cluster/values/openstack-controller.yaml", "--take-ownership", "--force-conflicts")
		harness.AwaitCloud(cloud)
		kittest.AwaitGone(ctx, harness.Cluster, set)
		Eventually(harness.Pods).WithArguments(namespace, client.MatchingLabels(selector)).Should(HaveLen(1))
	})

	output, _ := harness.Try("helm", "uninstall", origin, "--namespace", harness.System)
	Expect(output).To(ContainSubstring("not found"))
	harness.Do("kubectl", "get", "crd", "services.identity.openstack.org", "prometheusrules.monitoring.coreos.com")
	Expect(kittest.Fetch[corev1.Secret](ctx, harness.Cluster, namespace, keys.Name)).To(And(HaveField("UID", keys.UID), HaveField("Data", keys.Data), HaveField("OwnerReferences", BeEmpty())))
	Expect(kittest.Fetch[corev1.Service](ctx, harness.Cluster, namespace, "keystone").Spec.ClusterIP).To(Equal(address.Spec.ClusterIP))
	Expect(shell.Run("openstack ec2 credentials list -f value -c Access")).To(Equal(access))
})
