package agent

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

var _ = DescribeTable("A server starts from its AOF",
	func(fromAOF, appendOnly bool, files map[string]string) {
		v := volume(GinkgoT().TempDir())
		for name, content := range files {
			Expect(os.WriteFile(v.path(name), []byte(content), 0o600)).To(Succeed())
		}
		Expect(v.readRecord(appendOnly).AOF).To(Equal(fromAOF))
	},
	Entry("on a new volume", true, true, nil),
	Entry("not when there is only a snapshot", false, true, map[string]string{snapshotFile: ""}),
	Entry("on the predecessor's volume", true, true, map[string]string{snapshotFile: "", aofFile: ""}),
	Entry("when the record is damaged", true, true,
		map[string]string{aofFile: "", protocol.RecordFile: `{"aof":false,"posi`}),
	Entry("not when that was left behind by turning it off", false, true,
		map[string]string{aofFile: "", protocol.RecordFile: `{"aof":false}`}),
	Entry("when it was turned off while the server was down", true, false,
		map[string]string{aofFile: "", protocol.RecordFile: `{"aof":true}`}),
)

var _ = It("Clearing a volume removes the server's files, and no others", func() {
	v := volume(GinkgoT().TempDir())
	Expect(os.Mkdir(v.path(aofDir), 0o700)).To(Succeed())
	names := []string{aofDir + "/base.rdb", aofFile, snapshotFile, protocol.RecordFile, "temp-1.2.rdb", "mine.rdb"}
	for _, name := range names {
		Expect(os.WriteFile(v.path(name), nil, 0o600)).To(Succeed())
	}

	Expect(v.clear()).To(Succeed())
	Expect(os.ReadDir(string(v))).To(ConsistOf(HaveField("Name()", "mine.rdb")))
})
