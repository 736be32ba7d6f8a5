package document_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const (
	bare = `keystone:
glance:
  mysql: {size: 5Gi}
  ingress:
    host: images.example.com
heat:
  nodeSelector: {role: "control"}
  settings:
    DEFAULT: {debug: true, max_stacks_per_tenant: 200}
`
	resourceHead = "apiVersion: infrastructure.vexxhost.cloud/v1alpha1\nkind: OpenStack\nmetadata: {name: cloud}\n"
)

func indent(text, by string) string {
	return by + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+by) + "\n"
}

func configMap(text string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: operator-config}\ndata:\n  operator-config.yaml: |\n" + indent(text, "    ")
}

func parse(text string) document.Parsed {
	GinkgoHelper()
	clouds, err := document.FromFile(strings.NewReader(text))
	Expect(err).NotTo(HaveOccurred())
	Expect(clouds).To(HaveLen(1))
	return clouds[0]
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

var _ = Describe("A document", func() {
	It("becomes cloud openstack, with the predecessor's defaults", func() {
		cloud := parse(bare).Cloud
		Expect(cloud.Namespace + "/" + cloud.Name).To(Equal("openstack/openstack"))
		Expect(cloud.Spec.Keystone).To(Equal(&v1alpha1.Keystone{}))
		Expect(cloud.Spec.Placement).To(BeNil())
		Expect(cloud.Spec.Glance.Ingress.ClusterIssuer).To(BeEquivalentTo("letsencrypt-prod"))
		Expect(cloud.Spec.Heat.Settings["DEFAULT"]).To(Equal(v1alpha1.Options{"debug": intstr.FromString("true"), "max_stacks_per_tenant": intstr.FromInt32(200)}))
	})

	DescribeTable("reads the same",
		func(text string) { Expect(parse(text)).To(Equal(parse(bare))) },
		Entry("in the ConfigMap", configMap(bare)),
		Entry("beside other objects", "kind: Secret\n---\n"+configMap(bare)+"---\n"),
		Entry("in chart values", "secretName: admin\nconfigMap:\n"+indent(bare, "  ")),
		Entry("with CRLF and a byte-order mark", "\ufeff"+strings.ReplaceAll(configMap(bare), "\n", "\r\n")),
		Entry("with other indentation", strings.ReplaceAll(bare, "  ", "     ")),
		Entry("with other quotes", strings.NewReplacer(`"control"`, "'control'", "5Gi", `"5Gi"`, "glance", `"glance"`).Replace(bare)),
		Entry("with the ingress as a list", strings.Replace(bare, "    host:", "  - host:", 1)),
		Entry("with a merge key", strings.Replace(bare, "mysql: {size: 5Gi}", "<<: {mysql: {size: 5Gi}}", 1)),
	)

	It("keeps text as it was typed", func() {
		options := parse("keystone: {settings: {s: {a: 0123, b: 1.10, c: no}}}").Cloud.Spec.Keystone.Settings["s"]
		Expect(options).To(Equal(v1alpha1.Options{"a": intstr.FromString("0123"), "b": intstr.FromString("1.10"), "c": intstr.FromString("no")}))
	})

	It("runs chronyd and the exporter unless told not to, as the predecessor did, while a resource has to name them", func() {
		on := func(text string) []bool {
			spec := parse(text).Cloud.Spec
			return []bool{spec.Chronyd.On(), spec.LibvirtdExporter.On()}
		}
		Expect(on("keystone:")).To(Equal([]bool{true, true}))
		Expect(on("chronyd: {enabled: false}")).To(Equal([]bool{false, true}))
		Expect(on(resourceHead + "spec: {chronyd: {}}")).To(Equal([]bool{true, false}))
	})

	It("takes a list for any ingress with one host", func() {
		for _, name := range []string{"placement", "neutron", "glance", "cinder", "magnum", "barbican"} {
			Expect(parse("keystone:\n" + name + ": {ingress: [{host: a.b}]}")).To(Equal(parse("keystone:\n" + name + ": {ingress: {host: a.b}}")))
		}
	})

	It("warns of a Ceilometer that would hear nothing, and of its retired collector", func() {
		Expect(parse("ceilometer: {dbUri: a}").Warnings).To(ConsistOf(HavePrefix("ceilometer.dbUri has no effect"), HavePrefix("ceilometer has no Nova")))
	})

	It("warns of storage that it cannot back up to", func() {
		Expect(parse("keystone:\nbackup: {url: 'gs://a'}").Warnings).To(ConsistOf(HavePrefix("no backup is taken, since backup.url")))
	})

	It("warns of a retired key", func() {
		Expect(parse("keystone:\n  configDir: /etc/keystone\n").Warnings).To(ConsistOf("line 2: keystone.configDir: is retired and has no effect; remove it"))
	})

	DescribeTable("is refused with the line and the cause",
		func(text, message string) {
			Expect(document.FromFile(strings.NewReader(text))).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("an unknown section", "keystone: {}\nglnace: {}", `line 2: unknown key "glnace"; the nearest valid key is "glance"`),
		Entry("an unknown key in the ConfigMap", configMap("keystone:\n  replica: 2\n"), `line 7: keystone: unknown key "replica"; the nearest valid key is "replicas"`),
		Entry("a key given twice", "keystone: {}\nkeystone: {}", "line 2: keystone: is also given at line 1"),
		Entry("a wrong type", "keystone:\n  replicas: many", "line 2: keystone.replicas: must be a whole number"),
		Entry("a value out of range", "keystone:\n  replicas: 65", "line 2: keystone.replicas: should be less than or equal to 64"),
		Entry("a bad size", "keystone: {mysql: {size: 10GB}}", "line 1: keystone.mysql.size: must be a quantity"),
		Entry("no Keystone", "glance: {}", "keystone: is needed"),
		Entry("a host used twice", "keystone: {ingress: {host: a.b}}\nglance: {ingress: {host: a.b}}", "line 2: glance.ingress: host a.b already leads to keystone"),
		Entry("services that disagree", "keystone: {mysql: {mysqlConf: {a-b: 1}}}\nheat: {mysql: {mysqlConf: {a_b: 2}}}", "line 2: heat.mysql.mysqlConf.a_b: differs"),
		Entry("a schedule out of range", "keystone:\nbackup:\n  schedule: 61 * * * *", "line 3: backup.schedule: is no cron schedule"),
		Entry("too many keys", "keystone: {tokenLifetimeSeconds: 2592000, keyRotationSeconds: 600}", "raise keyRotationSeconds"),
		Entry("a null section in a resource", resourceHead+"spec:\n  keystone:\n", "line 5: spec.keystone: is null"),
		Entry("nothing but a comment", configMap("# To be filled in.\n"), "the document is empty"),
		Entry("a name that Kubernetes refuses", strings.Replace(resourceHead, "cloud}", "My Cloud}", 1)+"spec: {}", "metadata.name: must be"),
		Entry("a namespace that it refuses", strings.Replace(resourceHead, "cloud}", "cloud, namespace: a.b}", 1)+"spec: {}", "metadata.namespace: must be"),
		Entry("broken YAML", "keystone: {}\n\tglance: {}", "line 2"),
		Entry("a second document", "keystone: {}\n---\nglance: {}", "a second document"),
		Entry("too large", "#"+strings.Repeat("x", document.MaxBytes), "larger than the limit"),
		Entry("too deep", "keystone: "+strings.Repeat("[", 40)+strings.Repeat("]", 40), "deeper than the limit"),
		Entry("an alias that contains itself", "keystone: &a {<<: *a}", "deeper than the limit"),
		Entry("aliases that multiply", aliasBomb(), "aliases expanded"),
	)

	It("is refused after random damage, or else is read the same from a resource", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		parts := []string{"", " ", "\n", ":", "- ", "[]", "{}", "~", "&a ", "*a", "<<", "!!int ", "0", "'", "\x00", "#", "---\n", "? "}
		accepted := 0
		for range 1500 {
			text := bare
			for range 1 + random.IntN(2) {
				at := random.IntN(len(text) - 3)
				text = text[:at] + parts[random.IntN(len(parts))] + text[at+random.IntN(3):]
			}
			clouds, err := document.FromFile(strings.NewReader(text))
			if err != nil {
				continue
			}
			accepted++
			spec, err := yaml.Marshal(clouds[0].Cloud.Spec)
			Expect(err).NotTo(HaveOccurred())
			Expect(yaml.Marshal(parse(resourceHead+"spec:\n"+indent(string(spec), "  ")).Cloud.Spec)).To(Equal(spec), text)
		}
		Expect(accepted).To(BeNumerically(">", 20))
	})
})
