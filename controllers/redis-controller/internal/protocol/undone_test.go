package protocol_test

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

var _ = DescribeTable("The changes that an agent has undone since a count",
	func(made, seen int, want []string) {
		var undone protocol.Undone
		for i := range made {
			undone = undone.With(strconv.Itoa(i))
		}
		Expect(undone.Since(seen)).To(HaveExactElements(want))
	},
	Entry("are none at the same count", 3, 3, nil),
	Entry("are the later ones", 3, 1, []string{"1", "2"}),
	Entry("are all of a new agent", 2, 5, []string{"0", "1"}),
	Entry("are the last of many", 100, 98, []string{"98", "99"}),
)
