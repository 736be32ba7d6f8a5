package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/keyhash"
)

// shopConfig sends the key "sample" to the second server of its pool main. In one of mcrouter's published vectors,
// Crc32 gives that key position 7 of 100, so its checksum is odd.
const shopConfig = `{
  "macros": {"safe": {"type": "macroDef", "params": ["pool"], "result": {
    "type": "FailoverRoute", "children": [{"type": "PoolRoute", "pool": "%pool%", "hash": "Crc32"}, "Pool|spare"]}}},
  "pools": {"main": {"servers": ["a:1", "b:1"]}, "spare": {"servers": ["c:1"]}, "carts": {"memcached": "carts"}},
  "routes": {
    "/././": {"type": "PrefixSelectorRoute", "wildcard": "NullRoute", "policies": {
      "sam": {"type": "OperationSelectorRoute", "default_policy": "@safe(main)",
              "operation_policies": {"delete": "AllSyncRoute|Pool|main"}},
      "cart": "PoolRoute|carts"}},
    "/west/fallback/": "Pool|spare"
  }
}`

var _ = Describe("explain", func() {
	It("prints the route that a key takes, and last its server", func() {
		_, output := run(shopConfig, "explain", "-", "sample")
		Expect(output).To(HaveSuffix(`(/././) PrefixSelectorRoute: prefix "sam"
  OperationSelectorRoute: the default
    FailoverRoute
      PoolRoute: pool main, Crc32, position 1 of 0 to 1
        b:1, as key sample
      (after a failure) c:1, as key sample
b:1
`))
	})

	DescribeTable("follows its command line",
		func(arguments string, wantStatus int, wantOutput string) {
			status, output := run(shopConfig, append([]string{"explain", "-"}, strings.Fields(arguments)...)...)
			Expect(output).To(ContainSubstring(wantOutput))
			Expect(status).To(Equal(wantStatus))
		},
		Entry(nil, "sample --command delete", 0, "\na:1 b:1\n"),
		Entry(nil, "other", 0, "NullRoute\nno server\n"),
		Entry(nil, "/west/one/k", 0, "c:1, as key k\nc:1\n"),
		Entry(nil, "/east/one/k", 0, "no route has the routing prefix /east/one/"),
		Entry(nil, "/*/*/sample", 0, "\nb:1 c:1\n"),
		Entry(nil, "cart --shards 1", 0, "\nmemcached-carts-0.memcached-carts:11211\n"),
		Entry(nil, "k --route-prefix /a/b/", 1, "no route has the alias /a/b/"),
		Entry(nil, "k --command flush", 2, "--command must be one of"),
		Entry(nil, "", 2, "one file and one key"),
	)

	It("hashes no routing prefix that a pool keeps, also under a single route", func() {
		const config = `{"pools": {"a": {"servers": ["a:1", "b:1", "c:1"], "keep_routing_prefix": true}},
			"route": "PoolRoute|a"}`
		for _, key := range strings.Fields("one two three four five") {
			_, output := run(config, "explain", "-", "/././"+key)
			Expect(output).To(ContainSubstring("position %d of", keyhash.Ch3(key, 3)))
			Expect(output).To(ContainSubstring("as key /././" + key))
		}
	})

	It("uses the hashing in a router's status", func() {
		manifest := manifestWithConfig(`{"pools": {"a": {"servers": ["a:1", "b:1"]}}, "route": "PoolRoute|a"}`)
		_, output := run(manifest+"status: {hashing: Jump}\n", "explain", "-", "k")
		Expect(output).To(ContainSubstring("Jump"))
	})

	It("takes a manifest, and says when only mcrouter knows the way", func() {
		_, output := run(manifestWithConfig(validConfig), "explain", "-", "k")
		Expect(output).To(And(HavePrefix("Mcrouter edge:\n"), HaveSuffix("\nh:1\n")))

		status, output := run(`{"route": {"type": "RateLimitRoute", "target": "NullRoute"}}`, "explain", "-", "k")
		Expect(output).To(ContainSubstring("only mcrouter itself knows what RateLimitRoute does"))
		Expect(status).To(Equal(1))
	})
})

var _ = Describe("@import", func() {
	const config = `{"pools": "@import(file:/etc/mcrouter/pools.json)", "route": "PoolRoute|a"}`

	It("reads the files beside a configuration, and reports a mistake by its line there", func() {
		dir := GinkgoT().TempDir()
		file := filepath.Join(dir, "config.json")
		Expect(os.WriteFile(file, []byte(config), 0o600)).To(Succeed())
		pools := "{\"a\":\n  {\"servers\": [\"h:%PORT%\"]}}"
		Expect(os.WriteFile(filepath.Join(dir, "pools.json"), []byte(pools), 0o600)).To(Succeed())

		_, output := run("", "explain", file, "k", "--param", "PORT=7")
		Expect(output).To(HaveSuffix("\nh:7\n"))
		_, output = run("", "validate", file, "--param", "PORT=none")
		Expect(output).To(HavePrefix(`pools.json:2:16: pools[a].servers[0]: "h:none" is not host:port`))
	})

	It("reads the ConfigMap that a manifest names, and nothing without that", func() {
		configMap := "---\nkind: ConfigMap\nmetadata: {name: files}\n" +
			"data: {pools.json: '{\"a\": {\"servers\": [\"h:2\"]}}'}\n"
		_, output := run(manifestWithConfig(config)+"  importConfigMap: files\n"+configMap, "explain", "-", "k")
		Expect(output).To(HaveSuffix("\nh:2\n"))

		_, output = run(manifestWithConfig(config)+configMap, "validate", "-")
		Expect(output).To(ContainSubstring(`no file "pools.json" to import`))
	})

	It("reads the ConfigMap in the router's own namespace", func() {
		const manifest = `
kind: ConfigMap
metadata: {name: files, namespace: %[1]s}
data: {pools.json: '{"a": {"servers": ["%[1]s:1"]}}'}
---
apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: Mcrouter
metadata: {name: edge, namespace: %[1]s}
spec: {importConfigMap: files, config: '%[2]s'}
---`
		both := fmt.Sprintf(manifest, "staging", config) + fmt.Sprintf(manifest, "production", config)
		_, output := run(both, "explain", "-", "k")
		Expect(output).To(And(ContainSubstring("\nstaging:1\n"), HaveSuffix("\nproduction:1\n")))
	})
})
