package engine_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var seedConfigs = []string{
	`{"pools": {"a": {"servers": ["h:1", "h:2"], "server_timeout": 5}, "b": {"memcached": "carts"}},
	  /* c */ "route": "AllSyncRoute|Pool|a",}`,

	`{"pools": {"a": {"servers": ["h:1"]}},
	  "named_handles": {"x": ["y", "Pool|a"], "y": {"type": "HashRoute", "children": "Pool|a", "salt": "s"}},
	  "route": {"type": "FailoverWithExptimeRoute", "normal": "y", "failover": "x", "failover_exptime": 5}}`,

	`{"named_handles": [{"name": "x", "type": "WarmUpRoute", "cold": "NullRoute", "warm": "ErrorRoute|no", "exptime": 1}],
	  "routes": [{"aliases": ["/././", "/a/b/"],
	    "route": {"type": "PrefixSelectorRoute", "policies": {"k": "x"}, "wildcard": "x"}}]}`,

	`{"routes": {"/././": {"type": "OperationSelectorRoute",
	  "operation_policies": {"get":
	    {"type": "PoolRoute", "pool": {"name": "p", "servers": ["[::1]:1"]}, "hash": {"hash_func": "Ch3"}}},
	  "default_policy": {"type": "ModifyExptimeRoute", "target": "NullRoute", "exptime": 1, "action": "min"}}}} // end`,

	`{"macros": {"m": {"type": "macroDef", "params": ["p"], "result": "PoolRoute|%p%"}},
	  "pools": {"a": {"memcached": "replicated"}}, "route": "@m(a)"}`,

	`{"pools": {"a": {"servers": ["h:1", {"type": "NullRoute"}], "weights": [1, 0]}, "e": {"servers": []}},
	  "route": {"type": "MigrateRoute", "start_time": 1, "from": "PoolRoute|a", "to":
	    {"type": "PoolRoute", "pool": "e", "shadows": [{"index_range": [0, 1], "target":
	      {"type": "ModifyKeyRoute", "set_routing_prefix": "/a/b/", "target": "LoadBalancerRoute|Pool|a"}}]}}}`,
}

// checkAnyConfig parses and renders any text, and reports whether the proxy accepted it. Every error must have a
// line in the text, and the plain JSON of an accepted text must give the same files.
func checkAnyConfig(g Gomega, text string) bool {
	config, err := route.Parse(&v1alpha1.McrouterSpec{Config: text}, route.Sources{Cache: fakeCache})
	if err != nil {
		expectErrorsHaveLines(g, err, text)
		return false
	}
	g.Expect(json.Valid([]byte(config.Document()))).To(BeTrue(), text)

	if _, err := mcrouter.Render(config); err != nil {
		expectErrorsHaveLines(g, err, text)
	}
	rendered, err := proxy.Render(config)
	if err != nil {
		expectErrorsHaveLines(g, err, text)
		return false
	}

	// The plain JSON lists a Memcached's servers, and so loses its mode.
	if len(config.Follows) == 0 {
		reparsed, err := route.Parse(&v1alpha1.McrouterSpec{Config: config.Document()}, route.Sources{Cache: fakeCache})
		g.Expect(err).NotTo(HaveOccurred(), text)
		g.Expect(proxy.Render(reparsed)).To(Equal(rendered), text)
	}
	return true
}

func expectErrorsHaveLines(g Gomega, err error, text string) {
	errs, isList := errors.AsType[route.ErrorList](err)
	g.Expect(isList).To(BeTrue(), "%v", err)

	lineCount := strings.Count(text, "\n") + strings.Count(text, "\r") + 1
	beInText := And(BeNumerically(">=", 1), BeNumerically("<=", lineCount))
	g.Expect(errs).To(HaveEach(HaveField("Line", beInText)), text)
}

func FuzzConfiguration(f *testing.F) {
	for _, seed := range seedConfigs {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text != "" {
			checkAnyConfig(NewWithT(t), text)
		}
	})
}

// tokenPattern splits JSON into strings, numbers and single characters.
var tokenPattern = regexp.MustCompile(`"[^"]*"|\d+|[^"\d]`)

// replacementTokens returns every string in seedConfigs, and some other values.
func replacementTokens() []string {
	tokens := []string{
		"[]", "{}", "null", "true", "-1", `""`, `"Pool|b"`, `"ReplicatedRoute|a"`, `"LatestRoute"`, `"Pool"`,
	}
	for _, token := range tokenPattern.FindAllString(strings.Join(seedConfigs, ""), -1) {
		if strings.HasPrefix(token, `"`) {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// mutatedSeed returns one of seedConfigs with one or two tokens replaced.
func mutatedSeed(random *rand.Rand, replacements []string) string {
	seed := seedConfigs[random.IntN(len(seedConfigs))]
	tokens := tokenPattern.FindAllString(seed, -1)

	editsLeft := 1 + random.IntN(2)
	for editsLeft > 0 {
		// Punctuation is rarely replaced, so that the JSON mostly stays valid and gets further into the parser.
		position := random.IntN(len(tokens))
		if len(tokens[position]) > 1 || random.IntN(40) == 0 {
			tokens[position] = replacements[random.IntN(len(replacements))]
			editsLeft--
		}
	}
	return strings.Join(tokens, "")
}

var _ = It("A randomly changed configuration is rendered, or refused with a line number", func() {
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	replacements := replacementTokens()

	accepted := 0
	for range 10000 {
		if checkAnyConfig(Default, mutatedSeed(random, replacements)) {
			accepted++
		}
	}
	Expect(accepted).To(BeNumerically(">", 200))
})
