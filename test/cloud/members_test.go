package cloud

import (
	"net"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

const waitingStack = `heat_template_version: "2021-04-16"
resources:
  handle: {type: "AWS::CloudFormation::WaitConditionHandle"}
  wait: {type: "AWS::CloudFormation::WaitCondition", properties: {Handle: {get_resource: handle}, Timeout: 600}}
outputs:
  url: {value: {get_resource: handle}}
  data: {value: {get_attr: [wait, Data]}}`

// signalStack prints the status with which a signed URL takes a signal, having no other login.
const signalStack = `import requests, sys
signal = {"Status": "SUCCESS", "Reason": "up", "UniqueId": "1", "Data": "signalled"}
print(requests.put(sys.argv[1], json=signal).status_code)`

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

var _ = Describe("A project's member", Ordered, ContinueOnFailure, harness.Needs(openstack), func() {
	var member, reader harness.Shell
	forbidden := MatchRegexp(`403|Forbidden|not authorized`)
	BeforeAll(func() { member, reader = shell.Project("team") })

	It("keeps a secret in Barbican, which a reader sees and cannot read or delete", func() {
		href := member.Run(`openstack secret store --name note --payload hidden -f value -c 'Secret href'`)
		DeferCleanup(func() { member.Run(`openstack secret delete "$1"`, href) })
		Expect(member.Run(`openstack secret get --payload -f value "$1"`, href)).To(Equal("hidden"))

		Expect(reader.Run(`openstack secret list -f value; openstack secret get -f value -c Name "$1"`, href)).
			To(And(ContainSubstring(href), HaveSuffix("\nnote")))
		Expect(reader.Refused(`openstack secret get --payload "$1"`, href)).To(forbidden)
		Expect(reader.Refused(`openstack secret delete "$1"`, href)).To(forbidden)
	})

	It("makes an encrypted volume, which a reader sees and cannot delete", func() {
		shell.Run(`openstack volume type create --encryption-provider luks --encryption-cipher aes-xts-plain64 \
			--encryption-key-size 256 --encryption-control-location front-end encrypted`)
		DeferCleanup(func() { shell.Run("openstack volume type delete encrypted") })
		volume := member.Run("openstack volume create --size 1 --type encrypted -f value -c id locked")
		volumes := func() string { return reader.Run("openstack volume list -f value -c Name -c Status") }
		DeferCleanup(func() {
			member.Run(`openstack volume delete "$1"`, volume)
			Eventually(volumes).Should(BeEmpty())
		})
		Eventually(volumes).Should(Equal("locked available"))
		Expect(reader.Refused(`openstack volume delete "$1"`, volume)).To(forbidden)
	})

	It("completes a stack by a signed signal, and not by a forged one", func() {
		member.Run(`echo "$1" >waiting.yaml; openstack stack create --template waiting.yaml waiting`, waitingStack)
		DeferCleanup(func() { member.Run("openstack stack delete --yes --wait waiting") })
		output := func(name string) string {
			return member.Run(`openstack stack output show waiting "$1" -f value -c output_value || true`, name)
		}
		Eventually(output).WithArguments("url").Should(ContainSubstring("Signature="))
		url := output("url")

		Expect(member.Run(`python3 -c "$@"`, signalStack, url+"&forged=1")).To(BeEquivalentTo("403"))
		Expect(member.Run(`python3 -c "$@"`, signalStack, url)).To(BeEquivalentTo("200"))
		Eventually(func() string { return reader.Run("openstack stack show waiting -f value -c stack_status") }).
			Should(Equal("CREATE_COMPLETE"))
		Expect(output("data")).To(ContainSubstring("signalled"))
		Expect(reader.Refused("openstack stack delete --yes waiting")).To(forbidden)
	})

	It("cannot have Glance or Heat fetch from a server in the cluster", func() {
		address, requests := harness.NewSandbox().Sink()
		url := "http://" + address + "/private"
		Expect(member.Run(`python3 -c 'import openstack, sys
cloud = openstack.connect()
image = "/images/" + cloud.image.post("/images", json={"disk_format": "raw", "container_format": "bare"}).json()["id"]
print(cloud.image.post(image + "/import", json={"method": {"name": "web-download", "uri": sys.argv[1]}}).text)
cloud.image.delete(image)
print(cloud.orchestration.post("/validate", json={"template_url": sys.argv[1]}).text)' "$1"`, url)).
			To(And(ContainSubstring("Unknown import method name"), ContainSubstring("Failed to retrieve template")))
		Expect(requests()).NotTo(ContainSubstring("/private"))
	})

	It("uploads an image in chunks, large and slow ones too", func() {
		Expect(member.Run(`python3 -c "$@"`, uploadInChunks, "0", "1", "1048576", "67108864", "4096")).To(Equal("True"))
		Expect(member.Run(`python3 -c "$@"`, uploadInChunks, "70", "1048576", "1048576")).To(Equal("True"))
	})

	It("boots a server from the snapshot of another", func() {
		start := func(image string) string {
			GinkgoHelper()
			id := member.Run(`openstack server create --wait --flavor tiny --no-network --image "$1" -f value -c id "$1"`, image)
			DeferCleanup(func() { member.Run(`openstack server delete --wait "$1"`, id) })
			Expect(member.Run(`openstack server show -f value -c status "$1"`, id)).To(Equal("ACTIVE"))
			return id
		}
		server := start("empty")
		// With data on its disk, the snapshot takes more than one chunk.
		inside("libvirt", `virsh qemu-monitor-command --hmp "$1" 'qemu-io -d /machine/peripheral/virtio-disk0/virtio-backend "write -P 7 1M 8M"'`, server)
		member.Run(`openstack server image create --wait --name snapshot "$1"`, server)
		DeferCleanup(func() { member.Run("openstack image delete snapshot") })
		Expect(member.Run("openstack image show -f value -c size snapshot")).To(MatchRegexp(`^\d{7,}$`))
		start("snapshot")
	})

	It("logs in to Horizon, and sees its project's pages", func() {
		address := kittest.FreeAddress()
		_, port, _ := net.SplitHostPort(address)
		kittest.StartServer(address, "kubectl", "port-forward", "--namespace", namespace, "service/horizon", port+":80")
		member.Run("openstack network create seen-in-horizon")
		DeferCleanup(func() { member.Run("openstack network delete seen-in-horizon") })

		page := harness.LogInToHorizon("http://"+address, "team-member", harness.UserPassword)
		for _, path := range []string{"/project/", "/project/instances/", "/project/volumes/", "/project/images/"} {
			Expect(page(path)).To(HaveHTTPStatus(http.StatusOK), path)
		}
		Expect(page("/project/networks/")).To(HaveHTTPBody(ContainSubstring("seen-in-horizon")))
		// Horizon serves the admin's page to anybody who asks for it. Nova refuses what would fill it.
		hypervisor := pods(client.MatchingLabels{labels.Instance: "nova-compute"})[0].Spec.NodeName
		Expect(page("/admin/hypervisors/")).NotTo(HaveHTTPBody(ContainSubstring(hypervisor)))
	})
})
