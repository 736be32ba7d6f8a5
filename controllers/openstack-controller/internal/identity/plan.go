package identity

import (
	"maps"
	"slices"
)

// marker is the description of what the controller keeps in Keystone. By it a catalog
// entry is known for ours, even to a resource that was deleted and made again.
const marker = "Managed by Flotilla"

// Listing is a service that the catalog should have.
type Listing struct {
	Name, Type string
	// URLs are by interface.
	URLs map[string]string
	// Hold leaves the entry as it is, or absent.
	Hold bool
}

// Entry is a service in the catalog.
type Entry struct {
	ID, Name, Type string
	Ours           bool
	Endpoints      []Endpoint
}

// Endpoint is one URL of an entry.
type Endpoint struct{ ID, Region, Interface, URL string }

// Change is what to do to one entry. Without an ID, the entry is created first.
type Change struct {
	ID, Name, Type string
	// Mark takes over an entry, and Remove deletes it.
	Mark, Remove bool
	// Endpoints are created if they have no ID, deleted if they have no URL, and else updated.
	Endpoints []Endpoint
}

// Plan returns the changes after which the catalog lists wanted in region. Endpoints in
// other regions, and entries that are neither wanted nor ours, belong to someone else.
func Plan(seen []Entry, region string, wanted []Listing) (changes []Change) {
	claimed := map[string]bool{}
	for _, listing := range wanted {
		entry := Entry{Ours: true}
		for _, candidate := range seen {
			if candidate.Name == listing.Name && candidate.Type == listing.Type && (entry.ID == "" || candidate.Ours && !entry.Ours) {
				entry = candidate
			}
		}
		claimed[entry.ID] = true
		change := Change{ID: entry.ID, Name: listing.Name, Type: listing.Type, Mark: !entry.Ours}
		for _, name := range slices.Sorted(maps.Keys(listing.URLs)) {
			change.Endpoints = append(change.Endpoints, planEndpoint(entry.Endpoints, Endpoint{"", region, name, listing.URLs[name]})...)
		}
		if !listing.Hold && (change.Mark || len(change.Endpoints) > 0) {
			changes = append(changes, change)
		}
	}

	for _, entry := range seen {
		if !entry.Ours || claimed[entry.ID] {
			continue
		}
		change := Change{ID: entry.ID, Name: entry.Name, Type: entry.Type}
		for _, point := range entry.Endpoints {
			if point.Region == region {
				change.Endpoints = append(change.Endpoints, Endpoint{ID: point.ID})
			}
		}
		if change.Remove = len(change.Endpoints) == len(entry.Endpoints); change.Remove || len(change.Endpoints) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}

// planEndpoint leaves exactly one endpoint like want.
func planEndpoint(seen []Endpoint, want Endpoint) (changes []Endpoint) {
	for _, point := range seen {
		switch {
		case point.Region != want.Region || point.Interface != want.Interface:
		case want.ID != "":
			changes = append(changes, Endpoint{ID: point.ID})
		default:
			if want.ID = point.ID; point != want {
				changes = append(changes, want)
			}
		}
	}
	if want.ID == "" {
		changes = append(changes, want)
	}
	return changes
}
