package plan_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// withLayout returns a cloud and its services. heatFile, if set, is the user's own heat.conf.
func withLayout(spec string, layout v1alpha1.Layout, heatFile string) (*v1alpha1.OpenStack, []*plan.Service) {
	GinkgoHelper()
	cloud := newCloud(spec)
	cloud.Status.Layout = layout

	var services []*plan.Service
	for _, wanted := range service.Wanted(&cloud.Spec) {
		s := plan.WithPlaceholders(cloud, wanted)
		if s.Name == "heat" && heatFile != "" {
			s.Context.UserFiles = map[string]string{"heat.conf": heatFile}
		}
		services = append(services, s)
	}
	return cloud, services
}

// settle takes steps until there are none, and returns the layouts on the way.
func settle(cloud *v1alpha1.OpenStack, services []*plan.Service) []v1alpha1.Layout {
	GinkgoHelper()
	var layouts []v1alpha1.Layout
	for {
		cloud.Status.Layout = plan.BeginChanges(cloud, services)
		layouts = append(layouts, cloud.Status.Layout)
		next := plan.NextLayout(cloud, services)
		if next == cloud.Status.Layout {
			return layouts
		}
		Expect(plan.CheckLayout(cloud, services)).NotTo(Succeed())
		cloud.Status.Layout = next
	}
}

var _ = Describe("A cloud's layout", func() {
	const withHeat = "keystone: {}, heat: {}"
	var (
		first  = v1alpha1.Layout{TLS: v1alpha1.TLSOff}
		shared = func(stage v1alpha1.TLSStage) v1alpha1.Layout { return v1alpha1.Layout{TLS: stage, SharedBroker: true} }
	)

	DescribeTable("is from the start, in a new cloud,",
		func(spec, heatFile string, expected v1alpha1.Layout, encrypted string) {
			cloud, services := withLayout(spec, v1alpha1.Layout{}, heatFile)
			cloud.Status.Layout = plan.NewLayout(cloud, services)
			Expect(settle(cloud, services)).To(HaveExactElements(expected))
			Expect(plan.CheckLayout(cloud, services)).To(Succeed())
			Expect(plan.Encrypted(cloud, services).Reason).To(Equal(encrypted))
		},
		Entry("TLS and one broker", withHeat, "", shared(v1alpha1.TLSRequired), "TLSRequired"),
		Entry("without TLS if the user says so", withHeat+", tls: {enabled: false}", "", shared(v1alpha1.TLSOff), "TLSOff"),
		Entry("open to the user's plain API client", withHeat, "auth_url = http://keystone.ns.svc/v3",
			shared(v1alpha1.TLSUsed), "PlainClients"),
		Entry("open to the user's plain database client", withHeat, "connection = mysql+pymysql://a:b@mariadb/heat",
			shared(v1alpha1.TLSUsed), "PlainClients"),
		Entry("open to the user's plain metadata agent", withHeat, "nova_metadata_host = nova-metadata.ns",
			shared(v1alpha1.TLSUsed), "PlainClients"),
		Entry("not open for a comment, or a server outside", withHeat,
			"# http://keystone/v3\nauth_url = http://keystone.ns.example.com\nx = mysql://a:b@mariadb/heat?ssl_ca=/x",
			shared(v1alpha1.TLSRequired), "TLSRequired"),
		Entry("with the broker that the user's file names", withHeat, "transport_url = rabbit://a:b@rabbitmq-heat/",
			v1alpha1.Layout{TLS: v1alpha1.TLSRequired}, "PlainClients"),
	)

	It("gives a user's file that names no broker the shared one", func() {
		_, services := withLayout(withHeat, shared(v1alpha1.TLSRequired), "[DEFAULT]\ndebug = true")
		heat := services[1]
		Expect(heat.ConfigText(heat.Context)).To(ContainSubstring("@rabbitmq-openstack.ns.svc.cluster.local:5671/heat?"))
	})

	It("stays as it is in an existing cloud", func() {
		Expect(settle(withLayout(withHeat, first, ""))).To(HaveExactElements(first))
	})

	It("turns TLS on and off one stage at a time", func() {
		off, offered := shared(v1alpha1.TLSOff), shared(v1alpha1.TLSOffered)
		used, required := shared(v1alpha1.TLSUsed), shared(v1alpha1.TLSRequired)
		Expect(settle(withLayout(withHeat+", tls: {enabled: true}", first, ""))).
			To(HaveExactElements(off, offered, used, required))
		Expect(settle(withLayout(withHeat+", tls: {enabled: false}", required, ""))).
			To(HaveExactElements(required, used, offered, off))
	})

	It("rotates the passwords once for a request", func() {
		cloud, services := withLayout(withHeat, first, "")
		cloud.Annotations = map[string]string{v1alpha1.RotatePasswordsAnnotation: "now"}
		phase := func(expected v1alpha1.RotationPhase) OmegaMatcher {
			return HaveField("PasswordRotation.Phase", expected)
		}
		Expect(settle(cloud, services)).To(HaveExactElements(
			phase(""), phase("Overlapping"), phase("Revoking"), phase("Done"),
		))
		Expect(plan.CheckLayout(cloud, services)).To(Succeed())
	})

	It("stays highly available, and says so", func() {
		cloud, services := withLayout(withHeat, v1alpha1.Layout{TLS: v1alpha1.TLSOff, HighAvailability: true}, "")
		Expect(settle(cloud, services)).To(HaveExactElements(HaveField("HighAvailability", true)))
		Expect(reasonOf(plan.CheckLayout(cloud, services))).To(Equal("LayoutUnchanged"))
	})

	DescribeTable("is not called highly available while an API is one pod",
		func(spec string, isTrue bool, message string) {
			layout := v1alpha1.Layout{HighAvailability: true, SharedBroker: true}
			verdict := plan.HighlyAvailable(withLayout("highAvailability: true, "+spec, layout, ""))
			Expect(verdict.IsTrue).To(Equal(isTrue))
			Expect(verdict.Message).To(ContainSubstring(message))
		},
		Entry(nil, "keystone: {}, cinder: {}", true, "only once: cinder-volume"),
		Entry(nil, "keystone: {replicas: 1}", false, "spec.keystone.replicas"),
		Entry(nil, "keystone: {}, glance: {}", false, "spec.glance.storage.accessMode"),
		Entry(nil, "keystone: {}, cache: {replicas: 1}", false, "spec.cache.replicas"),
	)
})
