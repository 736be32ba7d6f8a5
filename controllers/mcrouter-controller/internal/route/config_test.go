package route_test

import (
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

func parseConfig(text string) (route.Config, error) {
	return route.Parse(&v1alpha1.McrouterSpec{Config: text}, route.Sources{Cache: fakeCache})
}

// withPools returns a configuration that has pools a and b on its first line, and fields on its second.
func withPools(fields string) string {
	return `{"pools": {"a": {"servers": ["h:1", "h:2"]}, "b": {"servers": ["h:3"]}},` + "\n" + fields + "}"
}

// commentedConfig is a configuration as a person might write it.
const commentedConfig = `// The shop's caches.
{
  "pools": {
    "main": { "servers": [ "h:1", /* moved */ "h:2", ], },
    "gutter": { "memcached": "carts" }, // short-lived
  },
  "named_handles": [
    { "name": "safe", "type": "FailoverWithExptimeRoute", "normal": "PoolRoute|main", "failover": "Pool|gutter" },
  ],
  "route": { "type": "PrefixSelectorRoute", "policies": { "//": "NullRoute" }, "wildcard": "safe" },
}
`

// reformat returns a configuration with random spacing, comments, line ends and byte order mark.
func reformat(config string, random *rand.Rand) string {
	pick := func(choices ...string) string {
		return choices[random.IntN(len(choices))]
	}
	lineEnd := pick("\n", "\r\n", "\r")

	var text strings.Builder
	text.WriteString(pick("", "\ufeff"))
	for line := range strings.Lines(config) {
		text.WriteString(pick("", "\t", `/* " */`, lineEnd, "// }"+lineEnd))
		text.WriteString(strings.TrimSpace(line) + lineEnd)
	}
	text.WriteString(pick("", "// no line end", lineEnd))
	return text.String()
}

var _ = Describe("spec.config", func() {
	DescribeTable("is parsed",
		func(fields, want string) {
			Expect(treeOf(parseConfig(withPools(fields)))).To(Equal(want))
		},
		Entry(nil,
			`"route": ["Pool|b"]`,
			"b.0"),
		Entry(nil,
			`"route": {"type": "AllSyncRoute", "children": [["Pool|a", ""], {"type": "Pool", "pool": "b"}]}`,
			"AllSync(a.0 a.1 b.0)"),
		Entry(nil,
			`"route": {"type": "PoolRoute", "pool": {"name": "c", "servers": ["h:1"]}, "hash": {"salt": "s"}}`,
			"Pool(c s)"),
		Entry(nil,
			`"route": {"type": "HashRoute", "children": {"type": "Pool", "name": "c", "servers": ["h:1"]}}`,
			"Hash(c.0)"),
		Entry(nil,
			`"route": {"type": "PrefixPolicyRoute", "default_policy": "Pool|b", "operation_policies": {"get": "NullRoute"}}`,
			"OperationSelector(get Null() b.0)"),
		Entry(nil,
			`"route": {"type": "WarmUpRoute", "warm": "Pool|b", "cold": "NullRoute", "enable_metaget": false}`,
			"WarmUp(0 Null() b.0)"),
		Entry(nil,
			`"route": {"type": "ErrorRoute", "response": "closed"}`,
			"Error(closed)"),
		Entry(nil,
			`"route": "AllSyncRoute|x", "named_handles": {"x": ["y", "Pool|b"], "y": "z", "z": {"type": "NullRoute"}}`,
			"AllSync(Null() b.0)"),
		Entry(nil,
			`"route": {"type": "AllSyncRoute", "children": [{"type": "NullRoute", "name": "n"}, "n"]}`,
			"AllSync(Null() Null())"),
		Entry(nil,
			`"macros": {"all": {"type": "macroDef", "params": ["p"], "result": "AllSyncRoute|Pool|%p%"}}, "route": "@all(a)"`,
			"AllSync(a.0 a.1)"),
		Entry(nil,
			`"route": {"type": "PoolRoute", "pool": "a", "hash": "Latest"}`,
			"Latest(a.0 a.1)"),
		Entry(nil,
			`"route": {"type": "PoolRoute", "pool": {"name": "c", "servers": [{"type": "NullRoute"}, "h:1"]}}`,
			"Hash(Null() c.0)"),
		Entry(nil,
			`"route": {"type": "AllSyncRoute", "children": {"type": "ShadowRoute", "children": "Pool|a",
			"shadows": [{"target": "Pool|b", "index_range": [1, 2]}, {"target": "Pool|b", "index_range": [2, 1]}]}}`,
			"AllSync(a.0 Shadow(a.1 b.0))"),
		Entry(nil,
			`"routes": {"/a/b/": "Pool|b", "/././": "NullRoute"}`,
			"/a/b/b.0 /././Null()"),
		Entry(nil,
			`"routes": [{"aliases": ["/a/b/", "/c/d/"], "route": "Pool|b"}]`,
			"/a/b//c/d/b.0"),
	)

	It("gives the same result whatever its spacing, comments, line ends and byte order mark", func() {
		const wantTree = "PrefixSelector(// Null() " +
			"Failover(Pool(main) ModifyExptime(<=60 gutter.0) ModifyExptime(<=60 gutter.1)))"
		original, err := parseConfig(commentedConfig)
		Expect(treeOf(original, err)).To(Equal(wantTree))

		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 300 {
			reformatted, err := parseConfig(reformat(commentedConfig, random))
			Expect(treeOf(reformatted, err)).To(Equal(wantTree))
			Expect(reformatted.Document()).To(Equal(original.Document()))
		}
	})

	DescribeTable("is refused with the line and the cause",
		func(fields, want string) {
			Expect(parseConfig(withPools(fields))).Error().To(matchErrorAt("spec.config, line 2, column ", want))
		},
		Entry(nil,
			`"route": PoolRoute`,
			"not valid JSON"),
		Entry(nil,
			`"route": "NullRoute" /* open`,
			"not valid JSON"),
		Entry(nil,
			`"route": "NullRoute", "route": "NullRoute"`,
			"route: is given twice"),
		Entry(nil,
			`"route": "NullRoute", "routes": {}`,
			`routes: cannot be given beside "route"`),
		Entry(nil,
			`"route": 7`,
			"not a number"),
		Entry(nil,
			`"route": []`,
			"a list of 0 routes"),
		Entry(nil,
			`"route": {}`,
			`needs the field "type"`),
		Entry(nil,
			`"route": "saef"`,
			`"saef" is not a route type or a named handle`),
		Entry(nil,
			`"route": {"type": "Failover"}`,
			`route.type: "Failover" is not a route type; did you mean "FailoverRoute"?`),
		Entry(nil,
			`"route": {"type": "PoolRoute"}`,
			`needs the field "pool"`),
		Entry(nil,
			`"route": {"type": "PoolRoute", "pool": "a", "hash": "md5"}`,
			"not a hash function"),
		Entry(nil,
			`"route": {"type": "PoolRoute", "pool": {"name": "a", "servers": ["h:1"]}}`,
			"already defined"),
		Entry(nil,
			`"route": {"type": "AllSyncRoute", "children": ["Pool|a", "PoolRoute|c"]}`,
			`column 58: route.children[1]: pool "c" is not in pools`),
		Entry(nil,
			`"route": {"type": "WarmUpRoute", "cold": "Pool|b"}`,
			`needs the field "warm"`),
		Entry(nil,
			`"route": {"type": "ModifyExptimeRoute", "target": "Pool|b", "exptime": 1.5}`,
			"route.exptime: must be a whole number"),
		Entry(nil,
			`"route": {"type": "ModifyExptimeRoute", "target": "Pool|b", "exptime": "1"}`,
			"must be a number, not a string"),
		Entry(nil,
			`"route": {"type": "ModifyExptimeRoute", "target": "Pool|b", "exptime": 1, "action": "max"}`,
			`must be "set" or "min"`),
		Entry(nil,
			`"route": {"type": "OperationSelectorRoute", "operation_policies": {"GET": "Pool|b"}}`,
			"operation_policies[GET]: is not an operation"),
		Entry(nil,
			`"route": {"type": "AllSyncRoute", "children": {"type": "PrefixSelectorRoute", "wildcard": "Pool|b"}}`,
			"directly under"),
		Entry(nil,
			`"route": {"type": "RateLimitRoute", "target": "PoolRoute|c"}`,
			`route.target: pool "c"`),
		Entry(nil,
			`"macros": {"m": {"type": "macroDef", "result": "PoolRoute|c"}},`+"\n"+`"route": "@m"`,
			`route: pool "c" is not in pools (in the macro that is called on line 3 of spec.config)`),
		Entry(nil,
			`"route": {"type": "PoolRoute", "pool": "a", "hash": {"hash_func": "WeightedCh3", "weights": [1, 2]}}`,
			"weights[1]: must be from 0 to 1"),
		Entry(nil,
			`"route": {"type": "PoolRoute", "pool": "a", "hash": {"hash_func": "Rendezvous", "tags": ["x"]}}`,
			"a string for each of its 2 children"),
		Entry(nil,
			`"route": {"type": "ModifyKeyRoute", "target": "Pool|b", "set_key_suffix": "\r\nflush_all"}`,
			"must fit into a key"),
		Entry(nil,
			`"route": {"type": "FailoverRoute", "children": "Pool|a", "failover_errors": ["timeuot"]}`,
			`"timeuot" is not an error`),
		Entry(nil,
			`"route": {"type": "PoolRoute", "pool": {"name": "c", "servers": [{"type": "PoolRoute", "pool": "c"}]}}`,
			"a route to itself"),
		Entry(nil,
			`"routes": {"a/b": "NullRoute"}`,
			"must look like /region/cluster/"),
		Entry(nil,
			`"routes": [{"aliases": ["/a/b/", "/a/b/"], "route": "NullRoute"}]`,
			"given twice"),
		Entry(nil,
			`"routes": []`,
			"at least one route"),
		Entry(nil,
			`"route": "NullRoute", "named_handles": {"x": "AllSyncRoute|y", "y": ["x"]}`,
			"cycle: x -> y -> x"),
		Entry(nil,
			`"route": "x", "named_handles": [{"name": "x", "type": "AllSyncRoute", "children": "x"}]`,
			"cycle: x -> x"),
		Entry(nil,
			`"route": {"name": "x", "type": "AllSyncRoute", "children": "x"}`,
			"cycle: x -> x"),
		Entry(nil,
			`"route": "x", "named_handles": {"x": {"name": "y", "type": "NullRoute"}}`,
			`must be "x"`),
	)

	DescribeTable("is accepted at a limit, and refused above it",
		func(limit int, want string, configOfSize func(int) string) {
			Expect(parseConfig(configOfSize(limit))).Error().NotTo(HaveOccurred())
			Expect(parseConfig(configOfSize(limit + 1))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry("bytes", route.MaxBytes, "the limit is 262144", func(size int) string {
			const config = `{"route": "NullRoute"}`
			return config + strings.Repeat(" ", size-len(config))
		}),
		Entry("depth in the shorthand", route.MaxDepth, "more than 32 deep", func(depth int) string {
			return `{"route": "` + strings.Repeat("HashRoute|", depth-1) + `NullRoute"}`
		}),
		Entry("depth in objects", route.MaxDepth, "more than 32 deep", func(depth int) string {
			opening := strings.Repeat(`{"type": "HashRoute", "children": [`, depth-1)
			closing := strings.Repeat("]}", depth-1)
			return `{"route": ` + opening + `"NullRoute"` + closing + "}"
		}),
		Entry("children", route.MaxFanOut, "more than 1024 routes", func(count int) string {
			return `{"route": {"type": "AllSyncRoute", "children": [` + strings.Repeat(`"NullRoute",`, count) + "]}}"
		}),
		Entry("servers", route.MaxFanOut, "the limit is 1024", func(count int) string {
			return `{"route": "NullRoute", "pools": {"a": {"servers": [` + strings.Repeat(`"h:1",`, count) + "]}}}"
		}),
		Entry("nested lists", 127, "more than 128 deep", func(depth int) string {
			return `{"route": ` + strings.Repeat("[", depth) + `"NullRoute"` + strings.Repeat("]", depth) + "}"
		}),
	)

	It("has all its errors reported, in the order of their lines", func() {
		_, err := parseConfig(`{"route": "Nul",
			"pools": {"a": {}}}`)
		Expect(err).To(MatchError(MatchRegexp(`^spec.config, line 1.*\nspec.config, line 2.*$`)))
	})

	It("gets a warning for a field that neither engine knows", func() {
		config, err := parseConfig(`{"route": "NullRoute", "named_handle": {}}`)
		Expect(err).NotTo(HaveOccurred())
		Expect(config.Warnings).To(ConsistOf(HaveField("Path", "named_handle")))
	})
})
