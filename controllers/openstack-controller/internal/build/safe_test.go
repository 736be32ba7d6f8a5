package build_test

import (
	"crypto/tls"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

func builder(spec, name string) build.Service {
	GinkgoHelper()
	built := cloud(spec)
	at := slices.IndexFunc(service.All, func(each *service.Service) bool { return each.Name == name })
	return build.NewService(built, service.All[at])
}

func secretsOf(pod corev1.PodSpec) (names []string) {
	for _, volume := range pod.Volumes {
		if volume.Secret != nil {
			names = append(names, volume.Secret.SecretName)
		}
	}
	return names
}

// filesOf returns the text of all the files that a process of a service gets.
func filesOf(s build.Service, name string) string {
	at := slices.IndexFunc(s.Processes, func(process service.Process) bool { return process.Name == name })
	files := build.Entries(s.Config(s.Processes[at]))
	return strings.Join(slices.Collect(maps.Values(files)), "\n")
}

var _ = Describe("With no setting changed, a cloud", func() {
	It("has caches that admit only their own service's control plane", func() {
		for name, cache := range all[*v1alpha1.Memcached](whole) {
			Expect(cache.Spec.TLS).To(Equal(&v1alpha1.CacheTLS{SecretName: name + "-cache-tls", ClientCertificates: true}))
		}
		keystone := all[*appsv1.Deployment](whole)["keystone"].Spec.Template.Spec
		Expect(secretsOf(keystone)).To(ContainElement("keystone-cache-tls"))
		for name, set := range all[*appsv1.DaemonSet](whole) {
			Expect(secretsOf(set.Spec.Template.Spec)).NotTo(ContainElement(HaveSuffix("-cache-tls")), name)
		}

		entries, err := builder(whole, "keystone").Certificates()[0].Issue()
		Expect(err).NotTo(HaveOccurred())
		pair, err := tls.X509KeyPair([]byte(entries["tls.crt"]), []byte(entries["tls.key"]))
		Expect(err).NotTo(HaveOccurred())
		Expect(pair.Leaf.VerifyHostname("memcached-keystone-0.memcached-keystone.ns.svc")).To(Succeed())
	})

	It("asks no certificate for a cache that runs elsewhere", func() {
		const spec = "keystone: {}, cache: {servers: ['a:1']}"
		Expect(builder(spec, "keystone").Certificates()).To(BeEmpty())
		keystone := all[*appsv1.Deployment](spec)["keystone"].Spec.Template.Spec
		Expect(secretsOf(keystone)).NotTo(ContainElement("keystone-cache-tls"))
	})

	It("gives the key that opens consoles to the proxy alone", func() {
		pods := map[string]corev1.PodSpec{}
		for name, deployment := range all[*appsv1.Deployment](whole) {
			pods[name] = deployment.Spec.Template.Spec
		}
		for name, set := range all[*appsv1.DaemonSet](whole) {
			pods[name] = set.Spec.Template.Spec
		}
		held := map[string][]string{}
		for name, pod := range pods {
			for _, volume := range pod.Volumes {
				if volume.Secret == nil || volume.Secret.SecretName != service.ConsoleSecret {
					continue
				}
				held[name] = nil
				for _, item := range volume.Secret.Items {
					held[name] = append(held[name], item.Key)
				}
			}
		}
		Expect(held).To(Equal(map[string][]string{
			"nova-novncproxy":    {"ca.crt", "proxy.crt", "proxy.key"},
			"nova-console-relay": {"ca.crt", "relay.crt", "relay.key"},
		}))

		relay := pods["nova-console-relay"]
		Expect(secretsOf(relay)).To(ConsistOf(service.ConsoleSecret, HavePrefix("nova-python-")))
		Expect(relay.HostNetwork).To(BeTrue())
		Expect(relay.SecurityContext.RunAsNonRoot).To(HaveValue(BeTrue()))
		Expect(relay.NodeSelector).To(Equal(pods["nova-compute"].NodeSelector))
	})

	DescribeTable("sets the option",
		func(secret, name, section, option, want string) {
			value, _ := oslo.Lookup(file(whole, secret, name), section, option)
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

	DescribeTable("guards a file that the user wrote, unless that says otherwise",
		func(name, written, section, option, want string) {
			s := builder(whole, name)
			finished := s.Configuration(s.Context, map[string]string{s.ConfigFile: written})[s.ConfigFile]
			value, _ := oslo.Lookup(finished, section, option)
			Expect(value).To(Equal(want))
		},
		Entry(nil, "glance", "[mine]", "DEFAULT", "enabled_import_methods", "[glance-direct,copy-image]"),
		Entry(nil, "glance", "[DEFAULT]\nenabled_import_methods = [a]", "DEFAULT", "enabled_import_methods", "[a]"),
		Entry(nil, "heat", "[DEFAULT]\ntransport_url = rabbit://a:b@rabbitmq-heat/",
			"oslo_messaging_rabbit", "amqp_durable_queues", "true"),
		Entry(nil, "heat", "[DEFAULT]\ntransport_url = rabbit://a:b@elsewhere/",
			"oslo_messaging_rabbit", "amqp_durable_queues", ""),
	)

	DescribeTable("gives an agent only the passwords that it uses",
		func(name, process string, want ...string) {
			s := builder(whole, name)
			s.Context.DatabaseURLs = []string{"<database>", "<database>", "<database>"}
			s.Context.Password, s.Context.TransportURL = "<keystone>", "<broker>"
			s.Context.Keys["nova-metadata-proxy"] = "<metadata>"
			if name == "neutron" {
				s.Written = map[string]string{"ml2_conf.ini": "[database]\nconnection = <database>"}
			}
			files := filesOf(s, process)
			held := slices.DeleteFunc([]string{"database", "keystone", "broker", "metadata"}, func(secret string) bool {
				return !strings.Contains(files, "<"+secret+">")
			})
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
		for _, each := range service.All {
			for name, text := range each.PythonFiles() {
				Expect(text).NotTo(BeEmpty(), name)
			}
		}
		// A change to these pods would stop the servers of a trial.
		for _, name := range []string{"libvirt", "openvswitch", "ceph"} {
			Expect(builder(whole+", trial: {}", name).PythonFiles()).To(BeNil())
		}
	})
})

var _ = Describe("A broker", func() {
	broker := func(username, seed string) build.Broker {
		resource := &v1alpha1.Rabbitmq{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "a"}}
		return build.Broker{Rabbitmq: resource, Username: username, Password: "password", Seed: seed}
	}

	It("has a long cookie of its own, which only its Secret shows", func() {
		cookie := string(broker("a", "one").Config().Data["erlang-cookie"])
		Expect(cookie).To(HaveLen(64))
		Expect(string(broker("a", "two").Config().Data["erlang-cookie"])).NotTo(Equal(cookie))
		Expect(broker("a", "one").Deployment().String()).NotTo(ContainSubstring(cookie))
	})

	It("leaves a password to its current user only", func() {
		config := &corev1.Secret{}
		for _, username := range []string{"a", "b", "c", "a"} {
			next := broker(username, "seed")
			next.FormerUsernames = build.FormerUsernames(config, username)
			config = next.Config()
		}
		var defined struct{ Users []map[string]string }
		Expect(json.Unmarshal(config.Data["definitions.json"], &defined)).To(Succeed())
		hashes := map[string]string{}
		for _, user := range defined.Users {
			hashes[user["name"]] = user["password_hash"]
		}
		Expect(hashes).To(HaveKeyWithValue("a", Not(BeEmpty())))
		Expect(hashes).To(And(HaveKeyWithValue("b", ""), HaveKeyWithValue("c", "")))
	})
})
