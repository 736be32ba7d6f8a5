package plan_test

import (
	"crypto/tls"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

func mountedSecrets(pod corev1.PodSpec) []string {
	var names []string
	for _, volume := range pod.Volumes {
		if volume.Secret != nil {
			names = append(names, volume.Secret.SecretName)
		}
	}
	return names
}

// mountedKeys returns the keys that pod mounts of a Secret, and whether it mounts that Secret at all.
func mountedKeys(pod corev1.PodSpec, secret string) (names []string, mounted bool) {
	for _, volume := range pod.Volumes {
		if volume.Secret == nil || volume.Secret.SecretName != secret {
			continue
		}
		mounted = true
		for _, item := range volume.Secret.Items {
			names = append(names, item.Key)
		}
	}
	return names, mounted
}

// allFilesOf returns the text of all the files that a process gets.
func allFilesOf(s build.Service, name string) string {
	at := slices.IndexFunc(s.Processes, func(process service.Process) bool { return process.Name == name })
	files := build.Entries(s.Config(s.Processes[at]))
	return strings.Join(slices.Collect(maps.Values(files)), "\n")
}

var _ = Describe("By default, a cloud", func() {
	It("has caches that admit only their own service's control plane", func() {
		for name, memcached := range planned[*v1alpha1.Memcached](wholeCloud) {
			Expect(memcached.Spec.TLS).To(Equal(&v1alpha1.CacheTLS{SecretName: name + "-cache-tls", ClientCertificates: true}))
		}
		Expect(mountedSecrets(deploymentPod(wholeCloud, "keystone"))).To(ContainElement("keystone-cache-tls"))
		for name, set := range planned[*appsv1.DaemonSet](wholeCloud) {
			Expect(mountedSecrets(set.Spec.Template.Spec)).NotTo(ContainElement(HaveSuffix("-cache-tls")), name)
		}

		keystone := newBuilder(wholeCloud, "keystone")
		issued, err := build.IssueCertificates(keystone.SharedIdentity(), keystone.AllCertificates()[0])
		Expect(err).NotTo(HaveOccurred())
		pair, err := tls.X509KeyPair(issued.Data["tls.crt"], issued.Data["tls.key"])
		Expect(err).NotTo(HaveOccurred())
		Expect(pair.Leaf.VerifyHostname("memcached-keystone-0.memcached-keystone.ns.svc")).To(Succeed())
	})

	It("needs no certificate for an external cache", func() {
		const spec = "keystone: {}, cache: {servers: ['a:1']}"
		Expect(newBuilder(spec, "keystone").AllCertificates()).To(BeEmpty())
		Expect(mountedSecrets(deploymentPod(spec, "keystone"))).NotTo(ContainElement("keystone-cache-tls"))
	})

	It("gives the key that opens consoles to the proxy alone", func() {
		const consoleSecret = "nova-console-tls"
		pods := map[string]corev1.PodSpec{}
		for name, deployment := range planned[*appsv1.Deployment](wholeCloud) {
			pods[name] = deployment.Spec.Template.Spec
		}
		for name, set := range planned[*appsv1.DaemonSet](wholeCloud) {
			pods[name] = set.Spec.Template.Spec
		}

		holders := map[string][]string{}
		for name, pod := range pods {
			if held, mounted := mountedKeys(pod, consoleSecret); mounted {
				holders[name] = held
			}
		}
		Expect(holders).To(Equal(map[string][]string{
			"nova-novncproxy":    {"ca.crt", "proxy.crt", "proxy.key"},
			"nova-console-relay": {"ca.crt", "relay.crt", "relay.key"},
		}))

		relay := pods["nova-console-relay"]
		Expect(mountedSecrets(relay)).To(ConsistOf(consoleSecret, HavePrefix("nova-python-")))
		Expect(relay.HostNetwork).To(BeTrue())
		Expect(relay.SecurityContext.RunAsNonRoot).To(HaveValue(BeTrue()))
		Expect(relay.NodeSelector).To(Equal(pods["nova-compute"].NodeSelector))
	})

	DescribeTable("sets the option",
		func(secret, file, section, option, want string) {
			value, _ := oslo.Lookup(plannedFile(wholeCloud, secret, file), section, option)
			Expect(value).To(Equal(want))
		},
		Entry(nil, "nova-compute-etc", "nova-cpu.conf", "vnc", "server_listen", "127.0.0.1"),
		Entry(nil, "nova-compute-etc", "nova-cpu.conf", "key_manager", "backend", "barbican"),
		Entry(nil, "glance-etc", "glance-api.conf", "DEFAULT", "enabled_import_methods", "[glance-direct,copy-image]"),
		Entry(nil, "cinder-etc", "cinder.conf", "coordination", "backend_url", "mysql://"),
		Entry(nil, "cinder-etc", "cinder.conf", "oslo_policy", "enforce_new_defaults", "true"),
		Entry(nil, "barbican-etc", "barbican.conf", "oslo_policy", "enforce_new_defaults", "true"),
		Entry(nil, "nova-compute-etc", "nova-cpu.conf", "oslo_messaging_rabbit", "amqp_durable_queues", "true"),
		Entry(nil, "neutron-l3-agent-etc", "neutron.conf", "oslo_messaging_rabbit", "amqp_durable_queues", "true"),
		Entry(nil, "cinder-etc", "cinder.conf", "oslo_messaging_rabbit", "amqp_durable_queues", "true"),
		Entry(nil, "heat-etc", "heat.conf", "oslo_messaging_rabbit", "amqp_durable_queues", "true"),
		Entry(nil, "magnum-etc", "magnum.conf", "oslo_messaging_rabbit", "amqp_durable_queues", "true"),
	)

	DescribeTable("adds safe defaults to a file that the user wrote, unless that says otherwise",
		func(name, userFile, section, option, want string) {
			s := newBuilder(wholeCloud, name)
			s.Context.UserFiles = map[string]string{s.ConfigFile: userFile}
			value, _ := oslo.Lookup(s.Configuration(s.Context)[s.ConfigFile], section, option)
			Expect(value).To(Equal(want))
		},
		Entry(nil, "glance", "[mine]", "DEFAULT", "enabled_import_methods", "[glance-direct,copy-image]"),
		Entry(nil, "glance", "[DEFAULT]\nenabled_import_methods = [a]", "DEFAULT", "enabled_import_methods", "[a]"),
		Entry(nil, "barbican", "[mine]", "oslo_policy", "enforce_new_defaults", "true"),
		Entry(nil, "cinder", "[mine]", "oslo_policy", "enforce_new_defaults", "true"),
		Entry(nil, "cinder", "[oslo_policy]\nenforce_new_defaults = false", "oslo_policy", "enforce_new_defaults", "false"),
		Entry(nil, "heat", "[DEFAULT]\ntransport_url = rabbit://a:b@rabbitmq-heat/",
			"oslo_messaging_rabbit", "amqp_durable_queues", "true"),
		Entry(nil, "heat", "[DEFAULT]\ntransport_url = rabbit://a:b@elsewhere/",
			"oslo_messaging_rabbit", "amqp_durable_queues", ""),
	)

	DescribeTable("gives an agent only the passwords that it uses",
		func(name, process string, want ...string) {
			s := newBuilder(wholeCloud, name)
			s.Context.DatabaseURLs = []string{"<database>", "<database>", "<database>"}
			s.Context.Password = "<keystone>"
			s.Context.TransportURL = "<broker>"
			s.Context.Keys["nova-metadata-proxy"] = "<metadata>"
			if name == "neutron" {
				s.Context.UserFiles = map[string]string{"ml2_conf.ini": "[database]\nconnection = <database>"}
			}

			files := allFilesOf(s, process)
			held := []string{}
			for _, password := range []string{"database", "keystone", "broker", "metadata"} {
				if strings.Contains(files, "<"+password+">") {
					held = append(held, password)
				}
			}
			Expect(held).To(ConsistOf(want))
		},
		Entry(nil, "neutron", "neutron-openvswitch-agent", "broker"),
		Entry(nil, "neutron", "neutron-l3-agent", "broker"),
		Entry(nil, "neutron", "neutron-dhcp-agent", "broker"),
		Entry(nil, "neutron", "neutron-metadata-agent", "broker", "metadata"),
		Entry(nil, "neutron", "neutron-rpc-server", "broker", "metadata", "keystone", "database"),
		Entry(nil, "nova", "nova-compute", "broker", "keystone"),
		Entry(nil, "nova", "nova-console-relay"),
	)

	It("has every Python module that it names, and mounts none where servers or their disks run", func() {
		withEveryPatch := service.Context{Cloud: newCloud("keystone: {}"), PreviousPassword: "old"}
		withEveryPatch.Cloud.Status.Layout.TLS = "Required"
		withEveryPatch.Cloud.Status.Layout.HighAvailability = true

		for _, s := range service.All {
			for name, text := range s.PythonFiles(withEveryPatch) {
				Expect(text).NotTo(BeEmpty(), name)
			}
		}

		// Replacing these pods would stop the servers of a trial.
		for _, name := range []string{"libvirt", "openvswitch", "ceph"} {
			Expect(description(name).PythonFiles(withEveryPatch)).To(BeNil())
		}
	})
})
