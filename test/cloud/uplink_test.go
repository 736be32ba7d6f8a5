package cloud

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/test/internal/harness"
)

// This runs the command of the agent's init container, which spares three rollouts.
var _ = It("The uplink cannot be an interface with an address, and can be changed", harness.Needs(openstack), func() {
	pod := podOn(secondNode, "neutron-openvswitch-agent")
	agent := harness.Shell{Namespace: namespace, Pod: pod.Name}
	command := pod.Spec.InitContainers[0].Command
	connecting := func(uplink string) []string { return append(slices.Clone(command[:len(command)-1]), uplink) }
	const listPorts = "ovs-vsctl list-ports br-ex | grep -v phy-br-ex"

	Expect(agent.RunFailing(`"$@"`, connecting("eth0")...)).To(ContainSubstring("eth0 has an address"))
	Expect(agent.Run(listPorts)).To(Equal(cloud.Spec.Nodes.Uplink))

	agent.Run("ip link add spare type veth peer name spare-peer")
	DeferCleanup(func() { agent.Run(`"$@"; ip link delete spare`, command...) })
	agent.Run(`"$@"`, connecting("spare")...)
	Expect(agent.Run(listPorts)).To(Equal("spare"))
})
