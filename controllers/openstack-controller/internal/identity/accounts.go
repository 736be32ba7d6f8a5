package identity

import (
	"context"
	"net/http"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/domains"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/projects"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/roles"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/users"
)

// Account is a user of a service's own.
type Account struct {
	Name, Password string
	// Either Project, in the default domain, or Domain is where the user has Roles.
	// A user with a Domain also belongs to it.
	Project, Domain string
	Roles           []string
	// OtherRoles have to exist, for the user to hand out.
	OtherRoles []string
}

// EnsureAccount makes what is missing of account. It writes nothing if nothing is.
func (s *Session) EnsureAccount(ctx context.Context, account Account) error {
	return describe(s.ensureAccount(ctx, account))
}

func (s *Session) ensureAccount(ctx context.Context, account Account) error {
	home, place, err := s.ensurePlace(ctx, account)
	if err != nil {
		return err
	}
	user, err := s.ensureUser(ctx, home, account)
	if err != nil {
		return err
	}
	place.UserID = user.ID
	held, err := all(ctx, roles.ListAssignmentsOnResource(s.client, roles.ListAssignmentsOnResourceOpts(place)), roles.ExtractRoles)
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, name := range account.OtherRoles {
		wanted[name] = false
	}
	for _, name := range account.Roles {
		wanted[name] = true
	}
	for _, role := range held {
		delete(wanted, role.Name)
	}
	for name, assign := range wanted {
		role, err := ensure(ctx, roles.List(s.client, roles.ListOpts{Name: name}), roles.ExtractRoles, func() (*roles.Role, error) {
			return roles.Create(ctx, s.client, roles.CreateOpts{Name: name}).Extract()
		})
		if err == nil && assign {
			err = roles.Assign(ctx, s.client, role.ID, place).ExtractErr()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ensurePlace returns the ID of the account's domain, and where it has its roles.
func (s *Session) ensurePlace(ctx context.Context, account Account) (string, roles.AssignOpts, error) {
	if account.Domain != "" {
		domain, err := ensure(ctx, domains.List(s.client, domains.ListOpts{Name: account.Domain}), domains.ExtractDomains, func() (*domains.Domain, error) {
			return domains.Create(ctx, s.client, domains.CreateOpts{Name: account.Domain, Description: marker}).Extract()
		})
		if err != nil {
			return "", roles.AssignOpts{}, err
		}
		return domain.ID, roles.AssignOpts{DomainID: domain.ID}, nil
	}
	listed := projects.List(s.client, projects.ListOpts{Name: account.Project, DomainID: defaultDomain})
	project, err := ensure(ctx, listed, projects.ExtractProjects, func() (*projects.Project, error) {
		return projects.Create(ctx, s.client, projects.CreateOpts{Name: account.Project, DomainID: defaultDomain, Description: marker}).Extract()
	})
	if err != nil {
		return "", roles.AssignOpts{}, err
	}
	return defaultDomain, roles.AssignOpts{ProjectID: project.ID}, nil
}

func (s *Session) ensureUser(ctx context.Context, domain string, account Account) (*users.User, error) {
	// A site's rules for people must not lock a service out.
	exempt := map[users.Option]any{users.IgnoreChangePasswordUponFirstUse: true, users.IgnorePasswordExpiry: true, users.IgnoreLockoutFailureAttempts: true}
	created := false
	user, err := ensure(ctx, users.List(s.client, users.ListOpts{Name: account.Name, DomainID: domain}), users.ExtractUsers, func() (*users.User, error) {
		created = true
		return users.Create(ctx, s.client, users.CreateOpts{
			Name: account.Name, Password: account.Password, DomainID: domain, Description: marker, Options: exempt,
		}).Extract()
	})
	if err != nil || created {
		return user, err
	}
	// Setting a password revokes the user's tokens, so first try whether it differs.
	err = tokens.Create(ctx, newClient(s.Login.URL), &tokens.AuthOptions{UserID: user.ID, Password: account.Password}).Err
	if gophercloud.ResponseCodeIs(err, http.StatusUnauthorized) {
		return users.Update(ctx, s.client, user.ID, users.UpdateOpts{Password: account.Password, Enabled: new(true), Options: exempt}).Extract()
	}
	return user, err
}
