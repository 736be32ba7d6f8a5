package plan_test

import (
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var _ = Describe("A cloud with every service", func() {
	It("has one broker, the predecessor's autoscaler, and a cache for every API", func() {
		Expect(slices.Collect(maps.Keys(planned[*v1alpha1.Rabbitmq](wholeCloud)))).To(ConsistOf("openstack"))
		Expect(planned[*v1alpha1.Memcached](wholeCloud)).To(And(HaveLen(10), HaveKey("cinder"), HaveKey("placement")))

		autoscaler := planned[*autoscalingv2.HorizontalPodAutoscaler](wholeCloud)["ceilometer"]
		Expect(autoscaler.Spec.MinReplicas).To(HaveValue(BeEquivalentTo(1)))
		Expect(autoscaler.Spec.MaxReplicas).To(BeEquivalentTo(10))
		Expect(planned[*appsv1.Deployment](wholeCloud)["ceilometer-agent-notification"].Spec.Replicas).To(BeNil())
	})

	It("gives its commonLabels to pods, claims, caches and the broker", func() {
		const spec = wholeCloud + ", commonLabels: {team: infra}"
		labelled := HaveKeyWithValue("team", "infra")
		Expect(planned[*appsv1.Deployment](spec)).To(HaveEach(HaveField("Spec.Template.Labels", labelled)))
		Expect(planned[*appsv1.DaemonSet](spec)).To(HaveEach(HaveField("Spec.Template.Labels", labelled)))
		Expect(planned[*corev1.PersistentVolumeClaim](spec)).To(HaveEach(HaveField("Labels", labelled)))
		Expect(planned[*v1alpha1.Memcached](spec)).To(HaveEach(HaveField("Spec.CommonLabels", HaveLen(1))))
		Expect(planned[*v1alpha1.Rabbitmq](spec)).To(HaveEach(HaveField("Spec.CommonLabels", HaveLen(1))))
	})

	It("lists each service after those that it depends on", func() {
		for i, s := range service.All {
			for _, dependency := range s.DependsOn {
				Expect(slices.Index(service.All, dependency)).To(BeNumerically("<", i), s.Name)
			}
		}
	})

	DescribeTable("gives an agent what it needs from the host, and no more",
		func(name string, privileged bool, paths ...string) {
			pod := agentPod(wholeCloud, name)
			mounted := []string{}
			for _, volume := range pod.Volumes {
				if volume.HostPath != nil {
					mounted = append(mounted, volume.HostPath.Path)
				}
			}
			Expect(mounted).To(ConsistOf(paths))

			Expect([]bool{
				pod.HostNetwork,
				pod.Containers[0].SecurityContext.Privileged != nil,
				pod.DNSPolicy == corev1.DNSClusterFirstWithHostNet,
			}).To(HaveEach(privileged))

			for _, mount := range pod.Containers[0].VolumeMounts {
				propagates := mount.MountPropagation != nil
				Expect(propagates).To(Equal(mount.MountPath == "/run/netns"))
			}
		},
		Entry(nil, "neutron-openvswitch-agent", true, "/run/openvswitch"),
		Entry(nil, "neutron-dhcp-agent", true, "/run/openvswitch", "/run/netns", "/var/lib/neutron"),
		Entry(nil, "neutron-daemons", true, "/run/netns", "/var/lib/neutron"),
		Entry(nil, "nova-migration", true, "/var/lib/nova", "/run/libvirt"),
		Entry(nil, "neutron-l3-agent", true, "/run/openvswitch", "/run/netns", "/var/lib/neutron"),
		Entry(nil, "neutron-metadata-agent", true, "/run/netns", "/var/lib/neutron"),
		Entry(nil, "nova-compute", true, "/var/lib/nova", "/dev/pts", "/run/libvirt", "/run/openvswitch"),
		Entry(nil, "libvirtd-exporter", false, "/run/libvirt"),
		Entry(nil, "chronyd", false),
	)

	It("puts agents on their nodes, wherever the control plane is", func() {
		const spec = "keystone: {}, nova: {nodeSelector: {a: b}}, neutron: {}, chronyd: {}, " +
			"libvirtd_exporter: {nodeSelector: {c: d}}, nodes: {network: {nodeSelector: {e: f}}}"
		compute := map[string]string{"node-role.openstack.org": "compute"}
		Expect(agentPod(spec, "nova-compute").NodeSelector).To(Equal(compute))
		Expect(agentPod(spec, "neutron-l3-agent").NodeSelector).To(Equal(map[string]string{"e": "f"}))
		Expect(agentPod(spec, "libvirtd-exporter").NodeSelector).To(Equal(map[string]string{"c": "d"}))
		Expect(agentPod(spec, "chronyd").Tolerations).To(ConsistOf(corev1.Toleration{Operator: corev1.TolerationOpExists}))

		affinity := agentPod(spec, "neutron-openvswitch-agent").Affinity.NodeAffinity
		Expect(affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms).To(HaveLen(2))

		By("default")
		Expect(agentPod(wholeCloud, "neutron-dhcp-agent").NodeSelector).To(HaveKey("node-role.kubernetes.io/control-plane"))
		inTrial := agentPod(wholeCloud+", trial: {}", "neutron-openvswitch-agent")
		Expect(inTrial.NodeSelector).To(BeEmpty())
		Expect(inTrial.Affinity).To(BeNil())
	})

	It("takes chronyd's tolerations and Magnum's Sentry DSN", func() {
		chronyd := agentPod("chronyd: {tolerations: [{key: a}]}", "chronyd")
		Expect(chronyd.Tolerations).To(ConsistOf(corev1.Toleration{Key: "a"}))

		conductor := deploymentPod("keystone: {}, magnum: {sentryDSN: x}", "magnum-conductor")
		Expect(conductor.Containers[0].Env).To(ContainElement(HaveField("Name", "SENTRY_DSN")))
	})

	It("can leave chronyd and the exporter out", func() {
		Expect(planned[*appsv1.DaemonSet]("chronyd: {enabled: false}, libvirtd_exporter: {enabled: false}")).To(BeEmpty())
	})

	It("scrapes the exporter, and alerts on it", func() {
		rules := planned[*monitoringv1.PrometheusRule](wholeCloud)["libvirtd-exporter"].Spec.Groups[0].Rules
		Expect(rules).To(ConsistOf(HaveField("Alert", "VirtualizationDriverMismatch")))
		Expect(planned[*monitoringv1.PodMonitor](wholeCloud)).To(HaveKey("libvirtd-exporter"))
	})

	DescribeTable("uses the libvirt, Open vSwitch and Ceph",
		func(spec, hypervisor, datapath string, production bool) {
			computeConfig := plannedFile(spec, "nova-compute-etc", "nova-cpu.conf")
			Expect(computeConfig).To(ContainSubstring("libvirt.LibvirtDriver"))
			Expect(computeConfig).To(ContainSubstring("virt_type = " + hypervisor))
			Expect(plannedFile(spec, "neutron-etc", "neutron.conf")).To(ContainSubstring("datapath_type = " + datapath))
			Expect(plannedFile(spec, "cinder-etc", "cinder.conf")).To(ContainSubstring("RBDDriver"))

			chronyd := agentPod(spec, "chronyd").Containers[0]
			setsClock := !slices.Contains(chronyd.Command, "-x")
			maySetClock := slices.Contains(chronyd.SecurityContext.Capabilities.Add, "SYS_TIME")
			runsNoCeph := planned[*appsv1.Deployment](spec)["ceph"] == nil
			Expect([]bool{setsClock, maySetClock, runsNoCeph}).To(HaveEach(production))
		},
		Entry("of the hosts", wholeCloud, "kvm", "system", true),
		Entry("of the trial", wholeCloud+", trial: {}", "qemu", "netdev", false),
	)

	It("gives hypervisors a service token, and no way into the databases", func() {
		config := plannedFile(wholeCloud, "nova-compute-etc", "nova-cpu.conf")
		Expect(config).To(ContainSubstring("send_service_user_token = true"))

		mounted := agentPod(wholeCloud, "nova-compute").Volumes[0].Secret.SecretName
		files := build.Entries(planned[*corev1.Secret](wholeCloud)[mounted])
		Expect(files).To(HaveEach(Not(ContainSubstring("mysql"))))
	})

	It("gives Cinder a stable host name, in the user's own file too", func() {
		cinder := newBuilder(wholeCloud, "cinder")
		cinder.Context.UserFiles = map[string]string{"cinder.conf": "[mine]"}
		Expect(cinder.ConfigText(cinder.Context)).To(HavePrefix("[mine]\n[DEFAULT]\nhost = cinder\n\n"))

		cinder.Context.UserFiles = map[string]string{"cinder.conf": "[DEFAULT]\nhost = a"}
		Expect(cinder.ConfigText(cinder.Context)).NotTo(ContainSubstring("host = cinder"))
	})

	It("has Nova send notifications only when Ceilometer listens, which it does on every transport", func() {
		Expect(plannedFile("keystone: {}, nova: {}", "nova-etc", "nova.conf")).To(ContainSubstring("driver = noop"))

		const spec = "keystone: {}, nova: {}, " +
			"ceilometer: {transports: ['rabbit://a', 'rabbit://b'], publishers: ['http://c/#d']}"
		Expect(plannedFile(spec, "nova-etc", "nova.conf")).To(ContainSubstring("driver = messagingv2"))
		Expect(plannedFile(spec, "ceilometer-etc", "ceilometer.conf")).To(ContainSubstring(
			"messaging_urls = PLACEHOLDER?amqp_durable_queues=true\nmessaging_urls = rabbit://a\nmessaging_urls = rabbit://b\n"))
		pipeline := plannedFile(spec, "ceilometer-etc", "event_pipeline.yaml")
		Expect(pipeline).To(ContainSubstring(`"publishers":["http://c/#d"]`))
	})

	It("publishes Nova's consoles at their own host", func() {
		const spec = "keystone: {}, nova: {ingress: {host: {api: a.b, vnc: c.d}}}"
		rules := planned[*networkingv1.Ingress](spec)["nova"].Spec.Rules
		Expect(rules[0].HTTP.Paths[0].Backend.Service.Name).To(Equal("nova"))
		Expect(rules[1].HTTP.Paths[0].Backend.Service.Name).To(Equal("nova-novncproxy"))
		Expect(plannedFile(spec, "nova-compute-etc", "nova-cpu.conf")).To(ContainSubstring("https://c.d/vnc_lite.html"))
	})

	It("keeps a busy API with TLS in its Service for a minute, though each handshake may take only 10 s", func() {
		probe := deploymentPod(wholeCloud, "nova-compute-api").Containers[0].ReadinessProbe
		Expect(probe.HTTPGet.Scheme).To(Equal(corev1.URISchemeHTTPS))
		Expect(probe.FailureThreshold * 10).To(BeNumerically(">=", 60))
	})

	It("has the routers of its caches watched for a dead node, with high availability", func() {
		for name, cache := range planned[*v1alpha1.Memcached](wholeCloud + ", highAvailability: true") {
			Expect(cache.Spec.Router.PodLabels).To(HaveKeyWithValue(build.ReplicaLabel, "mcrouter-memcached-"+name))
			Expect(cache.Spec.PodLabels).To(BeEmpty())
		}
	})

	It("counts Nova's share of the database's volume", func() {
		size := service.DatabaseSize(&newCloud("keystone: {}, nova: {mysql: {size: 30Gi}}").Spec)
		Expect(size.String()).To(Equal("30Gi"))
	})
})
