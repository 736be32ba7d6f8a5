package charts

import (
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/kit/release"
)

var _ = Describe("The chart of", func() {
	// The first spec fails if this finds nothing.
	folders, _ := filepath.Glob("../../deploy/*-controller")
	It("each controller is found", func() { Expect(folders).NotTo(BeEmpty()) })

	for _, folder := range folders {
		c := chart{folder: folder}
		Describe(c.name(), func() { chartSpecs(c) })
	}
})

func chartSpecs(c chart) {
	It("has the same CRDs and rules as its kustomization, and no Namespace", func() {
		fromChart := parse(c.template())
		fromKustomize := parse(runTool("bin/kubectl", "kustomize", c.folder))

		crds := decode[apiextensions.CustomResourceDefinition](fromChart)
		Expect(crds).NotTo(BeEmpty())
		Expect(crds).To(HaveEach(HaveField("Annotations", HaveKeyWithValue("helm.sh/resource-policy", "keep"))))
		Expect(decode[apiextensions.CustomResourceDefinition](fromKustomize)).To(ConsistOf(crds))

		roles := decode[rbacv1.ClusterRole](fromChart)
		Expect(decode[rbacv1.ClusterRole](fromKustomize)).To(HaveLen(len(roles)))
		for _, role := range roles {
			Expect(decode[rbacv1.ClusterRole](fromKustomize)).To(ContainElement(HaveField("Rules", role.Rules)))
			Expect(yaml.Marshal(role.Rules)).NotTo(ContainSubstring("*"))
		}

		Expect(fromKustomize).NotTo(Or(HaveKey("Namespace"), HaveKey("NetworkPolicy")))
		twoReplicas := HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(2)))
		Expect(decode[appsv1.Deployment](fromKustomize)).To(ConsistOf(twoReplicas))
	})

	It("has Argo CD apply its CRDs on the server side, and never prune them", func() {
		crds := decode[apiextensions.CustomResourceDefinition](parse(c.template()))
		options := HaveKeyWithValue("argocd.argoproj.io/sync-options", "Prune=false,Delete=false,ServerSideApply=true")
		Expect(crds).To(HaveEach(HaveField("Annotations", options)))
	})

	It("refuses a Kubernetes older than 1.30, and takes a vendor's build of that", func() {
		Expect(c.refusal("--kube-version", "1.29.9")).To(ContainSubstring("requires kubeVersion"))
		Expect(parse(c.template("--kube-version", "1.30.0-eks-1"))).To(HaveKey("Deployment"))
	})

	It("needs nothing cluster-wide when confined, even with protected metrics", func() {
		rendered := c.render("namespaces={a,b}", "metrics.protected=true", "metrics.tlsSecretName=tls")

		Expect(rendered).NotTo(Or(HaveKey("ClusterRole"), HaveKey("ClusterRoleBinding")))
		Expect(decode[rbacv1.Role](rendered)).To(ConsistOf(
			HaveField("Namespace", "a"),
			HaveField("Namespace", "b"),
			HaveField("Namespace", "ops"),
		))
		Expect(podTemplate(rendered).Spec.Containers[0].Args).To(ContainElement("--metrics-cert-dir=/metrics"))

		endpoint := decode[monitoringv1.PodMonitor](rendered)[0].Spec.PodMetricsEndpoints[0]
		Expect(endpoint.Authorization.Credentials.Name).To(Equal(c.name() + "-metrics"))
		Expect(endpoint.TLSConfig.ServerName).To(HaveValue(Equal(c.name() + ".ops.svc")))
	})

	It("adds its kinds to the built-in roles, except those that would give away passwords or nodes", func() {
		forViewers := map[string][]string{
			"memcached-controller":          {"memcacheds"},
			"mcrouter-controller":           {"mcrouters"},
			"redis-controller":              {"distributedredisclusters", "redisclusterbackups"},
			"arango-replication-controller": {"arangodeploymentreplications"},
			"openstack-controller":          {"rabbitmqs"},
		}[c.name()]
		forEditors := forViewers
		if c.name() == "redis-controller" {
			forEditors = append([]string{"redisclusters"}, forViewers...)
		}

		roles := decode[rbacv1.ClusterRole](c.render())
		allowed := func(builtIn, verb string) []string {
			var resources []string
			for _, role := range roles {
				for _, rule := range role.Rules {
					if role.Labels["rbac.authorization.k8s.io/aggregate-to-"+builtIn] == "true" && slices.Contains(rule.Verbs, verb) {
						resources = append(resources, rule.Resources...)
					}
				}
			}
			return resources
		}

		Expect(allowed("view", "list")).To(ConsistOf(forViewers))
		Expect(allowed("view", "patch")).To(BeEmpty())
		Expect(allowed("edit", "create")).To(ConsistOf(forEditors))
		scales := map[string][]string{
			"memcached-controller": {"memcacheds/scale"},
			"redis-controller":     {"redisclusters/scale"},
		}
		Expect(allowed("edit", "patch")).To(ConsistOf(slices.Concat(forEditors, scales[c.name()])))
		Expect(decode[rbacv1.ClusterRole](c.render("userRoles.enabled=false"))).To(ConsistOf(HaveField("Name", c.name())))
	})

	It("points its own image at a mirror as the controller does the others", func() {
		container := podTemplate(c.render("imageMirror=mirror.test:5000/all/")).Spec.Containers[0]

		Expect(container.Image).To(Equal(release.Mirrored("mirror.test:5000/all", release.Image(c.name()))))
		Expect(container.Args).To(ContainElement("--image-mirror=mirror.test:5000/all/"))
	})

	It("takes common labels, a digest, and annotations for its service account", func() {
		digest := "sha256:" + strings.Repeat("0", 64)
		rendered := c.render(
			"commonLabels.team=data", `commonLabels.app\.kubernetes\.io/name=theirs`,
			"image.digest="+digest, "serviceAccount.annotations.role=ours",
		)

		labelled := HaveField("Labels", And(
			HaveKeyWithValue("team", "data"), HaveKeyWithValue("app.kubernetes.io/name", c.name())))
		Expect(podTemplate(rendered)).To(labelled)
		Expect(decode[rbacv1.ClusterRole](rendered)).To(HaveEach(labelled))
		Expect(decode[corev1.ServiceAccount](rendered)).
			To(ConsistOf(And(labelled, HaveField("Annotations", HaveKeyWithValue("role", "ours")))))
		Expect(podTemplate(rendered).Spec.Containers[0].Image).To(Equal(release.Image(c.name()) + "@" + digest))
	})

	It("has NetworkPolicies that admit the controller to its workloads", func() {
		rendered := c.render(
			"networkPolicy.enabled=true",
			"networkPolicy.workloadNamespaces={a}",
			"networkPolicy.workloadsFrom[0].ipBlock.cidr=192.0.2.0/24",
		)
		policies := decode[networkingv1.NetworkPolicy](rendered)
		Expect(policies).To(HaveLen(2))
		Expect(policies).To(HaveEach(HaveField("Spec.PolicyTypes", ConsistOf(networkingv1.PolicyTypeIngress))))

		var forWorkloads networkingv1.NetworkPolicy
		Expect(policies).To(ContainElement(HaveField("Namespace", "a"), &forWorkloads))
		shortName := strings.TrimSuffix(c.name(), "-controller")
		Expect(forWorkloads.Spec.PodSelector.MatchLabels).To(HaveKeyWithValue("flotilla.dev/controller", shortName))

		peers := forWorkloads.Spec.Ingress[0].From
		Expect(peers).To(HaveLen(3))
		for key, value := range peers[1].PodSelector.MatchLabels {
			Expect(podTemplate(rendered).Labels).To(HaveKeyWithValue(key, value))
		}
	})

	It("has egress rules on request, with the user's own at their end", func() {
		policies := decode[networkingv1.NetworkPolicy](c.render(
			"networkPolicy.enabled=true",
			"networkPolicy.workloadNamespaces={a}",
			"networkPolicy.egress.enabled=true",
			"networkPolicy.egress.apiServers[0].ipBlock.cidr=192.0.2.1/32",
			"networkPolicy.egress.fromController[0].ports[0].port=8629",
			"networkPolicy.egress.fromWorkloads[0].ports[0].port=9000",
		))
		Expect(policies).To(HaveEach(HaveField("Spec.PolicyTypes", ContainElement(networkingv1.PolicyTypeEgress))))

		fromController, fromWorkloads := policies[0].Spec.Egress, policies[1].Spec.Egress
		Expect(fromController[1].To).To(ConsistOf(HaveField("IPBlock.CIDR", "192.0.2.1/32")))
		Expect(fromController[3].Ports[0].Port.IntValue()).To(Equal(8629))
		Expect(fromWorkloads[2].Ports[0].Port.IntValue()).To(Equal(9000))
	})

	It("refuses a certificate for metrics that it would not use", func() {
		Expect(c.refusal("--set", "metrics.tlsSecretName=tls")).To(ContainSubstring("need metrics.protected"))
	})

	DescribeTable("refuses a misspelt or ill-typed value by name",
		func(setting, name string) {
			Expect(c.refusal("--set", setting)).To(And(ContainSubstring("schema"), ContainSubstring(name)))
		},
		Entry(nil, "replica=2", "replica"),
		Entry(nil, "defaultImages.typo=x", "typo"),
		Entry(nil, "namespaces=a", "namespaces"),
	)
}
