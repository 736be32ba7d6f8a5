package controller

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func submit(name, spec string) error {
	return cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("Memcached"), namespace, name, spec)
}

var _ = Describe("The Memcached CRD", func() {
	It("accepts the predecessor's manifests, and fills in the defaults", func() {
		Expect(submit("a", "{megabytes: 128, nodeSelector: {disk: fast}, tolerations: [{key: a, effect: NoSchedule}]}")).To(Succeed())
		cache := kittest.Fetch[v1alpha1.Memcached](ctx, cluster, namespace, "a")
		Expect(cache.Spec.Shards).To(BeEquivalentTo(2))
		Expect(cache.Spec.Router.On()).To(BeTrue())
		Expect(cache.Status.ObservedGeneration).To(BeEquivalentTo(-1))
	})

	DescribeTable("accepts", func(name, spec string) { Expect(submit(name, spec)).To(Succeed()) },
		Entry("the longest name", strings.Repeat("a", 42), "{megabytes: 4}"),
		Entry("the derived limit", "a", "{megabytes: 128, resources: {limits: {memory: 128Mi}}}"),
		Entry("a limit in bytes", "a", "{shardMegabytes: 64, resources: {limits: {memory: 200000000}}}"),
		Entry("a CPU limit alone", "a", "{shardMegabytes: 64, resources: {limits: {cpu: 1}}}"),
		Entry("replicas with TLS", "a", "{megabytes: 64, mode: Replicated, shards: 5, flushOnResize: false, tls: {secretName: a, clients: false}}"),
		Entry("memcached's options", "a", "{megabytes: 64, maxItemSize: 16Mi, maxConnections: 4096, threads: 2, extraArgs: [-vv, -o, modern, --slab-min-size=64]}"),
		Entry("an item size in bytes", "a", "{megabytes: 64, maxItemSize: 2000000}"),
		Entry("the router's settings", "a", "{megabytes: 64, router: {replicas: 3, engine: mcrouter, priorityClassName: high}}"),
	)

	DescribeTable("refuses, naming the field",
		func(name, spec, field string) { Expect(submit(name, spec)).To(MatchError(ContainSubstring(field))) },
		Entry(nil, "a", "{megabytes: 0}", "spec.megabytes"),
		Entry(nil, "a", "{megabytes: -1}", "spec.megabytes"),
		Entry(nil, "a", `{megabytes: "1Gi"}`, "spec.megabytes"),
		Entry(nil, "a", "{megabytes: 5, shards: 3}", "spec.megabytes"),
		Entry(nil, "a", "{shardMegabytes: 1}", "spec.shardMegabytes"),
		Entry(nil, "a", "{}", "exactly one of spec.megabytes and spec.shardMegabytes"),
		Entry(nil, "a", "{megabytes: 64, shardMegabytes: 32}", "exactly one of"),
		Entry(nil, "a", "{megabytes: 64, shards: 0}", "spec.shards"),
		Entry(nil, "a", "{megabytes: 64, router: {engine: twemproxy}}", "spec.router.engine"),
		Entry(nil, "a", "{megabytes: 64, env: [{name: A}, {name: A}]}", "spec.env[1]"),
		Entry(nil, "a", "{megabytes: 128, resources: {limits: {memory: 127Mi}}}", "spec.resources.limits[memory]"),
		Entry(nil, "a", "{shardMegabytes: 65536, resources: {limits: {memory: 65Gi}}}", "spec.resources.limits[memory]"),
		Entry(nil, "a", "{megabytes: 64, mode: Mirrored}", "spec.mode"),
		Entry(nil, "a", "{megabytes: 64, mode: Replicated, shards: 1}", "from 2 to 5"),
		Entry(nil, "a", "{megabytes: 64, mode: Replicated, shards: 6}", "from 2 to 5"),
		Entry(nil, "a", "{megabytes: 64, mode: Replicated, router: {enabled: false}}", "spec.mode"),
		Entry(nil, "a", "{megabytes: 64, mode: Replicated, router: {engine: mcrouter}}", "spec.mode"),
		Entry(nil, "a", "{megabytes: 64, tls: {secretName: a}, router: {engine: mcrouter}}", "spec.tls"),
		Entry(nil, "a", "{megabytes: 64, tls: {secretName: a, clients: false}, router: {enabled: false}}", "spec.tls.clients"),
		Entry(nil, "a", "{megabytes: 64, tls: {secretName: a, clients: false, clientCertificates: true}}", "spec.tls.clientCertificates"),
		Entry(nil, "a", "{megabytes: 64, tls: {}}", "spec.tls.secretName"),
		Entry(nil, "a", "{megabytes: 64, maxItemSize: 17Mi}", "at most half of a shard's size"),
		Entry(nil, "a", "{megabytes: 64, maxItemSize: 2m}", "from 512Ki to 1Gi"),
		Entry(nil, "a", "{shardMegabytes: 8192, maxItemSize: 2Gi}", "from 512Ki to 1Gi"),
		Entry(nil, "a", "{megabytes: 64, maxItemSize: large}", "spec.maxItemSize"),
		Entry(nil, "a", "{megabytes: 64, threads: 0}", "spec.threads"),
		Entry(nil, "a", "{megabytes: 64, extraArgs: [-v, -m128]}", "spec.extraArgs[1]"),
		Entry(nil, "a", "{megabytes: 64, extraArgs: [-C]}", "spec.extraArgs[0]"),
		Entry(nil, "a", "{megabytes: 64, extraArgs: [--protocol=binary]}", "spec.extraArgs[0]"),
		Entry(nil, "a", "{megabytes: 64, extraArgs: [-vF]}", "spec.extraArgs[0]"),
		Entry(nil, "a", "{megabytes: 64, extraArgs: [--port=1]}", "spec.extraArgs[0]"),
		Entry("a long name", strings.Repeat("a", 43), "{megabytes: 64}", "metadata.name must have at most 42"),
		Entry("a dotted name", "a.b", "{megabytes: 64}", "metadata.name must not contain a dot"),
	)
})
