package document_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var _ = Describe("The predecessor's configuration", func() {
	It("becomes cloud openstack, with the predecessor's defaults", func() {
		cloud := parse(config).Cloud

		Expect(cloud.Namespace).To(Equal("openstack"))
		Expect(cloud.Name).To(Equal("openstack"))
		Expect(cloud.Spec.Keystone).To(Equal(&v1alpha1.Keystone{}))
		Expect(cloud.Spec.Placement).To(BeNil())
		Expect(cloud.Spec.Glance.Ingress.ClusterIssuer).To(BeEquivalentTo("letsencrypt-prod"))
		Expect(cloud.Spec.Heat.Settings["DEFAULT"]).To(Equal(v1alpha1.Options{
			"debug":                 intstr.FromString("true"),
			"max_stacks_per_tenant": intstr.FromInt32(200),
		}))
	})

	otherQuotes := strings.NewReplacer(`"control"`, "'control'", "5Gi", `"5Gi"`, "glance", `"glance"`)
	DescribeTable("reads the same",
		func(text string) {
			Expect(parse(text)).To(Equal(parse(config)))
		},
		Entry("in the ConfigMap", inConfigMap(config)),
		Entry("beside other objects", "kind: Secret\n---\n"+inConfigMap(config)+"---\n"),
		Entry("in chart values", "secretName: admin\nconfigMap:\n"+indent(config, 2)),
		Entry("with CRLF and a byte-order mark", "\ufeff"+strings.ReplaceAll(inConfigMap(config), "\n", "\r\n")),
		Entry("with other indentation", strings.ReplaceAll(config, "  ", "     ")),
		Entry("with other quotes", otherQuotes.Replace(config)),
		Entry("with the ingress as a list", strings.Replace(config, "    host:", "  - host:", 1)),
		Entry("with a merge key", strings.Replace(config, "mysql: {size: 5Gi}", "<<: {mysql: {size: 5Gi}}", 1)),
	)

	It("keeps text as it was typed", func() {
		cloud := parse("keystone: {settings: {s: {a: 0123, b: 1.10, c: no}}}").Cloud

		Expect(cloud.Spec.Keystone.Settings["s"]).To(Equal(v1alpha1.Options{
			"a": intstr.FromString("0123"),
			"b": intstr.FromString("1.10"),
			"c": intstr.FromString("no"),
		}))
	})

	DescribeTable("runs chronyd and the exporter",
		func(text string, chronyd, exporter bool) {
			spec := parse(text).Cloud.Spec
			Expect(spec.Chronyd.On()).To(Equal(chronyd))
			Expect(spec.LibvirtdExporter.On()).To(Equal(exporter))
		},
		Entry("without being asked", "keystone:", true, true),
		Entry("unless told not to", "chronyd: {enabled: false}", false, true),
		Entry("unlike a resource, which has to name them", resourceHeader+"spec: {chronyd: {}}", true, false),
	)

	It("accepts a list for the ingress of any service with one host", func() {
		for _, name := range []string{"placement", "neutron", "glance", "cinder", "magnum", "barbican"} {
			asList := parse("keystone:\n" + name + ": {ingress: [{host: a.b}]}")
			asSection := parse("keystone:\n" + name + ": {ingress: {host: a.b}}")
			Expect(asList).To(Equal(asSection), name)
		}
	})

	It("turns the further entries of such a list into additional hosts", func() {
		ingress := parse("keystone: {ingress: [{host: a.b}, {host: c.d}]}").Cloud.Spec.Keystone.Ingress

		Expect(ingress.Host).To(BeEquivalentTo("a.b"))
		Expect(ingress.AdditionalHosts).To(Equal([]v1alpha1.Host{"c.d"}))
	})

	It("warns of a Ceilometer that would receive nothing, and of its retired collector", func() {
		Expect(parse("ceilometer: {dbUri: a}").Warnings).To(ConsistOf(
			HavePrefix("ceilometer.dbUri has no effect"),
			HavePrefix("ceilometer has no Nova"),
		))
	})

	It("warns of storage that it cannot back up to", func() {
		warnings := parse("keystone:\nbackup: {url: 'gs://a'}").Warnings
		Expect(warnings).To(ConsistOf(HavePrefix("no backup is taken, since backup.url")))
	})

	It("warns of a retired key", func() {
		warnings := parse("keystone:\n  configDir: /etc/keystone\n").Warnings
		Expect(warnings).To(ConsistOf("line 2: keystone.configDir: is retired and has no effect; remove it"))
	})
})
