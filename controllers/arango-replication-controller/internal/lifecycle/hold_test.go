package lifecycle

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

var _ = Describe("An edit that names another, inactive destination", func() {
	state := replicationv1.Lifecycle{
		Step:        replicationv1.Replicating,
		Source:      []string{sourceURL},
		Destination: []string{destinationURL},
	}
	var obs *Observation

	BeforeEach(func() {
		source := syncmaster.Config{Endpoints: []string{sourceURL}, Keyfile: &syncmaster.Keyfile{}}
		obs = &Observation{
			Source:          Datacenter{Config: source},
			DestinationURLs: []string{otherURL},
			Status:          &syncmaster.Status{State: syncmaster.Inactive},
		}
	})

	It("configures it", func() {
		Expect(Decide(state, obs).Action).To(Equal(Configure))
	})

	It("leaves it alone if someone has failed over to it", func() {
		obs.Status.Aborted = true
		Expect(Decide(state, obs).Action).To(Equal(NoAction))
	})

	It("leaves it alone then even if the overwrite annotation was set before the edit", func() {
		obs.Status.Aborted = true
		obs.Intent.Overwrite = true
		Expect(Decide(state, obs).Action).To(Equal(NoAction))
	})
})
