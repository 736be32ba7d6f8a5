package build_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const others = "placement: {}, glance: {}, barbican: {}, heat: {}, horizon: {}"

func cloud(spec string) *v1alpha1.OpenStack {
	GinkgoHelper()
	built := &v1alpha1.OpenStack{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "cloud"}}
	Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &built.Spec)).To(Succeed())
	Expect(service.Validate(&built.Spec)).To(BeEmpty())
	return built
}

func all[T client.Object](spec string) map[string]T {
	GinkgoHelper()
	found := map[string]T{}
	for _, object := range build.Render(cloud(spec)) {
		if typed, ok := object.(T); ok {
			found[object.GetName()] = typed
		}
	}
	return found
}

func file(spec, secret, name string) string {
	GinkgoHelper()
	for found, each := range all[*corev1.Secret](spec) {
		if strings.HasPrefix(found, secret) {
			return string(each.Data[name])
		}
	}
	return ""
}

var _ = Describe("A cloud", func() {
	It("has the predecessor's Services, on port 80", func() {
		services := all[*corev1.Service]("keystone: {}, " + others)
		for _, name := range []string{"keystone", "placement", "glance", "barbican", "heat-api", "heat-api-cfn", "horizon"} {
			Expect(services).To(HaveKeyWithValue(name, HaveField("Spec.Ports", ConsistOf(HaveField("Port", int32(80))))))
		}
	})

	It("keeps every secret in a Secret", func() {
		for _, object := range build.Render(cloud("keystone: {sentryDSN: x}, trial: {}, backup: {url: 's3://a'}, restore: {url: 's3://a'}, " + others + ", " + later)) {
			if _, secret := object.(*corev1.Secret); !secret {
				Expect(yaml.Marshal(object)).NotTo(ContainSubstring(build.Placeholder), object.GetName())
			}
		}
	})

	It("runs no server that the spec has elsewhere", func() {
		const spec = "keystone: {}, heat: {}, cache: {servers: ['a:1', 'b:1']}, messaging: {urlSecretRef: {name: broker}}, database: {external: {host: '::1', adminSecretName: db}}"
		Expect(all[*appsv1.StatefulSet](spec)).To(BeEmpty())
		Expect(all[*v1alpha1.Memcached](spec)).To(BeEmpty())
		Expect(all[*v1alpha1.Rabbitmq](spec)).To(BeEmpty())
		Expect(file(spec, "heat-etc", "heat.conf")).To(And(ContainSubstring("@[::1]:3306/ns_heat?"), ContainSubstring("memcached_servers = a:1,b:1\n")))
	})

	It("has the same workers and pools on any size of node, and a limit that can be raised", func() {
		const spec = "keystone: {}, heat: {}, database: {maxConnections: 5000}"
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
		small := build.Render(cloud(spec))
		runtime.GOMAXPROCS(128)
		Expect(build.Render(cloud(spec))).To(Equal(small))
		Expect(fmt.Sprint(all[*appsv1.Deployment](spec)["keystone"].Spec.Template.Spec.Containers[0].Command)).To(ContainSubstring("--processes 2 "))
		Expect(file(spec, "heat-etc", "heat.conf")).To(And(ContainSubstring("num_engine_workers = 2\n"), ContainSubstring("max_pool_size = 5\n")))
		Expect(file(spec, "mariadb-etc", "my.cnf")).To(ContainSubstring(`max_connections = "5000"`))
	})

	DescribeTable("rolls only what a change concerns",
		func(keystone string, rolled ...string) {
			before, changed := all[*appsv1.Deployment]("keystone: {}, "+others), []string{}
			for name, after := range all[*appsv1.Deployment](keystone + ", " + others) {
				if !reflect.DeepEqual(after.Spec.Template, before[name].Spec.Template) {
					changed = append(changed, name)
				}
			}
			Expect(changed).To(ConsistOf(rolled))
		},
		Entry("a setting", "keystone: {settings: {DEFAULT: {debug: 'true'}}}", "keystone"),
		Entry("an image", "keystone: {image: other}", "keystone"),
		Entry("replicas", "keystone: {replicas: 3}"),
		Entry("an ingress", "keystone: {ingress: {host: a.b}}"),
		Entry("the rotation of keys", "keystone: {keyRotationSeconds: 7200}"),
	)

	It("mounts the Fernet keys whole, so that a rotation reaches running pods", func() {
		mounts := all[*appsv1.Deployment]("keystone: {}")["keystone"].Spec.Template.Spec.Containers[0].VolumeMounts
		Expect(mounts).To(ContainElement(corev1.VolumeMount{Name: "fernet-keys", MountPath: "/etc/keystone/fernet-keys"}))
	})

	DescribeTable("gives each Ingress its certificate",
		func(setting string, annotations map[string]string, secret string) {
			ingresses := all[*networkingv1.Ingress](fmt.Sprintf(
				"keystone: {ingress: {host: a.b, %s}}, placement: {ingress: {host: c.d, %[1]s}}, heat: {ingress: {host: {api: e.f, api-cfn: g.h}, %[1]s}}", setting))
			Expect(ingresses).To(HaveLen(3))
			for name, ingress := range ingresses {
				Expect(ingress.Annotations).To(Or(Equal(annotations), And(BeEmpty(), HaveLen(len(annotations)))))
				Expect(ingress.Spec.TLS).To(ConsistOf(HaveField("SecretName", map[bool]string{true: name + "-tls", false: secret}[secret == ""])))
			}
		},
		Entry("the user's own", "tlsSecretName: wildcard", nil, "wildcard"),
		Entry("from an issuer", "issuer: mine", map[string]string{"cert-manager.io/issuer": "mine"}, ""),
		Entry("from a cluster issuer", "clusterIssuer: ours, annotations: {a: b}", map[string]string{"cert-manager.io/cluster-issuer": "ours", "a": "b"}, ""),
	)

	It("takes a file that the user wrote in place of its own, and adds the settings", func() {
		keystone := build.NewService(cloud("keystone: {settings: {token: {expiration: 60}}}"), service.Keystone)
		keystone.Written = map[string]string{"keystone.conf": "[mine]", "policy.yaml": "{}"}
		Expect(build.Entries(keystone.Config(service.Process{}))).To(Equal(map[string]string{"keystone.conf": "[mine]\n[token]\nexpiration = 60\n\n", "policy.yaml": "{}"}))
	})

	DescribeTable("sees where the user's configuration departs from its own",
		func(settings, written string, key, account, database bool) {
			spec := cloud("keystone: {}, barbican: {settings: {" + settings + "}}")
			barbican := build.NewService(spec, service.Wanted(&spec.Spec)[1])
			c := &barbican.Context
			c.Password, c.DatabaseURLs, c.Keys["barbican-kek"] = "a$b", []string{"ours"}, "our-key"
			if written != "" {
				barbican.Written = map[string]string{"barbican.conf": written}
			}
			_, ours := barbican.Connection(*c, barbican.Written)
			hasKey := strings.Contains(string(barbican.Config(service.Process{}).Data["barbican.conf"]), "kek = our-key")
			Expect([]bool{hasKey, barbican.UsesAccount(*c, barbican.Written), ours}).To(Equal([]bool{key, account, database}))
		},
		Entry("nowhere", "", "", true, true, true),
		Entry("in a file with no key", "", "[keystone_authtoken]\npassword = mine", true, false, false),
		Entry("in a file with a key", "", "[simple_crypto_plugin]\nkek = mine\n[keystone_authtoken]\npassword = a$$b", false, true, false),
		Entry("in settings", "database: {connection: mine}, simple_crypto_plugin: {kek: mine}", "", false, true, false),
	)

	It("writes an empty server option as a value, and a switch by its name", func() {
		Expect(file("keystone: {}, database: {mysqlConf: {sql-mode: '', skip-log-bin: ''}}", "mariadb-etc", "my.cnf")).To(HaveSuffix("\nskip_log_bin\nsql_mode = \"\"\n"))
	})

	It("names a step's Job by its template and database, and repeats the step only for a new image or database", func() {
		identify := func(spec, image, database string) (job, step string) {
			keystone := build.NewService(cloud(spec), service.Keystone)
			keystone.Image, keystone.Context.DatabaseURLs = image, []string{database}
			first := keystone.StepsOf(keystone.Context, service.Install)[0]
			return keystone.Job(first).Name, keystone.StepDigest(first)
		}
		jobs, steps := map[string]bool{}, map[string]bool{}
		for _, each := range [][3]string{{"keystone: {}", "a", "a"}, {"keystone: {}", "b", "a"}, {"keystone: {}", "a", "b"}, {"keystone: {nodeSelector: {a: b}}", "a", "a"}} {
			job, step := identify(each[0], each[1], each[2])
			jobs[job], steps[step] = true, true
		}
		Expect(jobs).To(HaveLen(4))
		Expect(steps).To(HaveLen(3))
	})
})
