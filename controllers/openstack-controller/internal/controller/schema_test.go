package controller

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var _ = Describe("The schema", func() {
	DescribeTable("refuses a bad spec by its field, as validate does",
		func(spec, field string) {
			err := cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("OpenStack"), namespace, "cloud", spec)
			Expect(err).To(MatchError(ContainSubstring(field)))

			const format = "{apiVersion: %s, kind: OpenStack, metadata: {name: cloud}, spec: %s}"
			file := fmt.Sprintf(format, v1alpha1.GroupVersion, spec)
			Expect(document.FromFile(strings.NewReader(file))).Error().To(MatchError(ContainSubstring(field)))
		},
		Entry(nil, "{glance: {}}", "spec.keystone"),
		Entry(nil, "{keystone: {replica: 2}}", "spec.keystone"),
		Entry(nil, "{keystone: {replicas: 0}}", "spec.keystone.replicas"),
		Entry(nil, "{keystone: {}, glance: {replicas: 2}}", "spec.glance.replicas"),
		Entry(nil, "{keystone: {ingress: {}}}", "spec.keystone.ingress.host"),
		Entry(nil, "{keystone: {ingress: {host: 'https://a.b'}}}", "spec.keystone.ingress.host"),
		Entry(nil, "{keystone: {ingress: {host: a.b, issuer: a, tlsSecretName: b}}}", "spec.keystone.ingress"),
		Entry(nil, "{keystone: {settings: {'a]b': {k: v}}}}", "spec.keystone.settings"),
		Entry(nil, "{keystone: {settings: {s: {'a = b': v}}}}", "spec.keystone.settings"),
		Entry(nil, "{keystone: {settings: {s: {k: true}}}}", "spec.keystone.settings.s.k"),
		Entry(nil, "{keystone: {mysql: {size: 0}}}", "spec.keystone.mysql.size"),
		Entry(nil, "{keystone: {}, glance: {storage: {enabled: false, size: 0}}}", "spec.glance.storage.size"),
		Entry(nil, "{database: {mysqlConf: {'a b': c}}}", "spec.database.mysqlConf"),
		Entry(nil, "{database: {size: -1Gi}}", "spec.database.size"),
		Entry(nil, "{database: {external: {host: db}}}", "spec.database.external.adminSecretName"),
		Entry(nil, "{cache: {servers: [host]}}", "spec.cache.servers[0]"),
		Entry(nil, "{region: --help}", "spec.region"),
		Entry(nil, "{backup: {schedule: every hour}}", "spec.backup.schedule"),
		Entry(nil, "{backup: {keep: -1}}", "spec.backup.keep"),
		Entry(nil, "{restore: {url: /backups}}", "spec.restore.url"),
		Entry(nil, "{nodes: {timeServers: [\"a\\nallow\"]}}", "spec.nodes.timeServers[0]"),
	)

	It("refuses every service with an API without Keystone", func() {
		for _, s := range service.All {
			if s.HasAPI() && s.Name != "keystone" {
				err := cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("OpenStack"), namespace, "cloud", "{"+s.Name+": {}}")
				Expect(err).To(MatchError(ContainSubstring("spec.keystone")), "add %s to the rule on OpenStackSpec", s.Name)
			}
		}
	})

	DescribeTable("refuses a Rabbitmq",
		func(name, spec, field string) {
			err := cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("Rabbitmq"), namespace, name, spec)
			Expect(err).To(MatchError(ContainSubstring(field)))
		},
		Entry("without a login", "broker", "{}", "spec.authSecret"),
		Entry("with a name too long for its children", strings.Repeat("a", 55), "{authSecret: a}", "metadata.name"),
	)

	It("stays under 1 MB", func() {
		Expect(os.Stat(crds + "/openstacks.yaml")).To(HaveField("Size()", BeNumerically("<", 1_000_000)))
	})
})
