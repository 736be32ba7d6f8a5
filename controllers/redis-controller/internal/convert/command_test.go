package convert

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

func named(name string) string { return header + "metadata: {name: " + name + "}\n" }

func asJSON(text string) string {
	converted, err := yaml.YAMLToJSON([]byte(text))
	Expect(err).NotTo(HaveOccurred())
	return string(converted)
}

var _ = Describe("Command", func() {
	It("converts a file that sets every field", func() {
		Expect(runOn("", "testdata/everything.yaml").stdout).To(Equal(sample("everything.converted.yaml")))
	})

	It("says nothing about what the API server adds, or about empty values", func() {
		Expect(runOn(sample("exported.yaml"), "-")).To(Equal(result{
			stdout: sample("exported.converted.yaml"),
			stderr: "Secret shop/carts-auth: passed over, because it is no RedisFailover\n" +
				"RedisFailover shop/carts: to let the cluster take over these Services at the cut-over, run:\n" +
				"  kubectl annotate service rfs-carts rfrm-carts rfrs-carts flotilla.dev/takeover=carts --namespace shop\n",
		}))
	})

	DescribeTable("reads a file as people save it",
		func(save func(string) string) {
			Expect(runOn(save(sample("exported.yaml"))).stdout).To(Equal(sample("exported.converted.yaml")))
		},
		Entry("with a byte order mark", func(text string) string { return "\ufeff" + text }),
		Entry("with CRLF", func(text string) string { return strings.ReplaceAll("---\n"+text, "\n", "\r\n") }),
		Entry("between empty documents", func(text string) string { return "---\n# a\n---\n" + text + "--- # b\n" }),
		Entry("as JSON", asJSON),
		Entry("as JSON with escaped slashes", func(text string) string {
			return strings.ReplaceAll(asJSON(text), "/", `\/`)
		}),
		Entry("as UTF-16", func(text string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			Expect(err).NotTo(HaveOccurred())
			return encoded
		}),
	)

	It("prints a cluster for each RedisFailover", func() {
		both := runOn(named("a")).stdout + "---\n" + runOn(named("b")).stdout
		Expect(runOn(named("a") + "---\n" + named("b")).stdout).To(Equal(both))
		Expect(runOn(asJSON(named("a")) + asJSON(named("b"))).stdout).To(Equal(both))
		Expect(runOn(strings.ReplaceAll(named("a")+"---\n"+named("b"), "\n", "\r")).stdout).To(Equal(both))
	})

	It("keeps the source's name for its Services when the cluster gets another", func() {
		long := strings.Repeat("a", 38)
		converted := runOn(named(long), "-", "--name", "short")
		Expect(converted.cluster().Name).To(Equal("short"))
		Expect(converted.cluster().Spec.Import.Sentinel.Address).To(BeEquivalentTo("rfs-" + long + ":26379"))
		Expect(converted.stderr).To(HaveSuffix(" rfrs-" + long + " flotilla.dev/takeover=short\n"))
	})

	It("gives no aliases that Kubernetes would refuse", func() {
		converted := runOn(named("a.b"), "--name=ab")
		Expect(converted.cluster().Spec.Services.Aliases).To(BeEmpty())
		Expect(converted.stderr).To(ContainSubstring("no aliases"))
	})

	DescribeTable("keeps a name as text",
		func(name string) { Expect(runOn(named(`"` + name + `"`)).cluster().Name).To(Equal(name)) },
		Entry(nil, "007"), Entry(nil, "1e3"), Entry(nil, "no"), Entry(nil, "null"), Entry(nil, "2024-05-01"),
	)

	DescribeTable("refuses a faulty file, and prints no cluster",
		func(input, cause string, args ...string) {
			refused := runOn(input, args...)
			Expect(refused.status).To(Equal(exitFailed))
			Expect(refused.stdout).To(BeEmpty())
			Expect(refused.stderr).To(ContainSubstring(cause))
		},
		Entry("missing", "", "absent.yaml: cannot be read", "absent.yaml"),
		Entry("empty", "", "standard input: holds no RedisFailover"),
		Entry("an empty list", "{kind: List, items: []}", "holds no RedisFailover"),
		Entry("another kind", "{kind: Secret, metadata: {name: a}}", "its first object is Secret a"),
		Entry("no kind", carts+"---\nspec: {}", "object 2: kind is missing"),
		Entry("plain text", password, "object 1: is no Kubernetes object"),
		Entry("too large", strings.Repeat("#", maxFileBytes+1), "larger than 8 MiB"),
		Entry("a duplicate key", named("a")+"---\n"+carts+"spec: {}\nspec: {}", `line 9: mapping key "spec" already`),
		Entry("a duplicate key in JSON", `{"spec": {"redis": {}, "redis": {}}}`, `duplicate field "spec.redis"`),
		Entry("a Markdown fence", "```yaml\n"+carts, "found character that cannot start"),
		Entry("a tab", carts+"spec:\n\tredis: {}", "line 5"),
		Entry("a password that looks like an alias", "kind: Secret\npassword: *"+password, "quotes around"),
		Entry("a template", carts+"spec: {{ .Values."+password+" }}", "{{ template }}"),
		Entry("another version", strings.Replace(carts, "/v1", "/v1alpha2", 1), "apiVersion must be"),
		Entry("a number in quotes", carts+`spec: {redis: {replicas: "3"}}`, ": spec.redis.replicas takes a whole"),
		Entry("a port out of range", carts+`spec: {redis: {port: 70000}}`, "spec.redis.port takes a whole"),
		Entry("settings as a map", carts+"spec: {redis: {customConfig: {requirepass: "+password+"}}}", "takes a list"),
		Entry("a number as the name", named("007"), "metadata.name takes text"),
		Entry("no name", header, "metadata.name is missing"),
		Entry("a name with a space", named("a b"), "metadata.name is not", "--name=a"),
		Entry("a long name", carts+"---\n"+named(strings.Repeat("a", 38)), "37 characters; choose another with --name"),
		Entry("a name with a dot", named("a.b"), "no dot; choose another with --name"),
		Entry("the same one twice", carts+"---\n"+carts, "shop/carts twice"),
		Entry("one name for two", carts+"---\n"+named("a"), "--name can name only one", "--name=b"),
	)

	DescribeTable("refuses a faulty command line",
		func(args ...string) {
			refused := runOn(carts, args...)
			Expect(refused.status).To(Equal(exitBadUsage))
			Expect(refused.stderr).To(HaveSuffix(Usage))
		},
		Entry(nil, "a", "b"), Entry(nil, "--size=3"), Entry(nil, "--name=a.b"), Entry(nil, "--name="),
	)

	It("prints its usage on request", func() {
		Expect(runOn("", "--help")).To(Equal(result{stdout: Usage}))
	})
})
