package identity_test

import (
	"math/rand/v2"
	"slices"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
)

// catalogModel does to a list of services what Keystone would do to its catalog.
type catalogModel struct {
	services []identity.ListedService
	lastID   int
}

func (m *catalogModel) newID() string {
	m.lastID++
	return strconv.Itoa(m.lastID)
}

func (m *catalogModel) apply(change identity.ServiceChange) {
	if change.Action == identity.Create {
		change.ID = m.newID()
		created := identity.ListedService{ID: change.ID, Name: change.Name, Type: change.Type, Managed: true}
		m.services = append(m.services, created)
	}

	index := slices.IndexFunc(m.services, func(service identity.ListedService) bool { return service.ID == change.ID })
	if change.Action == identity.Delete {
		m.services = slices.Delete(m.services, index, index+1)
		return
	}

	service := &m.services[index]
	if change.Action == identity.Adopt {
		service.Managed = true
	}
	for _, endpointChange := range change.Endpoints {
		m.applyToEndpoint(service, endpointChange)
	}
}

func (m *catalogModel) applyToEndpoint(service *identity.ListedService, change identity.EndpointChange) {
	endpoint := change.Endpoint
	if change.Action == identity.Create {
		endpoint.ID = m.newID()
		service.Endpoints = append(service.Endpoints, endpoint)
		return
	}

	index := slices.IndexFunc(service.Endpoints, func(e identity.ListedEndpoint) bool { return e.ID == endpoint.ID })
	if change.Action == identity.Delete {
		service.Endpoints = slices.Delete(service.Endpoints, index, index+1)
		return
	}
	service.Endpoints[index].URL = endpoint.URL
}

// endpoints returns "NAME INTERFACE URL" for each endpoint that matches, sorted.
func (m *catalogModel) endpoints(matches func(identity.ListedService, identity.ListedEndpoint) bool) []string {
	var lines []string
	for _, service := range m.services {
		for _, endpoint := range service.Endpoints {
			if matches(service, endpoint) {
				lines = append(lines, service.Name+" "+endpoint.Interface+" "+endpoint.URL)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func pick(random *rand.Rand, choices ...string) string {
	return choices[random.IntN(len(choices))]
}

// randomCatalog may have duplicates, and endpoints in two regions. Service dns is never managed.
func randomCatalog(random *rand.Rand) *catalogModel {
	model := &catalogModel{}
	for range random.IntN(5) {
		name := pick(random, "image", "identity", "dns")
		service := identity.ListedService{
			ID:      model.newID(),
			Name:    name,
			Type:    name,
			Managed: name != "dns" && random.IntN(2) == 0,
		}
		for range random.IntN(5) {
			service.Endpoints = append(service.Endpoints, identity.ListedEndpoint{
				ID:        model.newID(),
				Region:    pick(random, "here", "there"),
				Interface: pick(random, "internal", "public"),
				URL:       pick(random, "old", "new"),
			})
		}
		model.services = append(model.services, service)
	}
	return model
}

func listingOf(name string) identity.Listing {
	return identity.Listing{Name: name, Type: name, URLs: map[string]string{"internal": "new", "public": "new"}}
}

var _ = Describe("Planning the catalog", func() {
	It("neither adds nor removes a service that is held", func() {
		held := listingOf("image")
		held.Hold = true
		wanted := []identity.Listing{held}
		listed := []identity.ListedService{{ID: "1", Name: "image", Type: "image", Managed: true}}

		Expect(identity.PlanCatalog(nil, "here", wanted)).To(BeEmpty())
		Expect(identity.PlanCatalog(listed, "here", wanted)).To(BeEmpty())
	})

	It("converges in one step from any catalog, and leaves alone what is someone else's", func() {
		isSomeoneElses := func(service identity.ListedService, endpoint identity.ListedEndpoint) bool {
			return endpoint.Region != "here" || service.Name == "dns"
		}
		isOurs := func(service identity.ListedService, endpoint identity.ListedEndpoint) bool {
			return service.Managed && endpoint.Region == "here"
		}

		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 3000 {
			model := randomCatalog(random)
			othersBefore := model.endpoints(isSomeoneElses)
			name := pick(random, "image", "identity")
			wanted := []identity.Listing{listingOf(name)}

			for _, change := range identity.PlanCatalog(model.services, "here", wanted) {
				model.apply(change)
			}

			Expect(identity.PlanCatalog(model.services, "here", wanted)).To(BeEmpty())
			Expect(model.endpoints(isSomeoneElses)).To(Equal(othersBefore))
			Expect(model.endpoints(isOurs)).To(Equal([]string{name + " internal new", name + " public new"}))
		}
	})
})
