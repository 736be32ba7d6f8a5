package identity

import (
	"maps"
	"slices"
)

// Listing is a service that the catalog should have.
type Listing struct {
	Name string
	Type string
	// URLs maps each interface, such as public, to the URL of its endpoint.
	URLs map[string]string
	// Hold leaves the service as it is in the catalog, or absent from it.
	Hold bool
}

// ListedService is a service that the catalog has.
type ListedService struct {
	ID   string
	Name string
	Type string
	// Managed is true if the controller has created or adopted the service.
	Managed   bool
	Endpoints []ListedEndpoint
}

// ListedEndpoint is one URL of a ListedService.
type ListedEndpoint struct {
	ID        string
	Region    string
	Interface string
	URL       string
}

// Action is what a change does to a service or an endpoint.
type Action string

const (
	// Keep leaves a service as it is, while its endpoints change.
	Keep Action = "keep"
	// Create adds a service or an endpoint.
	Create Action = "create"
	// Adopt marks an existing service as managed.
	Adopt Action = "adopt"
	// Update sets the URL of an endpoint.
	Update Action = "update"
	// Delete removes an endpoint, or a service with all its endpoints.
	Delete Action = "delete"
)

// ServiceChange is a change to one service, followed by the changes to its endpoints.
type ServiceChange struct {
	Action Action
	// ID is empty for Create.
	ID        string
	Name      string
	Type      string
	Endpoints []EndpointChange
}

// EndpointChange is a change to one endpoint.
type EndpointChange struct {
	Action Action
	// Endpoint is as it should be after the change. It has no ID for Create.
	Endpoint ListedEndpoint
}

// PlanCatalog returns the changes after which the catalog has the wanted services in region, and no
// other managed service there.
//
// It never touches endpoints in other regions, or services that are neither wanted nor managed.
func PlanCatalog(catalog []ListedService, region string, wanted []Listing) []ServiceChange {
	var changes []ServiceChange
	add := func(change ServiceChange) {
		if change.Action != Keep || len(change.Endpoints) > 0 {
			changes = append(changes, change)
		}
	}

	wantedIDs := map[string]bool{}
	for _, listing := range wanted {
		existing := findListed(catalog, listing)
		if existing != nil {
			wantedIDs[existing.ID] = true
		}
		if !listing.Hold {
			add(planListing(existing, region, listing))
		}
	}

	for _, service := range catalog {
		if service.Managed && !wantedIDs[service.ID] {
			add(planRemoval(service, region))
		}
	}
	return changes
}

// findListed returns the service with the listing's name and type, or nil. Keystone allows several, in
// which case a managed one is preferred.
func findListed(catalog []ListedService, listing Listing) *ListedService {
	matches := func(service ListedService) bool {
		return service.Name == listing.Name && service.Type == listing.Type
	}

	managed := find(catalog, func(service ListedService) bool { return matches(service) && service.Managed })
	if managed != nil {
		return managed
	}
	return find(catalog, matches)
}

// planListing makes a service, which is nil if it does not exist, match its listing.
func planListing(existing *ListedService, region string, listing Listing) ServiceChange {
	change := ServiceChange{Action: Keep, Name: listing.Name, Type: listing.Type}

	var endpoints []ListedEndpoint
	if existing != nil {
		change.ID = existing.ID
		endpoints = existing.Endpoints
	}
	for _, name := range slices.Sorted(maps.Keys(listing.URLs)) {
		want := ListedEndpoint{Region: region, Interface: name, URL: listing.URLs[name]}
		change.Endpoints = append(change.Endpoints, planEndpoint(endpoints, want)...)
	}

	if existing == nil && len(change.Endpoints) > 0 {
		change.Action = Create
	}
	if existing != nil && !existing.Managed {
		change.Action = Adopt
	}
	return change
}

// planEndpoint leaves exactly one endpoint with the region and interface of want, and gives it that URL.
func planEndpoint(endpoints []ListedEndpoint, want ListedEndpoint) []EndpointChange {
	var matching []ListedEndpoint
	for _, endpoint := range endpoints {
		if endpoint.Region == want.Region && endpoint.Interface == want.Interface {
			matching = append(matching, endpoint)
		}
	}
	if len(matching) == 0 {
		return []EndpointChange{{Action: Create, Endpoint: want}}
	}

	var changes []EndpointChange
	kept := matching[0]
	if kept.URL != want.URL {
		kept.URL = want.URL
		changes = append(changes, EndpointChange{Action: Update, Endpoint: kept})
	}
	for _, duplicate := range matching[1:] {
		changes = append(changes, EndpointChange{Action: Delete, Endpoint: duplicate})
	}
	return changes
}

// planRemoval takes a service out of region. The service itself stays if another region uses it.
func planRemoval(service ListedService, region string) ServiceChange {
	change := ServiceChange{Action: Keep, ID: service.ID, Name: service.Name, Type: service.Type}

	usedElsewhere := slices.ContainsFunc(service.Endpoints, func(endpoint ListedEndpoint) bool {
		return endpoint.Region != region
	})
	if !usedElsewhere {
		change.Action = Delete
		return change
	}

	for _, endpoint := range service.Endpoints {
		if endpoint.Region == region {
			change.Endpoints = append(change.Endpoints, EndpointChange{Action: Delete, Endpoint: endpoint})
		}
	}
	return change
}
