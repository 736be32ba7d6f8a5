package build_test

import (
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const (
	later = "neutron: {}, nova: {}, cinder: {}, magnum: {}, ceilometer: {}, chronyd: {}, libvirtd_exporter: {}"
	whole = "keystone: {}, " + others + ", " + later
)

func agent(spec, name string) corev1.PodSpec {
	return all[*appsv1.DaemonSet](spec)[name].Spec.Template.Spec
}

var _ = Describe("A whole cloud", func() {
	It("has the predecessor's Services, brokers and autoscaler, and a cache for every API", func() {
		for _, name := range []string{"neutron", "nova", "nova-metadata", "nova-novncproxy", "cinder", "magnum-api"} {
			Expect(all[*corev1.Service](whole)).To(HaveKeyWithValue(name, HaveField("Spec.Ports", ConsistOf(HaveField("Port", int32(80))))))
		}
		Expect(slices.Collect(maps.Keys(all[*v1alpha1.Rabbitmq](whole)))).To(ConsistOf("heat", "neutron", "nova-cell1", "cinder", "magnum"))
		Expect(all[*v1alpha1.Memcached](whole)).To(And(HaveLen(10), HaveKey("cinder"), HaveKey("placement")))
		Expect(all[*autoscalingv2.HorizontalPodAutoscaler](whole)["ceilometer"].Spec).To(And(HaveField("MinReplicas", new(int32(1))), HaveField("MaxReplicas", int32(10))))
		Expect(all[*appsv1.Deployment](whole)["ceilometer-agent-notification"].Spec.Replicas).To(BeNil())
	})

	DescribeTable("gives an agent what it needs of the host, and no more",
		func(name string, privileged bool, paths ...string) {
			pod, mounted := agent(whole, name), []string{}
			for _, volume := range pod.Volumes {
				if volume.HostPath != nil {
					mounted = append(mounted, volume.HostPath.Path)
				}
			}
			Expect(mounted).To(ConsistOf(paths))
			Expect([]bool{pod.HostNetwork, pod.Containers[0].SecurityContext.Privileged != nil, pod.DNSPolicy == corev1.DNSClusterFirstWithHostNet}).To(HaveEach(privileged))
			for _, mount := range pod.Containers[0].VolumeMounts {
				Expect(mount.MountPropagation != nil).To(Equal(mount.MountPath == "/run/netns"))
			}
		},
		Entry(nil, "neutron-openvswitch-agent", true, "/run/openvswitch"),
		Entry(nil, "neutron-dhcp-agent", true, "/run/openvswitch", "/run/netns"),
		Entry(nil, "neutron-l3-agent", true, "/run/openvswitch", "/run/netns", "/var/lib/neutron"),
		Entry(nil, "neutron-metadata-agent", true, "/run/netns", "/var/lib/neutron"),
		Entry(nil, "nova-compute", true, "/var/lib/nova", "/dev/pts", "/run/libvirt", "/run/openvswitch"),
		Entry(nil, "libvirtd-exporter", false, "/run/libvirt"),
		Entry(nil, "chronyd", false),
	)

	It("puts agents on their nodes, wherever the control plane is", func() {
		const spec = "keystone: {}, nova: {nodeSelector: {a: b}}, neutron: {}, chronyd: {}, libvirtd_exporter: {nodeSelector: {c: d}}, nodes: {network: {nodeSelector: {e: f}}}"
		Expect(agent(spec, "nova-compute").NodeSelector).To(Equal(map[string]string{"node-role.openstack.org": "compute"}))
		Expect(agent(spec, "neutron-l3-agent").NodeSelector).To(Equal(map[string]string{"e": "f"}))
		Expect(agent(spec, "libvirtd-exporter").NodeSelector).To(Equal(map[string]string{"c": "d"}))
		Expect(agent(spec, "neutron-openvswitch-agent").Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms).To(HaveLen(2))
		Expect(agent(spec, "chronyd").Tolerations).To(ConsistOf(corev1.Toleration{Operator: corev1.TolerationOpExists}))
		Expect(agent(whole, "neutron-dhcp-agent").NodeSelector).To(HaveKey("node-role.kubernetes.io/control-plane"))
		Expect(agent(whole+", trial: {}", "neutron-openvswitch-agent")).To(And(HaveField("NodeSelector", BeEmpty()), HaveField("Affinity", BeNil())))
	})

	It("takes chronyd's tolerations and Magnum's Sentry, and can leave both agents out", func() {
		Expect(agent("chronyd: {tolerations: [{key: a}]}", "chronyd").Tolerations).To(ConsistOf(corev1.Toleration{Key: "a"}))
		Expect(all[*appsv1.Deployment]("keystone: {}, magnum: {sentryDSN: x}")["magnum-conductor"].Spec.Template.Spec.Containers[0].Env).To(ContainElement(HaveField("Name", "SENTRY_DSN")))
		Expect(all[*appsv1.DaemonSet]("chronyd: {enabled: false}, libvirtd_exporter: {enabled: false}")).To(BeEmpty())
		Expect(all[*monitoringv1.PrometheusRule](whole)["libvirtd-exporter"].Spec.Groups[0].Rules).To(ConsistOf(HaveField("Alert", "VirtualizationDriverMismatch")))
		Expect(all[*monitoringv1.PodMonitor](whole)).To(HaveKey("libvirtd-exporter"))
	})

	DescribeTable("drives libvirt, Open vSwitch and Ceph",
		func(profile, hypervisor, datapath string, setsClock bool) {
			spec := whole + profile
			Expect(file(spec, "nova-compute-etc", "nova-cpu.conf")).To(And(ContainSubstring("libvirt.LibvirtDriver"), ContainSubstring("virt_type = "+hypervisor)))
			Expect(file(spec, "neutron-etc", "neutron.conf")).To(ContainSubstring("datapath_type = " + datapath))
			Expect(file(spec, "cinder-etc", "cinder.conf")).To(ContainSubstring("RBDDriver"))
			chronyd := agent(spec, "chronyd").Containers[0]
			Expect([]bool{
				!slices.Contains(chronyd.Command, "-x"), slices.Contains(chronyd.SecurityContext.Capabilities.Add, "SYS_TIME"), all[*appsv1.Deployment](spec)["ceph"] == nil,
			}).To(HaveEach(setsClock))
		},
		Entry("of the hosts", "", "kvm", "system", true), Entry("of the trial", ", trial: {}", "qemu", "netdev", false),
	)

	It("gives hypervisors a service token, and no way into the databases", func() {
		Expect(file(whole, "nova-compute-etc", "nova-cpu.conf")).To(ContainSubstring("send_service_user_token = true"))
		secret := all[*corev1.Secret](whole)[agent(whole, "nova-compute").Volumes[0].Secret.SecretName]
		Expect(build.Entries(secret)).To(HaveEach(Not(ContainSubstring("mysql"))))
	})

	It("gives Cinder a lasting name, and backs up Barbican's key, in the user's own files too", func() {
		spec := cloud("keystone: {}, barbican: {}, cinder: {}")
		barbican, cinder := build.NewService(spec, service.Wanted(&spec.Spec)[1]), build.NewService(spec, service.Wanted(&spec.Spec)[2])
		Expect(cinder.Configuration(cinder.Context, map[string]string{"cinder.conf": "[mine]"})["cinder.conf"]).To(HavePrefix("[mine]\n[DEFAULT]\nhost = cinder\n\n"))
		Expect(cinder.Configuration(cinder.Context, map[string]string{"cinder.conf": "[DEFAULT]\nhost = a"})["cinder.conf"]).NotTo(ContainSubstring("host = cinder"))
		Expect(barbican.LastingSecrets(barbican.Context, map[string]string{"barbican.conf": "[simple_crypto_plugin]\nkek = a"})).To(ConsistOf("barbican-config"))
	})

	It("has Nova notify only when Ceilometer listens, on every transport", func() {
		const spec = "keystone: {}, nova: {}, ceilometer: {transports: ['rabbit://a', 'rabbit://b'], publishers: ['http://c/#d']}"
		Expect(file("keystone: {}, nova: {}", "nova-etc", "nova.conf")).To(ContainSubstring("driver = noop"))
		Expect(file(spec, "nova-etc", "nova.conf")).To(ContainSubstring("driver = messagingv2"))
		Expect(file(spec, "ceilometer-etc", "ceilometer.conf")).To(ContainSubstring("messaging_urls = PLACEHOLDER?amqp_durable_queues=true\nmessaging_urls = rabbit://a\nmessaging_urls = rabbit://b\n"))
		Expect(file(spec, "ceilometer-etc", "event_pipeline.yaml")).To(ContainSubstring(`"publishers":["http://c/#d"]`))
	})

	It("publishes Nova's consoles at their own host", func() {
		const spec = "keystone: {}, nova: {ingress: {host: {api: a.b, vnc: c.d}}}"
		rules := all[*networkingv1.Ingress](spec)["nova"].Spec.Rules
		Expect([]string{rules[0].HTTP.Paths[0].Backend.Service.Name, rules[1].HTTP.Paths[0].Backend.Service.Name}).To(Equal([]string{"nova", "nova-novncproxy"}))
		Expect(file(spec, "nova-compute-etc", "nova-cpu.conf")).To(ContainSubstring("https://c.d/vnc_lite.html"))
	})
})

var _ = Describe("Backups", func() {
	schedules := func(spec string) map[string]string {
		found := map[string]string{}
		for name, job := range all[*batchv1.CronJob](spec) {
			if database, ok := strings.CutSuffix(name, "-backup"); ok {
				found[database] = strings.TrimSuffix(job.Spec.Schedule, " * * * *")
			}
		}
		return found
	}

	It("cover every database, on the predecessor's minutes", func() {
		Expect(schedules(whole + ", backup: {url: 's3://a'}")).To(Equal(map[string]string{
			"magnum": "0", "placement": "0", "barbican": "5", "cinder": "10", "glance": "15", "heat": "20", "neutron": "25",
			"nova-api": "35", "nova-cell0": "35", "nova-cell1": "35", "keystone": "40",
		}))
	})

	DescribeTable("follow the spec",
		func(spec string, want map[string]string) { Expect(schedules(spec)).To(Equal(want)) },
		Entry("with no url", whole+", backup: {schedule: '1 14 * * *'}", map[string]string{}),
		Entry("of one service", "keystone: {}, glance: {mysql: {url: 'pvc://a', schedule: '1 14 * * *'}}", map[string]string{"glance": "1 14 * * *"}),
		Entry("of backup before that of a service", "keystone: {mysql: {schedule: '1 14 * * *'}}, backup: {url: 's3://a', schedule: '0 41 * * * *'}", map[string]string{"keystone": "41"}),
	)

	DescribeTable("name the field that is wrong",
		func(spec, path string) {
			Expect(service.BackupFaults(&cloud(spec).Spec)).To(ConsistOf(HaveField("Path", path)))
		},
		Entry(nil, whole+", backup: {schedule: '61 * * * *'}", "backup.schedule"),
		Entry(nil, "keystone: {}, nova: {mysql: {schedule: daily}}", "nova.mysql.schedule"),
		Entry(nil, "keystone: {}, backup: {url: 'gs://a'}", "backup.url"),
	)

	It("take each key along with its database, and count Nova's share of the volume", func() {
		jobs := all[*batchv1.CronJob](whole + ", backup: {url: 's3://a', passphraseSecretRef: {name: b}}")
		for name, keys := range map[string][]string{
			"keystone": {"keystone-fernet", "keystone-credential", "keystone-init"}, "barbican": {"barbican-kek"}, "heat": {"heat-encryption"}, "glance": nil,
		} {
			var mounted []string
			for _, volume := range jobs[name+"-backup"].Spec.JobTemplate.Spec.Template.Spec.Volumes[1:] {
				mounted = append(mounted, volume.Secret.SecretName)
			}
			Expect(mounted).To(Equal(keys))
		}
		Expect(new(service.DatabaseSize(&cloud("keystone: {}, nova: {mysql: {size: 30Gi}}").Spec)).String()).To(Equal("30Gi"))
	})
})
