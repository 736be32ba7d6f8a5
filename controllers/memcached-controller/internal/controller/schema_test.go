package controller_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// submit creates a Memcached from the YAML of its spec.
func submit(name, spec string) error {
	return cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("Memcached"), namespace, name, spec)
}

var _ = Describe("The Memcached CRD", func() {
	It("accepts the predecessor's manifests, and fills in the defaults", func() {
		const spec = "{megabytes: 128, nodeSelector: {disk: fast}, tolerations: [{key: a, effect: NoSchedule}]}"
		Expect(submit("carts", spec)).To(Succeed())

		Expect(kittest.Reload(ctx, cluster, cache)).To(Succeed())
		Expect(cache.Spec.Shards).To(BeEquivalentTo(2))
		Expect(cache.Spec.Router.On()).To(BeTrue())
		Expect(cache.Status.ObservedGeneration).To(BeEquivalentTo(-1))
	})

	DescribeTable("checks the name:",
		func(name string, want OmegaMatcher) {
			Expect(submit(name, "{megabytes: 64}")).To(want)
		},
		Entry("the longest", strings.Repeat("a", 42), Succeed()),
		Entry("a longer one", strings.Repeat("a", 43), MatchError(ContainSubstring("metadata.name must have at most 42"))),
		Entry("one with a dot", "a.b", MatchError(ContainSubstring("metadata.name must not contain a dot"))),
	)

	DescribeTable("accepts",
		func(spec string) {
			Expect(submit("carts", spec)).To(Succeed())
		},
		Entry("the smallest size", "{megabytes: 4}"),
		Entry("the default memory limit", "{megabytes: 128, resources: {limits: {memory: 128Mi}}}"),
		Entry("a memory limit in bytes", "{shardMegabytes: 64, resources: {limits: {memory: 200000000}}}"),
		Entry("a CPU limit alone", "{shardMegabytes: 64, resources: {limits: {cpu: 1}}}"),
		Entry("a Replicated cache with TLS",
			"{megabytes: 64, mode: Replicated, shards: 5, flushOnResize: false, tls: {secretName: a, clients: false}}"),
		Entry("memcached's options",
			"{megabytes: 64, maxItemSize: 16Mi, maxConnections: 4096, threads: 2, "+
				"extraArgs: [-vv, -o, modern, --slab-min-size=64]}"),
		Entry("an item size in bytes", "{megabytes: 64, maxItemSize: 2000000}"),
		Entry("the router's settings", "{megabytes: 64, router: {replicas: 3, engine: mcrouter, priorityClassName: high}}"),
	)

	DescribeTable("refuses, and names the field,",
		func(spec, wantMessage string) {
			Expect(submit("carts", spec)).To(MatchError(ContainSubstring(wantMessage)))
		},
		func(spec, _ string) string { return spec },

		// Size and shards.
		Entry(nil, "{megabytes: 0}", "spec.megabytes"),
		Entry(nil, "{megabytes: -1}", "spec.megabytes"),
		Entry(nil, `{megabytes: "1Gi"}`, "spec.megabytes"),
		Entry(nil, "{megabytes: 5, shards: 3}", "spec.megabytes"),
		Entry(nil, "{shardMegabytes: 1}", "spec.shardMegabytes"),
		Entry(nil, "{}", "exactly one of spec.megabytes and spec.shardMegabytes"),
		Entry(nil, "{megabytes: 64, shardMegabytes: 32}", "exactly one of"),
		Entry(nil, "{megabytes: 64, shards: 0}", "spec.shards"),

		// Pod settings.
		Entry(nil, "{megabytes: 64, env: [{name: A}, {name: A}]}", "spec.env[1]"),
		Entry(nil, "{megabytes: 128, resources: {limits: {memory: 127Mi}}}", "spec.resources.limits[memory]"),
		Entry(nil, "{shardMegabytes: 65536, resources: {limits: {memory: 65Gi}}}", "spec.resources.limits[memory]"),

		// Mode and router.
		Entry(nil, "{megabytes: 64, router: {engine: twemproxy}}", "spec.router.engine"),
		Entry(nil, "{megabytes: 64, mode: Mirrored}", "spec.mode"),
		Entry(nil, "{megabytes: 64, mode: Replicated, shards: 1}", "from 2 to 5"),
		Entry(nil, "{megabytes: 64, mode: Replicated, shards: 6}", "from 2 to 5"),
		Entry(nil, "{megabytes: 64, mode: Replicated, router: {enabled: false}}", "spec.mode"),
		Entry(nil, "{megabytes: 64, mode: Replicated, router: {engine: mcrouter}}", "spec.mode"),

		// TLS.
		Entry(nil, "{megabytes: 64, tls: {secretName: a}, router: {engine: mcrouter}}", "spec.tls"),
		Entry(nil, "{megabytes: 64, tls: {secretName: a, clients: false}, router: {enabled: false}}", "spec.tls.clients"),
		Entry(nil, "{megabytes: 64, tls: {secretName: a, clients: false, clientCertificates: true}}",
			"spec.tls.clientCertificates"),
		Entry(nil, "{megabytes: 64, tls: {}}", "spec.tls.secretName"),

		// memcached's options.
		Entry(nil, "{megabytes: 64, maxItemSize: 17Mi}", "at most half of a shard's size"),
		Entry(nil, "{megabytes: 64, maxItemSize: 2m}", "from 512Ki to 1Gi"),
		Entry(nil, "{shardMegabytes: 8192, maxItemSize: 2Gi}", "from 512Ki to 1Gi"),
		Entry(nil, "{megabytes: 64, maxItemSize: large}", "spec.maxItemSize"),
		Entry(nil, "{megabytes: 64, threads: 0}", "spec.threads"),
		Entry(nil, "{megabytes: 64, extraArgs: [-v, -m128]}", "spec.extraArgs[1]"),
		Entry(nil, "{megabytes: 64, extraArgs: [-C]}", "spec.extraArgs[0]"),
		Entry(nil, "{megabytes: 64, extraArgs: [--protocol=binary]}", "spec.extraArgs[0]"),
		Entry(nil, "{megabytes: 64, extraArgs: [-vF]}", "spec.extraArgs[0]"),
		Entry(nil, "{megabytes: 64, extraArgs: [--port=1]}", "spec.extraArgs[0]"),
	)
})
