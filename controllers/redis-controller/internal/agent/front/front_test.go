package front

import (
	"math/rand/v2"
	"strings"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// The specs that relay to real servers are in package agent.

var _ = DescribeTable("The user of a first command is",
	func(command, want string) {
		Expect(ownUserIn([]byte(conn.EncodeCommand(strings.Fields(command))))).To(Equal(want))
	},
	Entry(nil, "AUTH flotilla-sentinel secret", protocol.SentinelUser),
	Entry(nil, "hello 2 auth flotilla secret", protocol.SystemUser),
	Entry("not one of ours for an application", "AUTH app secret", ""),
	Entry("nor for a password that looks like our user", "AUTH flotilla", ""),
	Entry("nor for a key that does", "SET flotilla value", ""),
)

var _ = Describe("A Sentinel's replies", func() {
	translate := func(replies string) string {
		var output strings.Builder
		hostNameOf := protocol.TLS{PodDomain: "shop.pod"}.HostNameOf
		copyWithHostNames(&output, iotest.OneByteReader(strings.NewReader(replies)), hostNameOf)
		return output.String()
	}

	DescribeTable("get host names",
		func(given, want []string) {
			Expect(translate(conn.EncodeCommand(given))).To(Equal(conn.EncodeCommand(want)))
		},
		Entry("in an address", []string{"10.0.0.7", "6379"}, []string{"10-0-0-7.shop.pod", "6379"}),
		Entry("in one of IPv6", []string{"fd00::7", "6379"}, []string{"fd00--7.shop.pod", "6379"}),
		Entry("in an event",
			[]string{"message", "+switch-master", "mymaster 10.0.0.7 6379 10.0.0.8 6379"},
			[]string{"message", "+switch-master", "mymaster 10-0-0-7.shop.pod 6379 10-0-0-8.shop.pod 6379"}),
	)

	It("stay as they are if they have no address", func() {
		elements := []string{
			"+OK\r\n", "-ERR no\r\n", ":12\r\n", "$-1\r\n", "*-1\r\n", "*2\r\n", "%1\r\n", ">3\r\n", "_\r\n",
			"$0\r\n\r\n", "$5\r\n6.2.6\r\n", "$8\r\n$3\r\na  b\r\n", "=9\r\ntxt:a\r\nb:\r\n",
		}
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 200 {
			var replies strings.Builder
			for range random.IntN(20) {
				replies.WriteString(elements[random.IntN(len(elements))])
			}
			Expect(translate(replies.String())).To(Equal(replies.String()))
		}
	})
})
