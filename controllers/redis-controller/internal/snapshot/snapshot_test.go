package snapshot

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

// The specs of package restore take backups of real servers.

var _ = Describe("A plain file's check", func() {
	It("has the checksum of Redis's own test", func() {
		Expect(addToChecksum(0, []byte("123456789"))).To(Equal(uint64(0xe9c6d914c4b8d9ca)))
	})

	It("passes a whole file of any size, and none with a bit changed", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 300 {
			// The sizes are around that of the reader's buffer.
			file := append([]byte("REDIS0009"), bytes.Repeat([]byte{7}, 64<<10-100+random.IntN(200))...)
			file = append(file, endOpcode)
			file = binary.LittleEndian.AppendUint64(file, addToChecksum(0, file))

			var copied bytes.Buffer
			Expect(copyChecked(&copied, bytes.NewReader(file))).To(Equal("an unknown server"))
			Expect(bytes.Equal(copied.Bytes(), file)).To(BeTrue())

			file[random.IntN(len(file))] ^= 1 << random.IntN(8)
			_, err := copyChecked(&copied, bytes.NewReader(file))
			Expect(err).To(HaveOccurred())
		}
	})
})

var _ = DescribeTable("A backup is taken from",
	func(size int, want string, infos ...string) {
		var members []transfer.Member
		for i, info := range infos {
			members = append(members, transfer.Member{Address: string(rune('a' + i)), Info: replication.ParseInfo(info)})
		}

		member, found := chooseMember(members, size)
		Expect(found).To(Equal(want != ""))
		Expect(member.Address).To(Equal(want))
	},
	Entry("a replica in sync", 3, "c", "role:master", "master_link_status:down", "master_link_status:up"),
	Entry("no replica that has stopped hearing its master", 2, "",
		"role:master", "master_link_status:up\nmaster_last_io_seconds_ago:20"),
	Entry("no master that has replicas", 2, "", "role:master", ""),
	Entry("the only member", 1, "a", "role:master"),
)
