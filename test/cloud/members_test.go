package cloud

import (
	"crypto/tls"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/test/internal/harness"
)

const waitingStack = `heat_template_version: "2021-04-16"
resources:
  handle: {type: "AWS::CloudFormation::WaitConditionHandle"}
  wait: {type: "AWS::CloudFormation::WaitCondition", properties: {Handle: {get_resource: handle}, Timeout: 600}}
outputs:
  url: {value: {get_resource: handle}}
  data: {value: {get_attr: [wait, Data]}}`

// signalStack sends a signal to a signed URL, with no other credentials, and prints the HTTP status.
const signalStack = `import os, requests, sys
signal = {"Status": "SUCCESS", "Reason": "up", "UniqueId": "1", "Data": "signalled"}
print(requests.put(sys.argv[1], json=signal, verify=os.environ["OS_CACERT"]).status_code)`

// uploadInChunks sends an image in chunks of those sizes, with that pause after the first. It prints whether Glance
// has the same bytes.
const uploadInChunks = `import hashlib, openstack, os, sys, time
pause, *sizes = map(int, sys.argv[1:])
glance, sent = openstack.connect().image, hashlib.sha512()
def chunks():
    for position, size in enumerate(sizes):
        time.sleep(pause if position == 1 else 0)
        chunk = os.urandom(size)
        sent.update(chunk)
        yield chunk
path = "/images/" + glance.post("/images", json={"disk_format": "raw", "container_format": "bare"}).json()["id"]
glance.put(path + "/file", data=chunks(), headers={"Content-Type": "application/octet-stream"}, raise_exc=True)
print(glance.get(path).json()["os_hash_value"] == sent.hexdigest())
glance.delete(path)`

// fetchThroughServices asks Glance to import an image from a URL, and Heat to validate a template at it.
const fetchThroughServices = `import openstack, sys
cloud = openstack.connect()
image = "/images/" + cloud.image.post("/images", json={"disk_format": "raw", "container_format": "bare"}).json()["id"]
print(cloud.image.post(image + "/import", json={"method": {"name": "web-download", "uri": sys.argv[1]}}).text)
cloud.image.delete(image)
print(cloud.orchestration.post("/validate", json={"template_url": sys.argv[1]}).text)`

var _ = Describe("A project's member", Ordered, ContinueOnFailure, harness.Needs(openstack), func() {
	var member, reader harness.Shell
	beForbidden := MatchRegexp(`403|Forbidden|not authorized`)

	BeforeAll(func() { member, reader = admin.CreateProject("team") })

	It("keeps a secret in Barbican, which a reader sees and cannot read or delete", func() {
		href := member.Run(`openstack secret store --name note --payload hidden -f value -c 'Secret href'`)
		DeferCleanup(func() { member.Run(`openstack secret delete "$1"`, href) })
		Expect(member.Run(`openstack secret get --payload -f value "$1"`, href)).To(Equal("hidden"))

		Expect(reader.Run("openstack secret list -f value")).To(ContainSubstring(href))
		Expect(reader.Run(`openstack secret get -f value -c Name "$1"`, href)).To(Equal("note"))
		Expect(reader.RunFailing(`openstack secret get --payload "$1"`, href)).To(beForbidden)
		Expect(reader.RunFailing(`openstack secret delete "$1"`, href)).To(beForbidden)
	})

	It("makes an encrypted volume, which a reader sees and cannot delete", func() {
		admin.Run(`openstack volume type create --encryption-provider luks --encryption-cipher aes-xts-plain64 \
			--encryption-key-size 256 --encryption-control-location front-end encrypted`)
		DeferCleanup(func() { admin.Run("openstack volume type delete encrypted") })

		volume := member.Run("openstack volume create --size 1 --type encrypted -f value -c id locked")
		listVolumes := func() string { return reader.Run("openstack volume list -f value -c Name -c Status") }
		DeferCleanup(func() {
			member.Run(`openstack volume delete "$1"`, volume)
			Eventually(listVolumes).Should(BeEmpty())
		})

		Eventually(listVolumes).Should(Equal("locked available"))
		Expect(reader.RunFailing(`openstack volume delete "$1"`, volume)).To(beForbidden)
	})

	It("completes a stack by a signed signal, and not by a forged one", func() {
		member.Run(`echo "$1" >waiting.yaml; openstack stack create --template waiting.yaml waiting`, waitingStack)
		DeferCleanup(func() { member.Run("openstack stack delete --yes --wait waiting") })
		stackOutput := func(name string) string {
			return member.Run(`openstack stack output show waiting "$1" -f value -c output_value || true`, name)
		}
		Eventually(stackOutput).WithArguments("url").Should(ContainSubstring("Signature="))
		signedURL := stackOutput("url")

		Expect(member.Python(signalStack, signedURL+"&forged=1")).To(Equal("403"))
		Expect(member.Python(signalStack, signedURL)).To(Equal("200"))

		Eventually(reader.Run).
			WithArguments("openstack stack show waiting -f value -c stack_status").
			Should(Equal("CREATE_COMPLETE"))
		Expect(stackOutput("data")).To(ContainSubstring("signalled"))
		Expect(reader.RunFailing("openstack stack delete --yes waiting")).To(beForbidden)
	})

	It("cannot have Glance or Heat fetch from a server in the cluster", func() {
		address, requests := harness.NewSandbox().StartHTTPSink()

		Expect(member.Python(fetchThroughServices, "http://"+address+"/private")).To(And(
			ContainSubstring("Unknown import method name"),
			ContainSubstring("Failed to retrieve template"),
		))
		Expect(requests()).NotTo(ContainSubstring("/private"))
	})

	It("uploads an image in chunks, large and slow ones too", func() {
		Expect(member.Python(uploadInChunks, "0", "1", "1048576", "67108864", "4096")).To(Equal("True"))
		Expect(member.Python(uploadInChunks, "70", "1048576", "1048576")).To(Equal("True"))
	})

	It("boots a server from the snapshot of another", func() {
		server := bootServer(member, "original", "--no-network --image guest")

		member.Run(`openstack server image create --wait --name snapshot "$1"`, server)
		DeferCleanup(func() { member.Run("openstack image delete snapshot") })
		Expect(member.Run("openstack image show -f value -c size snapshot")).To(MatchRegexp(`^\d{7,}$`))

		bootServer(member, "snapshot", "--no-network --image snapshot")
	})

	It("logs in to Horizon, and sees its project's pages", func() {
		horizonURL := harness.ForwardHTTPS(namespace, "horizon")
		member.Run("openstack network create seen-in-horizon")
		DeferCleanup(func() { member.Run("openstack network delete seen-in-horizon") })

		authority := harness.Fetch[corev1.Secret](namespace, "cloud-admin").Data[certs.AuthorityKey]
		verified := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: "horizon", RootCAs: certs.Pool(authority)}
		transport := &http.Transport{TLSClientConfig: verified}
		horizon := harness.LogInToHorizon(transport, horizonURL, "team-member", harness.UserPassword)
		for _, path := range []string{"/project/", "/project/instances/", "/project/volumes/", "/project/images/"} {
			Expect(horizon.Get(path).Status).To(Equal(http.StatusOK), path)
		}
		Expect(horizon.Get("/project/networks/").Body).To(ContainSubstring("seen-in-horizon"))

		// Horizon serves the admin's page to any user, but Nova refuses the data that would fill it.
		hypervisor := podOf("nova-compute").Spec.NodeName
		Expect(horizon.Get("/admin/hypervisors/").Body).NotTo(ContainSubstring(hypervisor))
	})
})
