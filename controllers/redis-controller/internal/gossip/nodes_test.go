package gossip

import (
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const ownLine = "me 10.0.0.1:6379@16379 myself,master - 0 0 7 connected 0-99 200 [5->-you] [300-<-other]\n"

var _ = Describe("Parse", func() {
	It("reads the server's own slots, and those that are open", func() {
		nodes, err := Parse(ownLine + "\nvars currentEpoch 7 lastVoteEpoch 0\n")
		Expect(err).NotTo(HaveOccurred())
		Expect(nodes).To(HaveLen(1))
		Expect(nodes.Myself()).To(Equal(Node{
			ID: "me", IP: "10.0.0.1", Port: 6379, BusPort: 16379, Myself: true, Master: true, Epoch: 7, Connected: true,
			Slots:     SlotsIn(Range{0, 99}, Range{200, 200}),
			Migrating: map[int]string{5: "you"},
			Importing: map[int]string{300: "other"},
		}))
	})

	DescribeTable("reads another node",
		func(line string, expected Node) {
			nodes, err := Parse("x " + line + "\r\n" + ownLine)
			Expect(err).NotTo(HaveOccurred())
			node, found := nodes.Find("x")
			Expect(found).To(BeTrue())
			expected.ID = "x"
			Expect(node).To(Equal(expected))
		},
		Entry("that is a replica", "10.0.0.2:1@2 slave me 0 1 7 connected",
			Node{IP: "10.0.0.2", Port: 1, BusPort: 2, Follows: "me", Epoch: 7, Connected: true}),
		Entry("at an IPv6 address", "fd00::2:1@2 master - 0 1 0 disconnected",
			Node{IP: "fd00::2", Port: 1, BusPort: 2, Master: true}),
		Entry("with the fields of a newer file", "10.0.0.2:1@2,,tls-port=0,shard-id=a master - 0 1 0 disconnected",
			Node{IP: "10.0.0.2", Port: 1, BusPort: 2, Master: true}),
		Entry("that is suspected", ":0@0 master,fail? - 0 1 0 disconnected", Node{Master: true, Suspected: true}),
		Entry("that has failed and lost its address", ":0@0 master,fail,noaddr - 0 1 0 disconnected 9",
			Node{Master: true, Failed: true, NoAddress: true, Slots: SlotsOf(9)}),
		Entry("that is being met", ":0@0 handshake - 0 0 0 disconnected", Node{Handshake: true}),
	)

	DescribeTable("refuses",
		func(text, message string) { Expect(Parse(text)).Error().To(MatchError(ContainSubstring(message))) },
		Entry("an empty list", "", "lacks the server itself"),
		Entry("a line that was cut off", ownLine+"x :0@0 master", "reading node x: the line is too short"),
		Entry("a bad address", "x nowhere myself - 0 0 0 connected", "is not an address"),
		Entry("a bad epoch", "x :0@0 myself - 0 0 new connected", "reading its epoch"),
		Entry("a bad open slot", "x :0@0 myself - 0 0 0 connected [16384->-y]", "is not a slot"),
	)

	It("gives an error or a list with the server in it, however the text is damaged", func() {
		const alphabet = " \n:@,-<>[]019x"
		refused := 0
		for seed := range uint64(3000) {
			random := rand.New(rand.NewPCG(seed, 0))
			text := []byte(ownLine)
			for range 1 + random.IntN(3) {
				text[random.IntN(len(text))] = alphabet[random.IntN(len(alphabet))]
			}

			if nodes, err := Parse(string(text)); err != nil {
				refused++
			} else {
				Expect(nodes.Myself().ID).NotTo(BeEmpty(), "seed %d", seed)
			}
		}
		Expect(refused).To(And(BeNumerically(">", 0), BeNumerically("<", 3000)))
	})
})
