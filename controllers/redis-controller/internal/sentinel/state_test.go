package sentinel

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

var _ = DescribeTable("With a down-after of 5 s, a pod is not waited for",
	func(pod string, leaderless time.Duration, want bool) {
		state := clusterState{
			silentPods: []string{"silent"},
			settings:   protocol.Settings{Sentinel: map[string]string{protocol.DownAfterOption: "5000"}},
		}
		if leaderless > 0 {
			state.leaderlessSince = time.Now().Add(-leaderless)
		}

		Expect(state.isSilentDuringFailover(pod)).To(Equal(want))
	},
	Entry("if it was silent, and the master has just gone", "silent", time.Second, true),
	Entry("also after down-after, while the Sentinels vote", "silent", 7*time.Second, true),
	Entry("unless it answered last time", "answering", time.Second, false),
	Entry("unless there is a master", "silent", time.Duration(0), false),
	Entry("unless the failover is overdue, since the pod may only be slow", "silent", 16*time.Second, false),
)
