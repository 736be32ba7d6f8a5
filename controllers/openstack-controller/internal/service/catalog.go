package service

import (
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Project is the Keystone project of the services' own users.
const Project = "service"

// Identity describes what only the identity service has.
type Identity struct {
	// AdminPasswordSecret names the Secret with the admin's password, unless the spec names another.
	AdminPasswordSecret string
	// BootstrapStep names the step that creates the admin, the region and the service's own catalog entry.
	BootstrapStep string
}

// Domain is a Keystone domain in which a service creates users.
type Domain struct {
	Name string
	// Admin is the domain's admin user, who has the same password as the service's own user.
	Admin string
	// Roles are those that the service gives to its users.
	Roles []string
}

// CatalogEntry describes a service in Keystone's catalog.
type CatalogEntry struct {
	Name string
	Type string
	// ServiceName and Path say where its endpoints lead.
	ServiceName string
	Path        string
}

// Listing is a CatalogEntry as one cloud lists it.
type Listing struct {
	Name string
	Type string
	// URLs has the URL of each interface, such as public.
	URLs map[string]string
}

// Listings returns the service's entries in the catalog of cloud, which must have the service.
func (s *Service) Listings(cloud *v1alpha1.OpenStack) []Listing {
	c := Context{Cloud: cloud, Section: s.Section(&cloud.Spec)}
	if c.Section.Unlisted {
		return nil
	}

	var listings []Listing
	for _, entry := range s.Catalog {
		urls := map[string]string{
			"internal": c.InternalURL(entry.ServiceName) + entry.Path,
			"public":   c.PublicURL(entry.ServiceName) + entry.Path,
		}
		if s.Identity != nil {
			urls["admin"] = urls["internal"]
		}
		listings = append(listings, Listing{Name: entry.Name, Type: entry.Type, URLs: urls})
	}
	return listings
}
