package document_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
)

// multiplyingAliases returns twelve lines, each a list of nine aliases of the line before.
func multiplyingAliases() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		aliases := strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9)
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, aliases)
	}
	return text
}

// damage replaces up to two characters of text with a piece of YAML syntax.
func damage(random *rand.Rand, text string) string {
	pieces := []string{
		"", " ", "\n", ":", "- ", "[]", "{}", "~", "&a ", "*a", "<<", "!!int ", "0", "'", "\x00", "#", "---\n", "? ",
	}
	start := random.IntN(len(text) - 3)
	end := start + random.IntN(3)
	return text[:start] + pieces[random.IntN(len(pieces))] + text[end:]
}

var _ = Describe("A file", func() {
	DescribeTable("is refused with the line and the cause",
		func(text, message string) {
			_, err := document.FromFile(strings.NewReader(text))
			Expect(err).To(MatchError(ContainSubstring(message)))
		},

		Entry("an unknown section",
			"keystone: {}\nglnace: {}",
			`line 2: unknown key "glnace"; the nearest valid key is "glance"`),
		Entry("an unknown key in the ConfigMap",
			inConfigMap("keystone:\n  replica: 2\n"),
			`line 7: keystone: unknown key "replica"; the nearest valid key is "replicas"`),
		Entry("a key given twice",
			"keystone: {}\nkeystone: {}",
			"line 2: keystone: is also given at line 1"),
		Entry("a wrong type",
			"keystone:\n  replicas: many",
			"line 2: keystone.replicas: must be a whole number"),
		Entry("a value out of range",
			"keystone:\n  replicas: 65",
			"line 2: keystone.replicas: should be less than or equal to 64"),
		Entry("a bad size",
			"keystone: {mysql: {size: 10GB}}",
			"line 1: keystone.mysql.size: must be a quantity"),

		Entry("no Keystone",
			"glance: {}",
			"keystone: is needed"),
		Entry("a size of 0 for a volume that is turned off",
			"keystone: {}\nglance:\n  storage:\n    enabled: false\n    size: 0",
			"line 5: glance.storage.size: must be more than 0"),
		Entry("a negative size with a fraction",
			"database: {size: -1.5Gi}",
			"line 1: database.size: must be more than 0"),
		Entry("a key that would set another option",
			"keystone:\n  settings:\n    token: {}\n    cache: {'a = b': c}",
			"line 4: keystone.settings.cache: a key must be 1 to 128 letters, digits and _.-"),
		Entry("several replicas on a volume that cannot be shared",
			"keystone: {}\nglance:\n  replicas: 2",
			"line 3: glance.replicas: above 1 needs a shared store"),
		Entry("a host used twice",
			"keystone: {ingress: {host: a.b}}\nglance: {ingress: {host: a.b}}",
			"line 2: glance.ingress: host a.b already leads to keystone"),
		Entry("services that disagree",
			"keystone: {mysql: {mysqlConf: {a-b: 1}}}\nheat: {mysql: {mysqlConf: {a_b: 2}}}",
			"line 2: heat.mysql.mysqlConf.a_b: differs"),
		Entry("a schedule out of range",
			"keystone:\nbackup:\n  schedule: 61 * * * *",
			"line 3: backup.schedule: is no cron schedule"),
		Entry("too many Fernet keys",
			"keystone: {tokenLifetimeSeconds: 2592000, keyRotationSeconds: 600}",
			"raise keyRotationSeconds"),

		Entry("a null section in a resource",
			resourceHeader+"spec:\n  keystone:\n",
			"line 5: spec.keystone: is null"),
		Entry("a name that Kubernetes refuses",
			strings.Replace(resourceHeader, "cloud}", "My Cloud}", 1)+"spec: {}",
			"metadata.name: must be"),
		Entry("a namespace that Kubernetes refuses",
			strings.Replace(resourceHeader, "cloud}", "cloud, namespace: a.b}", 1)+"spec: {}",
			"metadata.namespace: must be"),

		Entry("nothing but a comment", inConfigMap("# To be filled in.\n"), "the document is empty"),
		Entry("broken YAML", "keystone: {}\n\tglance: {}", "line 2"),
		Entry("a second document", "keystone: {}\n---\nglance: {}", "a second document"),
		Entry("too large", "#"+strings.Repeat("x", document.MaxBytes), "larger than the limit"),
		Entry("too deep", "keystone: "+strings.Repeat("[", 40)+strings.Repeat("]", 40), "deeper than the limit"),
		Entry("an alias that contains itself", "keystone: &a {<<: *a}", "deeper than the limit"),
		Entry("aliases that multiply", multiplyingAliases(), "aliases expanded"),
	)

	It("is either refused after random damage, or gives a spec that is also valid in a resource", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		accepted := 0

		for range 1500 {
			text := config
			for range 1 + random.IntN(2) {
				text = damage(random, text)
			}

			clouds, err := document.FromFile(strings.NewReader(text))
			if err != nil {
				continue
			}
			accepted++

			spec, err := yaml.Marshal(clouds[0].Cloud.Spec)
			Expect(err).NotTo(HaveOccurred())
			fromResource := parse(resourceHeader + "spec:\n" + indent(string(spec), 2))
			Expect(yaml.Marshal(fromResource.Cloud.Spec)).To(Equal(spec), text)
		}

		Expect(accepted).To(BeNumerically(">", 20))
	})
})
