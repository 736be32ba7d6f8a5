package config

import (
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A sharded cluster's settings", func() {
	It("keep the other shards serving during a failover, unless the spec says otherwise", func() {
		Expect(ForShards(nil, nil, 0)).To(And(
			HaveKeyWithValue("cluster-require-full-coverage", "no"),
			HaveKeyWithValue("cluster-node-timeout", "5000"),
			HaveKeyWithValue("appendonly", "yes")))
		Expect(ForShards(map[string]string{"Cluster-Require-Full-Coverage": "yes", "cluster-enabled": "yes"}, nil, 0)).To(
			And(HaveKeyWithValue("cluster-require-full-coverage", "yes"), Not(HaveKey("cluster-enabled"))))
	})

	It("take the command before the config", func() {
		Expect(ForShards(map[string]string{"hz": "11"}, []string{"--hz 12"}, 0)).To(HaveKeyWithValue("hz", "12"))
	})

	DescribeTable("refuse a mistake by name, and keep the rest",
		func(config map[string]string, command []string, message string) {
			settings, err := ForShards(config, append(command, "--hz 12"), 0)
			Expect(err).To(MatchError(ContainSubstring(message)))
			Expect(settings).To(And(HaveKeyWithValue("hz", "12"), HaveKeyWithValue("cluster-node-timeout", "5000")))
		},
		Entry(nil, map[string]string{"cluster-announce-ip": "10.0.0.1"}, nil, "spec.config: cluster-announce-ip"),
		Entry(nil, map[string]string{"cluster-enabled": "no"}, nil, "spec.config: cluster-enabled"),
		Entry(nil, map[string]string{"cluster-node-timeout": "500"}, nil, "a number from 2000"),
		Entry(nil, map[string]string{"cluster-node-timeout": "5s"}, nil, "a number from 2000"),
		Entry(nil, nil, []string{"--requirepass x"}, "spec.command: requirepass"),
		Entry(nil, nil, []string{"--rename-command KEYS x"}, "spec.defaultUser.rules"),
		Entry(nil, nil, []string{"redis-server"}, "spec.command: give only the server's arguments"),
	)

	DescribeTable("come from arguments as the server reads them",
		func(arguments []string, name, value string) {
			Expect(ParseArguments(arguments)).To(Equal(map[string]string{name: value}))
		},
		Entry(nil, []string{"--maxmemory", "1gb"}, "maxmemory", "1gb"),
		Entry(nil, []string{`--save ""`}, "save", ""),
		Entry(nil, []string{"--save", ""}, "save", ""),
		Entry(nil, []string{"--save 900 1", "--save '300 10'"}, "save", "900 1 300 10"),
		Entry(nil, []string{"--hz 11", "--HZ 12"}, "hz", "12"),
	)

	It("do not depend on how the words are divided among the arguments", func() {
		random := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			want := map[string]string{}
			var line string
			for i := range 1 + random.IntN(5) {
				name := fmt.Sprint("name", i)
				want[name] = strings.TrimSpace(strings.Repeat(fmt.Sprint(random.IntN(100)-1, " "), random.IntN(4)))
				line += " --" + name + " " + want[name]
			}

			arguments := []string{""}
			for _, word := range strings.Fields(line) {
				if random.IntN(2) == 0 {
					arguments = append(arguments, word)
				} else {
					arguments[len(arguments)-1] += " " + word
				}
			}
			Expect(ParseArguments(arguments)).To(Equal(want), "%q", arguments)
		}
	})
})
