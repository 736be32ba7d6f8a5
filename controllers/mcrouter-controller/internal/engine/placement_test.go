package engine_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/explain"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/keyhash"
)

// keysOfEveryLength returns a random key of each length that a server accepts. Most have bytes outside ASCII.
func keysOfEveryLength() []string {
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	var keys []string
	for length := 1; length <= 250; length++ {
		key := make([]byte, length)
		for i := range key {
			key[i] = byte('0' + random.IntN(256-'0'))
		}
		keys = append(keys, string(key))
	}
	return keys
}

// numberedChildren returns routes that each answer with an error that holds their position.
func numberedChildren(count int) string {
	var children []string
	for position := range count {
		children = append(children, fmt.Sprintf(`"ErrorRoute|%d"`, position))
	}
	return `"children": [` + strings.Join(children, ",") + "]"
}

func toJSON[T any](value T) string {
	GinkgoHelper()
	text, err := json.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// holders returns the relay addresses of the backends that have a key.
func (f *fixture) holders(key string) []string {
	GinkgoHelper()
	var addresses []string
	for _, server := range f.backends() {
		if server.get(key) != "" {
			addresses = append(addresses, server.relayAddress)
		}
	}
	return addresses
}

var _ = Describe("The script places a key", func() {
	// Package keyhash is checked against mcrouter's published vectors, and here the script is checked against that.
	const children = 343
	weights := slices.Repeat([]float64{0.9, 0, 0.1, 1, 0.02, 0.5, 0.01}, children/7)
	var tags []string
	for position := range children {
		tags = append(tags, fmt.Sprintf("xxx.%d.yy", position))
	}

	DescribeTable("where mcrouter does",
		func(fields string, locate func(string) int) {
			hashRoute := `{"type": "HashRoute", ` + numberedChildren(children) + `, ` + fields + `}`
			router := startRouter(v1alpha1.McrouterSpec{Config: `{"route": ` + hashRoute + `}`})
			errorOf := func(text string) string { return fmt.Sprint("SERVER_ERROR ", locate(text)) }

			for _, key := range append(keysOfEveryLength(), "users:17:name", "users:343:name") {
				Expect(router.get(key)).To(Equal(errorOf(key)), "%q", key)
			}
			Expect(router.get("cart|#|items|#|3")).To(Equal(errorOf("cart")))
			Expect(router.get("|#|rest")).To(Equal(errorOf("")))
			Expect(router.send("mg " + base64.StdEncoding.EncodeToString([]byte("a b")) + " b")).To(Equal(errorOf("a b")))
		},
		Entry("with Ch3", `"hash_func": "Ch3"`,
			func(key string) int { return keyhash.Ch3(key, children) }),
		Entry("with a salt", `"salt": "pepper"`,
			func(key string) int { return keyhash.Ch3(key+"pepper", children) }),
		Entry("with WeightedCh3", `"hash_func": "WeightedCh3", "salt": "s", "weights": `+toJSON(weights),
			func(key string) int { return keyhash.WeightedCh3(key+"s", weights) }),
		Entry("with missing weights", `"hash_func": "WeightedCh3", "weights": []`,
			func(key string) int { return keyhash.WeightedCh3(key, slices.Repeat([]float64{0.5}, children)) }),
		Entry("with Crc32", `"hash_func": "Crc32"`,
			func(key string) int { return keyhash.Crc32(key, children) }),
		Entry("with Rendezvous", `"hash_func": "Rendezvous", "tags": `+toJSON(tags),
			func(key string) int { return keyhash.Rendezvous(key, tags) }),
		Entry("with ConstShard", `"hash_func": "ConstShard"`,
			func(key string) int { return keyhash.ConstShard(key, children) }),
	)

	It("of a pool as in one of mcrouter's published vectors", func() {
		f := newFixture()
		router := f.startRoute(shardedRoute)
		var keys []string
		for i := range 1000 {
			keys = append(keys, fmt.Sprint(i))
		}

		router.setAll(keys)
		Expect([]int{f.a.countHits(keys), f.b.countHits(keys), f.c.countHits(keys)}).To(Equal([]int{307, 342, 351}))
		Expect(router.countHits(keys)).To(Equal(1000))
	})

	It("of a HashRoute with hashing Jump where earlier releases did", func() {
		config := `{"route": {"type": "HashRoute", "salt": "s", ` + numberedChildren(50) + `}}`
		spec := v1alpha1.McrouterSpec{Config: config}
		spec.Hashing = v1alpha1.HashingJump
		router := startRouter(spec)

		Expect(router.send("get a", "get cart:1", "get cart:1|#|x")).
			To(Equal("SERVER_ERROR 19 / SERVER_ERROR 45 / SERVER_ERROR 45"))
	})

	DescribeTable("on the servers that explain names",
		func(hashing v1alpha1.Hashing, fields string) {
			f := newFixture()
			spec := v1alpha1.McrouterSpec{Config: f.configWith(fields)}
			spec.Hashing = hashing
			router := startRouter(spec)
			config := parseSpec(spec)

			for _, key := range numberedKeys(40) {
				Expect(router.set(key, "x")).To(Equal("STORED"))
				way, err := explain.Explain(config, explain.Request{Command: "set", Key: key, Time: time.Now()})
				Expect(err).NotTo(HaveOccurred())

				// The last step is a server, and ends with the key that it gets.
				words := strings.Fields(way.Steps[len(way.Steps)-1])
				Expect(f.holders(words[len(words)-1])).To(ConsistOf(way.Servers), "%s", way.Steps)
			}
		},
		Entry("for a pool", v1alpha1.HashingMcrouter, `"route": `+shardedRoute),
		Entry("for a pool with hashing Jump", v1alpha1.HashingJump, `"route": `+shardedRoute),
		Entry("for a fan-out", v1alpha1.HashingMcrouter, `"route": `+routeOver("AllSyncRoute", "a", "abc")),
		Entry("for a LoadBalancerRoute", v1alpha1.HashingMcrouter,
			`"route": {"type": "LoadBalancerRoute", "children": "Pool|abc", "salt": "s"}`),
		Entry("for a changed key", v1alpha1.HashingMcrouter, `"route": {"type": "PrefixSelectorRoute",
			"policies": {"key1": {"type": "ModifyKeyRoute", "target": "PoolRoute|abc", "ensure_key_prefix": "K:",
				"modify_inplace": true, "set_key_suffix": "!"}},
			"wildcard": {"type": "PoolRoute", "pool": "abc", "hash": "Crc32"}}`),
		// The interval is so long that hardly any key has its moment while the spec runs.
		Entry("for a migration that is half done", v1alpha1.HashingMcrouter, fmt.Sprintf(`"route": {"type": "MigrateRoute",
			"from": "Pool|a", "to": "Pool|b", "start_time": %d, "interval": 100000000}`, time.Now().Unix()-150_000_000)),
	)
})
