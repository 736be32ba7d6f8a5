package cli_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/cli"
)

const (
	validConfig = `{
  // The only pool.
  "pools": {"a": {"servers": ["h:1"]}},
  "route": "PoolRoute|a",
}`

	// manifestHeader is the first four lines of a manifest. The fields of its spec follow.
	manifestHeader = `apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: Mcrouter
metadata: {name: edge}
spec:
`
)

// run runs a command line with stdin, and returns the exit status and all the output.
func run(stdin string, args ...string) (int, string) {
	var output strings.Builder
	status := cli.Run(args, strings.NewReader(stdin), &output, &output)
	return status, output.String()
}

// manifestWithSpec returns a manifest whose spec has those lines.
func manifestWithSpec(lines ...string) string {
	return manifestHeader + "  " + strings.Join(lines, "\n  ") + "\n"
}

// manifestWithConfig returns a manifest that has a configuration as a literal block.
func manifestWithConfig(config string) string {
	return manifestWithSpec("config: |", "  "+strings.ReplaceAll(config, "\n", "\n    "))
}

var _ = Describe("validate", func() {
	It("gives a configuration the same digest, however it is encoded or wrapped", func() {
		status, want := run(validConfig, "validate", "-")
		Expect(status).To(BeZero())
		Expect(want).To(MatchRegexp(`^valid for engine memcached-proxy, with digest \w{32}\n$`))

		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(validConfig)
		Expect(err).NotTo(HaveOccurred())
		variants := map[string]string{
			"with a byte order mark": "\ufeff" + validConfig,
			"in UTF-16":              utf16,
			"with Windows line ends": strings.ReplaceAll(validConfig, "\n", "\r\n"),
			"after other documents":  "---\nkind: Secret\n---\n---\n" + manifestWithConfig(validConfig),
			"as route and pools":     manifestWithSpec("route: PoolRoute|a", "pools: {a: {servers: ['h:1']}}"),
			"in a List": `{"apiVersion": "v1", "kind": "List", "items": [{
				"apiVersion": "infrastructure.vexxhost.cloud/v1alpha1",
				"kind": "Mcrouter",
				"metadata": {"name": "edge"},
				"spec": {"route": "PoolRoute|a", "pools": {"a": {"servers": ["h:1"]}}}
			}]}`,
		}

		for name, text := range variants {
			_, output := run(text, "validate", "-")
			Expect(strings.TrimPrefix(output, "Mcrouter edge: ")).To(Equal(want), name)
		}
	})

	invalidConfig := strings.Replace(validConfig, "PoolRoute|a", "PoolRoute|b", 1)
	DescribeTable("exits with 1, and gives the line and the cause of an error",
		func(stdin, want string) {
			status, output := run(stdin, "validate", "-")
			Expect(output).To(HavePrefix(want))
			Expect(status).To(Equal(1))
		},
		Entry("in a configuration",
			invalidConfig,
			`-:4:12: route: pool "b" is not in pools`),
		Entry("in a literal block of a manifest",
			"# Edge\n"+manifestWithConfig(invalidConfig),
			`-:10:16: Mcrouter edge: route: pool "b" is not in pools`),
		Entry("in a quoted configuration",
			manifestWithSpec(`config: '{"route": 1}'`),
			`-:5: Mcrouter edge: spec.config, line 1, column 11: route: a route must be`),
		Entry("in a pool",
			manifestWithSpec("route: NullRoute", "pools:", "  a.b:", "    servers:", "      - h:1", "      - h"),
			`-:10: Mcrouter edge: spec.pools[a.b].servers[1]: "h" is not`),
		Entry("in a field's name",
			manifestWithSpec("route: NullRoute", "replica: 2"),
			`-:6: Mcrouter edge: spec.replica: is not a field`),
		Entry("in a field's type",
			manifestWithSpec("config: {route: NullRoute}"),
			`-:5: Mcrouter edge: spec.config: must be of type string, not object`),
		Entry("in the type of a field that a Memcached's router has too",
			manifestWithSpec("route: NullRoute", `replicas: "2"`),
			`-:6: Mcrouter edge: spec.replicas: must be of type int32, not string`),
		Entry("in the engine",
			manifestWithSpec("route: NullRoute", "engine: twemproxy"),
			`-:6: Mcrouter edge: spec.engine: must be`),
		Entry("in the resource's name",
			strings.Replace(manifestWithSpec("route: NullRoute"), "edge", "a.b", 1),
			`-:3: Mcrouter a.b: metadata: `),
		Entry("in a spec with no route",
			manifestWithSpec("replicas: 1"),
			`-:5: Mcrouter edge: spec: needs route or config`),
		Entry("in the YAML",
			"a: [\n",
			"-: is neither a JSON configuration nor a manifest: yaml: line 1"),
		Entry("in a file of other kinds",
			"kind: Secret\n",
			"-: holds no Mcrouter"),
		Entry("in an empty file",
			" \n",
			"-: is empty"),
	)

	forMcrouter := manifestWithSpec("route: LoggingRoute", "engine: mcrouter")
	DescribeTable("follows its command line",
		func(commandLine, stdin string, wantStatus int, wantOutput string) {
			status, output := run(stdin, strings.Fields(commandLine)...)
			Expect(output).To(ContainSubstring(wantOutput))
			Expect(status).To(Equal(wantStatus))
		},
		Entry(nil, "validate - --engine mcrouter", `{"route": "@m()"}`, 1, `-:1:11: "m" is not a macro`),
		Entry(nil, "validate -", forMcrouter, 0, "valid for engine mcrouter"),
		Entry(nil, "validate --engine=memcached-proxy -", forMcrouter, 1, "cannot honour LoggingRoute"),
		Entry(nil, "validate -", `{"routes": {"/a/b/": "NullRoute"}}`, 1, "no route has the alias /././"),
		Entry(nil, "validate - --route-prefix /a/b/", `{"routes": {"/a/b/": "NullRoute"}, "note": 1}`,
			0, "-:1:44: warning: note: means nothing"),
		Entry(nil, "validate absent.json", "", 1, "absent.json: no such file"),
		Entry(nil, "validate .", "", 1, "is a directory"),
		Entry(nil, "validate - --engine twemproxy", "", 2, "must be memcached-proxy or mcrouter"),
		Entry(nil, "validate", "", 2, "takes one file"),
		Entry(nil, "check -", "", 2, `no command "check"`),
		Entry(nil, "validate --help", "", 0, "validate FILE"),
	)

	It("accepts the examples", func() {
		examples, err := filepath.Glob("../../../../deploy/mcrouter-controller/examples/*.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(len(examples)).To(BeNumerically(">", 1))

		for _, example := range examples {
			status, output := run("", "validate", example)
			Expect(status).To(BeZero(), output)
		}
	})
})
