package plan

import (
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

// Catalog returns the entries that Keystone's catalog should have for the services.
func Catalog(keystone *Service, services []*Service) []identity.Listing {
	// The bootstrap step creates the region, and writes Keystone's own entry too.
	bootstrapped := keystone.Status.Steps[keystone.Identity.BootstrapStep] != ""

	var wanted []identity.Listing
	for _, s := range services {
		for _, listing := range s.Listings(s.Cloud()) {
			wanted = append(wanted, identity.Listing{
				Name: listing.Name,
				Type: listing.Type,
				URLs: listing.URLs,
				// Clients, and Horizon's pages, fail on a service that is listed but does not answer yet.
				Hold: !s.Serving || !bootstrapped,
			})
		}
	}
	return wanted
}

// Accounts returns the Keystone users that a service needs. It returns none if the service logs in with
// a password from the user's configuration, since that must not be overwritten.
func Accounts(s *Service) []identity.Account {
	if !s.UsesProvidedAccount(s.Context) {
		return nil
	}

	// During a rotation, only the old password is known to every pod.
	password := s.Context.Password
	if s.FormerUserLogin.Overlaps {
		password = s.FormerUserLogin.Password
	}

	accounts := []identity.Account{{
		Name:     s.Name,
		Password: password,
		Project:  service.Project,
		Roles:    []string{"admin", "service"},
	}}
	if s.Domain != nil {
		accounts = append(accounts, identity.Account{
			Name:       s.Domain.Admin,
			Password:   password,
			Domain:     s.Domain.Name,
			Roles:      []string{"admin"},
			OtherRoles: s.Domain.Roles,
		})
	}
	return accounts
}
