// Package charts checks what the charts and kustomizations render, with no cluster.
package charts

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/release"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Charts")
}

// manifests are YAML documents by kind.
type manifests map[string][]string

func run(tool string, args ...string) (string, error) {
	output, err := exec.CommandContext(context.Background(), kittest.Tool(tool), args...).CombinedOutput()
	return string(output), err
}

func parse(text string, err error) manifests {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred(), text)
	found := manifests{}
	for document := range strings.SplitSeq(text, "\n---\n") {
		var meta metav1.TypeMeta
		Expect(yaml.Unmarshal([]byte(document), &meta)).To(Succeed())
		if meta.Kind != "" {
			found[meta.Kind] = append(found[meta.Kind], document)
		}
	}
	return found
}

// all decodes strictly, so a misplaced field fails.
func all[T any](m manifests, kind string) []T {
	GinkgoHelper()
	objects := make([]T, len(m[kind]))
	for i, document := range m[kind] {
		Expect(yaml.UnmarshalStrict([]byte(document), &objects[i])).To(Succeed())
	}
	return objects
}

var _ = Describe("The chart of", func() {
	folders, _ := filepath.Glob("../../deploy/*-controller")
	It("each controller is found", func() { Expect(folders).NotTo(BeEmpty()) })

	for _, folder := range folders {
		name := filepath.Base(folder)
		template := func(args ...string) (string, error) {
			return run("bin/helm", append([]string{"template", name, folder + "/chart", "--namespace", "ops", "--api-versions", "monitoring.coreos.com/v1/PodMonitor"}, args...)...)
		}
		render := func(settings string) manifests { return parse(template("--set", "crds.enabled=false,"+settings)) }

		Describe(name, func() {
			It("has the same CRDs and rules as its kustomization, and no Namespace", func() {
				chart, plain := parse(template()), parse(run("bin/kubectl", "kustomize", folder))
				crds := all[apiextensions.CustomResourceDefinition](chart, "CustomResourceDefinition")
				Expect(crds).To(And(Not(BeEmpty()), HaveEach(HaveField("Annotations", HaveKeyWithValue("helm.sh/resource-policy", "keep")))))
				Expect(all[apiextensions.CustomResourceDefinition](plain, "CustomResourceDefinition")).To(ConsistOf(crds))
				rules := all[rbacv1.ClusterRole](chart, "ClusterRole")[0].Rules
				Expect(all[rbacv1.ClusterRole](plain, "ClusterRole")).To(ConsistOf(HaveField("Rules", rules)))
				Expect(yaml.Marshal(rules)).NotTo(ContainSubstring("*"))
				Expect(plain).NotTo(Or(HaveKey("Namespace"), HaveKey("NetworkPolicy")))
				Expect(all[appsv1.Deployment](plain, "Deployment")).To(ConsistOf(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(2)))))
			})

			It("has Argo CD apply its CRDs on the server side, and never prune them", func() {
				crds := all[apiextensions.CustomResourceDefinition](parse(template()), "CustomResourceDefinition")
				options := HaveKeyWithValue("argocd.argoproj.io/sync-options", "Prune=false,Delete=false,ServerSideApply=true")
				Expect(crds).To(HaveEach(HaveField("Annotations", options)))
			})

			It("refuses a Kubernetes older than 1.30, and takes a vendor's build of that", func() {
				output, err := template("--kube-version", "1.29.9")
				Expect(err).To(HaveOccurred())
				Expect(output).To(ContainSubstring("requires kubeVersion"))
				Expect(parse(template("--kube-version", "1.30.0-eks-1"))).To(HaveKey("Deployment"))
			})

			It("needs nothing cluster-wide when confined, even with protected metrics", func() {
				rendered := render("namespaces={a,b},metrics.protected=true,metrics.tlsSecretName=tls")
				Expect(rendered).NotTo(Or(HaveKey("ClusterRole"), HaveKey("ClusterRoleBinding")))
				Expect(all[rbacv1.Role](rendered, "Role")).To(ConsistOf(HaveField("Namespace", "a"), HaveField("Namespace", "b"), HaveField("Namespace", "ops")))
				Expect(all[appsv1.Deployment](rendered, "Deployment")[0].Spec.Template.Spec.Containers[0].Args).To(ContainElement("--metrics-cert-dir=/metrics"))
				endpoint := all[monitoringv1.PodMonitor](rendered, "PodMonitor")[0].Spec.PodMetricsEndpoints[0]
				Expect(endpoint.Authorization.Credentials.Name).To(Equal(name + "-metrics"))
				Expect(endpoint.TLSConfig.ServerName).To(HaveValue(Equal(name + ".ops.svc")))
			})

			It("points its own image at a mirror as the controller does the others", func() {
				container := all[appsv1.Deployment](render("imageMirror=mirror.test:5000/all/"), "Deployment")[0].Spec.Template.Spec.Containers[0]
				Expect(container.Image).To(Equal(release.Mirrored("mirror.test:5000/all", release.Image(name))))
				Expect(container.Args).To(ContainElement("--image-mirror=mirror.test:5000/all/"))
			})

			It("has NetworkPolicies that admit the controller to its workloads", func() {
				rendered := render("networkPolicy.enabled=true,networkPolicy.workloadNamespaces={a},networkPolicy.workloadsFrom[0].ipBlock.cidr=192.0.2.0/24")
				var found []networkingv1.NetworkPolicy
				Expect(all[networkingv1.NetworkPolicy](rendered, "NetworkPolicy")).To(And(HaveLen(2), ContainElement(HaveField("Namespace", "a"), &found)))
				Expect(found[0].Spec.PodSelector.MatchLabels).To(HaveKeyWithValue("flotilla.dev/controller", strings.TrimSuffix(name, "-controller")))
				peers := found[0].Spec.Ingress[0].From
				Expect(peers).To(HaveLen(3))
				for key, value := range peers[1].PodSelector.MatchLabels {
					Expect(all[appsv1.Deployment](rendered, "Deployment")[0].Spec.Template.Labels).To(HaveKeyWithValue(key, value))
				}
			})

			It("refuses a certificate for metrics that it would not use", func() {
				output, err := template("--set", "metrics.tlsSecretName=tls")
				Expect(err).To(HaveOccurred())
				Expect(output).To(ContainSubstring("need metrics.protected"))
			})

			It("refuses a misspelt or ill-typed value by name", func() {
				for setting, want := range map[string]string{"replica=2": "replica", "defaultImages.typo=x": "typo", "namespaces=a": "namespaces"} {
					output, err := template("--set", setting)
					Expect(err).To(HaveOccurred(), setting)
					Expect(output).To(And(ContainSubstring("schema"), ContainSubstring(want)))
				}
			})
		})
	}
})
