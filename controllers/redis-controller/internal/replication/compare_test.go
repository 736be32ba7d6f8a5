package replication_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

var _ = Describe("Members of a Redis that has no replication IDs", func() {
	const keys = "db0:keys=1,expires=0,avg_ttl=0\n"
	stateOf := func(info string, report protocol.Report) replication.ServerState {
		return replication.NewServerState(replication.ParseInfo(info), report)
	}

	It("are compared by their offsets", func() {
		replicaAt := func(offset string) replication.ServerState {
			info := "role:slave\nmaster_link_status:up\nslave_repl_offset:" + offset + "\n"
			return stateOf(info+"master_repl_offset:"+offset+"\n"+keys, protocol.Report{})
		}

		order, certain := replication.Compare(replicaAt("20"), replicaAt("10"))
		Expect(order).To(Equal(1))
		Expect(certain).To(BeTrue())
	})

	It("do not give up unrecorded data for a master that has been emptied", func() {
		master := stateOf("role:master\n", protocol.Report{Position: protocol.Position{HadKeys: true}})
		restarted := replication.ServerState{Answered: true, HasData: true}

		Expect(replication.MayFollow(restarted, master)).To(BeFalse())
	})
})
