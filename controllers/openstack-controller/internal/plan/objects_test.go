package plan_test

import (
	"cmp"
	"fmt"
	"reflect"
	goruntime "runtime"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/traefik"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const withoutTLS = ", tls: {enabled: false}"

func haveOnlyPort(port int32) types.GomegaMatcher {
	return HaveField("Spec.Ports", ConsistOf(HaveField("Port", port)))
}

var _ = Describe("A cloud", func() {
	DescribeTable("has the predecessor's Services",
		func(tls string, port int) {
			services := planned[*corev1.Service](wholeCloud + tls)
			for name := range strings.FieldsSeq("keystone placement glance barbican heat-api heat-api-cfn horizon " +
				"neutron nova nova-metadata nova-novncproxy cinder magnum-api") {
				Expect(services).To(HaveKeyWithValue(name, haveOnlyPort(int32(port))))
			}
		},
		Entry("on port 443", "", 443),
		Entry("on port 80, without TLS", withoutTLS, 80),
	)

	It("has no URL without TLS in any service's files", func() {
		for name, secret := range planned[*corev1.Secret](wholeCloud) {
			for file, text := range build.Entries(secret) {
				Expect(text).NotTo(MatchRegexp(`http://\S+\.svc|:5672|charset=utf8\s`), "%s in %s", file, name)
			}
		}
	})

	It("tells an ingress controller to verify its APIs", func() {
		const spec = "keystone: {ingress: {host: a.b}}"
		ingress := planned[*networkingv1.Ingress](spec)["keystone"]
		Expect(ingress.Annotations).To(HaveKeyWithValue("nginx.ingress.kubernetes.io/proxy-ssl-verify", "on"))
		Expect(ingress.Spec.Rules[0].HTTP.Paths[0].Backend.Service.Port.Number).To(BeEquivalentTo(443))
		transport := planned[*traefik.ServersTransport](spec)["keystone"]
		Expect(transport.Spec.ServerName).To(Equal("keystone.ns.svc.cluster.local"))
		Expect(planned[*corev1.Service](spec)["keystone"].Annotations).To(ContainElement("ns-keystone@kubernetescrd"))
	})

	It("keeps every secret in a Secret", func() {
		cloud := newCloud("keystone: {sentryDSN: x}, trial: {}, backup: {url: 's3://a'}, restore: {url: 's3://a'}, " +
			basicServices + ", " + computeServices)
		for _, object := range plan.Preview(cloud) {
			if _, isSecret := object.(*corev1.Secret); !isSecret {
				Expect(yaml.Marshal(object)).NotTo(ContainSubstring(plan.Placeholder), object.GetName())
			}
		}
	})

	It("is not changed by being planned", func() {
		cloud := newCloud("keystone: {sentryDSN: x}, trial: {}, " + computeServices)
		before := cloud.DeepCopy()
		plan.Preview(cloud)
		Expect(cloud).To(Equal(before))
	})

	It("runs no server for which the spec names an external one", func() {
		const spec = "keystone: {}, heat: {}, cache: {servers: ['a:1', 'b:1']}, " +
			"messaging: {urlSecretRef: {name: broker}}, database: {external: {host: '::1', adminSecretName: db}}"
		Expect(planned[*appsv1.StatefulSet](spec)).To(BeEmpty())
		Expect(planned[*v1alpha1.Memcached](spec)).To(BeEmpty())
		Expect(planned[*v1alpha1.Rabbitmq](spec)).To(BeEmpty())

		config := plannedFile(spec, "heat-etc", "heat.conf")
		Expect(config).To(ContainSubstring("@[::1]:3306/ns_heat?"))
		Expect(config).To(ContainSubstring("memcached_servers = a:1,b:1\n"))
	})

	It("has the same workers and pools on any size of node, and a connection limit that can be raised", func() {
		const spec = "keystone: {}, heat: {}, database: {maxConnections: 5000}"
		processors := goruntime.GOMAXPROCS(2)
		defer goruntime.GOMAXPROCS(processors)
		onSmallNode := plan.Preview(newCloud(spec))
		goruntime.GOMAXPROCS(128)
		Expect(plan.Preview(newCloud(spec))).To(Equal(onSmallNode))

		command := deploymentPod(spec, "keystone").Containers[0].Command
		Expect(strings.Join(command, " ")).To(ContainSubstring("--processes 2 "))
		config := plannedFile(spec, "heat-etc", "heat.conf")
		Expect(config).To(ContainSubstring("num_engine_workers = 2\n"))
		Expect(config).To(ContainSubstring("max_pool_size = 5\n"))
		Expect(plannedFile(spec, "mariadb-etc", "my.cnf")).To(ContainSubstring(`max_connections = "5000"`))
	})

	DescribeTable("replaces only the pods that a change concerns",
		func(keystone string, replaced ...string) {
			before := planned[*appsv1.Deployment]("keystone: {}, " + basicServices)
			changed := []string{}
			for name, after := range planned[*appsv1.Deployment](keystone + ", " + basicServices) {
				if !reflect.DeepEqual(after.Spec.Template, before[name].Spec.Template) {
					changed = append(changed, name)
				}
			}
			Expect(changed).To(ConsistOf(replaced))
		},
		Entry("a setting", "keystone: {settings: {DEFAULT: {debug: 'true'}}}", "keystone"),
		Entry("an image", "keystone: {image: other}", "keystone"),
		Entry("replicas", "keystone: {replicas: 3}"),
		Entry("an ingress", "keystone: {ingress: {host: a.b}}"),
		Entry("the rotation of keys", "keystone: {keyRotationSeconds: 7200}"),
	)

	It("mounts the Fernet keys without a subPath, so that a rotation reaches running pods", func() {
		mounts := deploymentPod("keystone: {}", "keystone").Containers[0].VolumeMounts
		Expect(mounts).To(ContainElement(corev1.VolumeMount{Name: "fernet-keys", MountPath: "/etc/keystone/fernet-keys"}))
	})

	DescribeTable("gives each Ingress its certificate",
		func(setting string, annotations map[string]string, secret string) {
			ingresses := planned[*networkingv1.Ingress](fmt.Sprintf("keystone: {ingress: {host: a.b, %[1]s}}, "+
				"placement: {ingress: {host: c.d, %[1]s}}, "+
				"heat: {ingress: {host: {api: e.f, api-cfn: g.h}, %[1]s}}", setting) + withoutTLS)
			Expect(ingresses).To(HaveLen(3))
			for name, ingress := range ingresses {
				Expect(ingress.Annotations).To(Equal(annotations))
				Expect(ingress.Spec.TLS).To(ConsistOf(HaveField("SecretName", cmp.Or(secret, name+"-tls"))))
			}
		},
		Entry("the user's own", "tlsSecretName: wildcard", nil, "wildcard"),
		Entry("from an issuer", "issuer: mine", map[string]string{"cert-manager.io/issuer": "mine"}, ""),
		Entry("from a cluster issuer", "clusterIssuer: ours, annotations: {a: b}",
			map[string]string{"cert-manager.io/cluster-issuer": "ours", "a": "b"}, ""),
	)

	It("takes a file that the user wrote in place of its own, and adds the settings", func() {
		keystone := newBuilder("keystone: {settings: {token: {expiration: 60}}}", "keystone")
		keystone.Context.UserFiles = map[string]string{"keystone.conf": "[mine]", "policy.yaml": "{}"}
		Expect(build.Entries(keystone.Config(service.Process{}))).To(Equal(map[string]string{
			"keystone.conf": "[mine]\n[token]\nexpiration = 60\n\n",
			"policy.yaml":   "{}",
		}))
	})

	DescribeTable("knows which of its credentials the user's configuration still uses",
		func(settings, userFile string, used ...string) {
			barbican := newBuilder("keystone: {}, barbican: {settings: {"+settings+"}}", "barbican")
			c := &barbican.Context
			c.Password = "a$b"
			c.DatabaseURLs = []string{"ours"}
			c.Keys["barbican-kek"] = "our-key"
			if userFile != "" {
				c.UserFiles = map[string]string{"barbican.conf": userFile}
			}

			config := string(barbican.Config(service.Process{}).Data["barbican.conf"])
			Expect(strings.Contains(config, "kek = our-key")).To(Equal(slices.Contains(used, "key")))
			Expect(barbican.UsesProvidedAccount(*c)).To(Equal(slices.Contains(used, "account")))
			Expect(barbican.UsesProvidedDatabases(*c)).To(Equal(slices.Contains(used, "database")))
		},
		Entry("with no change", "", "", "key", "account", "database"),
		Entry("with a file that has no key", "", "[keystone_authtoken]\npassword = mine", "key"),
		Entry("with a file that has a key", "",
			"[simple_crypto_plugin]\nkek = mine\n[keystone_authtoken]\npassword = a$$b", "account"),
		Entry("with settings", "database: {connection: mine}, simple_crypto_plugin: {kek: mine}", "", "account"),
	)

	It("writes an empty server option as a value, and a switch by its name", func() {
		const spec = "keystone: {}, database: {mysqlConf: {sql-mode: '', skip-log-bin: ''}}"
		Expect(plannedFile(spec, "mariadb-etc", "my.cnf")).To(HaveSuffix("\nskip_log_bin\nsql_mode = \"\"\n"))
	})
})

var _ = Describe("A step", func() {
	keystoneWith := func(spec, image, databaseURL string) build.Service {
		keystone := newBuilder(spec, "keystone")
		keystone.Image = image
		keystone.Context.DatabaseURLs = []string{databaseURL}
		return keystone
	}

	It("gets another Job for any change, and is repeated only for another image or database", func() {
		jobs := map[string]bool{}
		digests := map[string]bool{}
		for _, keystone := range []build.Service{
			keystoneWith("keystone: {}", "a", "a"),
			keystoneWith("keystone: {}", "b", "a"),
			keystoneWith("keystone: {}", "a", "b"),
			keystoneWith("keystone: {nodeSelector: {a: b}}", "a", "a"),
		} {
			step := keystone.StepsOf(keystone.Context, service.Install)[0]
			jobs[keystone.StepJob(step).Name] = true
			digests[keystone.StepDigest(step)] = true
		}
		Expect(jobs).To(HaveLen(4))
		Expect(digests).To(HaveLen(3))
	})

	DescribeTable("that the first release recorded stays done",
		func(spec, recorded string) {
			keystone := keystoneWith(spec, "image", "database")
			bootstrap := keystone.StepsOf(keystone.Context, service.Always)[0]
			Expect(keystone.StepDone(bootstrap, recorded)).To(BeTrue())

			keystone.Image = "newer"
			Expect(keystone.StepDone(bootstrap, recorded)).To(BeFalse())
		},
		Entry("with no public URL", "keystone: {}", "6e7b453395"),
		Entry("with one", "keystone: {ingress: {host: a.b}}", "cdef864f27"),
	)
})
