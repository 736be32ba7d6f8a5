package lifecycle

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

var _ = DescribeTable("An edit that names another, inactive destination",
	func(aborted, overwrite bool, want Action) {
		state := replicationv1.Lifecycle{
			Step: replicationv1.Replicating, Source: []string{sourceURL}, Destination: []string{destinationURL},
		}
		view := &View{
			Wish:      Wish{Overwrite: overwrite},
			Source:    Side{Config: syncmaster.Config{Endpoints: []string{sourceURL}, Keyfile: &syncmaster.Keyfile{}}},
			Addresses: []string{strangerURL},
			Status:    &syncmaster.Status{State: syncmaster.Inactive, Aborted: aborted},
		}
		Expect(Decide(state, view).Action).To(Equal(want))
	},
	Entry("configures it", false, false, Configure),
	Entry("leaves it alone if it was failed over to", true, false, Action("")),
	Entry("leaves it alone then despite an annotation from before", true, true, Action("")),
)
