package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

const randomStringStack = `heat_template_version: "2021-04-16"
resources: {word: {type: "OS::Heat::RandomString", properties: {length: 12}}}
outputs: {word: {value: {get_attr: [word, value]}}}`

// Serial, because these specs share the cloud and the client that `make up` leaves. Its six services take minutes
// to start.
var _ = Describe("The example cloud", Serial, harness.Slow, harness.Needs(openstack), func() {
	const namespace = metav1.NamespaceDefault
	shell := harness.Shell{Namespace: namespace, Pod: "client"}
	cloud := &v1alpha1.OpenStack{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "example"}}

	BeforeEach(func() { harness.AwaitCloud(cloud) })

	It("lists resource classes", func() {
		Expect(shell.Run("openstack resource class list -f value")).To(ContainSubstring("VCPU"))
	})

	It("stores and reads a secret", func() {
		payload := shell.Run(`href=$(openstack secret store --payload "$1" -f value -c 'Secret href')
			openstack secret get --payload -f value "$href"`, oddPassword)
		Expect(payload).To(Equal(oddPassword))
	})

	It("creates a stack, also after its broker was replaced", func() {
		createStack := func() string {
			return shell.Run(`echo "$1" >stack.yaml
				name=s$(date +%s)
				openstack stack create --wait --template stack.yaml $name >&2
				openstack stack output show $name word -f value -c output_value`, randomStringStack)
		}
		Expect(createStack()).To(HaveLen(12))

		harness.DeleteAndWait(namespace, "pods", "--selector", "app.kubernetes.io/name=rabbitmq")
		harness.AwaitReady(&v1alpha1.Rabbitmq{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "openstack"}})
		harness.AwaitCloud(cloud)
		Expect(createStack()).To(HaveLen(12))
	})

	It("runs Heat's tasks", func() {
		for _, cronJob := range []string{"heat", "heat-service-clean"} {
			job := "trial-" + cronJob
			harness.KubectlIn(namespace, "create", "job", "--from", "cronjob/"+cronJob, job)
			DeferCleanup(func() { harness.KubectlIn(namespace, "delete", "job", job) })
			harness.KubectlIn(namespace, "wait", "--for=condition=Complete", "--timeout=3m", "job/"+job)
		}
	})

	It("lets the admin log in to Horizon, and see an image", func() {
		shell.Run("echo bytes >small; openstack image create --file small seen-in-horizon")
		horizonURL := harness.ForwardHTTPS(namespace, "horizon")
		password := harness.Fetch[corev1.Secret](namespace, "example-admin").Data["OS_PASSWORD"]

		browser := harness.NewBrowser()
		browser.Open(horizonURL)
		browser.Type("#id_username", "admin")
		browser.Type("#id_password", string(password))
		browser.Click("#loginBtn")
		Expect(browser.Text(".user-name")).To(Equal("admin"))

		browser.Open(horizonURL + "/project/images/")
		Eventually(browser.Text).WithArguments("#content_body").Should(ContainSubstring("seen-in-horizon"))
		browser.Screenshot(harness.Root + ".cluster/horizon.png")
	})
})
