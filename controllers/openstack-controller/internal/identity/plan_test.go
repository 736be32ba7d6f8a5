package identity_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
)

// catalog is a model of Keystone's.
type catalog struct {
	entries []identity.Entry
	ids     int
}

func (c *catalog) id() string { c.ids++; return fmt.Sprint(c.ids) }

func (c *catalog) apply(change identity.Change) {
	if change.ID == "" {
		change.ID = c.id()
		c.entries = append(c.entries, identity.Entry{ID: change.ID, Name: change.Name, Type: change.Type, Ours: true})
	}
	at := slices.IndexFunc(c.entries, func(entry identity.Entry) bool { return entry.ID == change.ID })
	if change.Remove {
		c.entries = slices.Delete(c.entries, at, at+1)
		return
	}
	entry := &c.entries[at]
	entry.Ours = entry.Ours || change.Mark
	for _, point := range change.Endpoints {
		entry.Endpoints = slices.DeleteFunc(entry.Endpoints, func(old identity.Endpoint) bool { return old.ID == point.ID })
		if point.ID == "" {
			point.ID = c.id()
		}
		if point.URL != "" {
			entry.Endpoints = append(entry.Endpoints, point)
		}
	}
}

func (c *catalog) endpoints(keep func(identity.Entry, identity.Endpoint) bool) (found []string) {
	for _, entry := range c.entries {
		for _, point := range entry.Endpoints {
			if keep(entry, point) {
				found = append(found, entry.Name+" "+point.Interface+" "+point.URL)
			}
		}
	}
	slices.Sort(found)
	return found
}

var _ = ginkgo.Describe("Planning the catalog", func() {
	listing := func(name string) identity.Listing {
		return identity.Listing{Name: name, Type: name, URLs: map[string]string{"internal": "new", "public": "new"}}
	}

	ginkgo.It("neither adds nor removes an entry that is held", func() {
		held := listing("image")
		held.Hold = true
		Expect(identity.Plan(nil, "here", []identity.Listing{held})).To(BeEmpty())
		Expect(identity.Plan([]identity.Entry{{ID: "1", Name: "image", Type: "image", Ours: true}}, "here", []identity.Listing{held})).To(BeEmpty())
	})

	ginkgo.It("converges in one go from any catalog, and leaves alone what is someone else's", func() {
		random := rand.New(rand.NewPCG(uint64(ginkgo.GinkgoRandomSeed()), 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		for range 3000 {
			model := &catalog{}
			for range random.IntN(5) {
				name := pick("image", "identity", "dns")
				entry := identity.Entry{ID: model.id(), Name: name, Type: name, Ours: name != "dns" && random.IntN(2) == 0}
				for range random.IntN(5) {
					entry.Endpoints = append(entry.Endpoints, identity.Endpoint{
						ID: model.id(), Region: pick("here", "there"), Interface: pick("internal", "public"), URL: pick("old", "new"),
					})
				}
				model.entries = append(model.entries, entry)
			}
			name := pick("image", "identity")
			wanted := []identity.Listing{listing(name)}
			theirs := func(entry identity.Entry, point identity.Endpoint) bool {
				return point.Region != "here" || entry.Name == "dns"
			}
			before := model.endpoints(theirs)

			for _, change := range identity.Plan(model.entries, "here", wanted) {
				model.apply(change)
			}
			Expect(identity.Plan(model.entries, "here", wanted)).To(BeEmpty())
			Expect(model.endpoints(theirs)).To(Equal(before))
			Expect(model.endpoints(func(entry identity.Entry, point identity.Endpoint) bool { return entry.Ours && point.Region == "here" })).
				To(Equal([]string{name + " internal new", name + " public new"}))
		}
	})
})
