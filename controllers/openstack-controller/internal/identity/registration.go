package identity

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/applicationcredentials"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/endpoints"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/services"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
)

// This file keeps what people register through the identity kinds. Each thing is looked up by
// its recorded ID, and else by what makes it unique, so that a lost ID makes no duplicate.

// AmbiguousError says that the catalog does not have exactly one service of a type.
type AmbiguousError struct {
	Type  string
	Count int
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("the catalog has %d services of type %s", e.Count, e.Type)
}

// pick returns the first item that each test in turn accepts.
func pick[T any](items []T, tests ...func(T) bool) (found T, ok bool) {
	for _, test := range tests {
		if at := slices.IndexFunc(items, test); at >= 0 {
			return items[at], true
		}
	}
	return found, false
}

func gone(err error) error {
	if gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
		return nil
	}
	return describe(err)
}

// ServiceEntry is a service that someone registers.
type ServiceEntry struct{ ID, Name, Type, Description string }

func (s *Session) findService(ctx context.Context, want ServiceEntry) (services.Service, bool, error) {
	listed, err := all(ctx, services.List(s.client, nil), services.ExtractServices)
	found, ok := pick(listed,
		// A cloud may have taken the entry over since its ID was recorded.
		func(each services.Service) bool { return each.ID == want.ID && each.Description != marker },
		func(each services.Service) bool { return each.Name == want.Name && each.Type == want.Type })
	return found, ok, describe(err)
}

// EnsureService returns the ID of an entry that is as wanted.
func (s *Session) EnsureService(ctx context.Context, want ServiceEntry) (string, error) {
	found, ok, err := s.findService(ctx, want)
	switch {
	case err != nil:
		return "", err
	case !ok:
		created, err := services.Create(ctx, s.client, services.CreateOpts{Name: want.Name, Type: want.Type, Description: want.Description}).Extract()
		if err != nil {
			return "", describe(err)
		}
		return created.ID, nil
	case found.Name != want.Name || found.Type != want.Type || found.Description != want.Description:
		err = services.Update(ctx, s.client, found.ID, services.UpdateOpts{Name: &want.Name, Type: want.Type, Description: &want.Description}).Err
	}
	return found.ID, describe(err)
}

// RemoveService deletes the entry with its endpoints, if there is one.
func (s *Session) RemoveService(ctx context.Context, want ServiceEntry) error {
	found, ok, err := s.findService(ctx, want)
	if !ok {
		return err
	}
	return gone(services.Delete(ctx, s.client, found.ID).ExtractErr())
}

// EndpointEntry is an endpoint that someone registers, for the one service of Type.
type EndpointEntry struct{ ID, Type, Region, Interface, URL string }

func (s *Session) findEndpoint(ctx context.Context, want EndpointEntry) (parents []services.Service, found endpoints.Endpoint, ok bool, err error) {
	parents, err = all(ctx, services.List(s.client, services.ListOpts{ServiceType: want.Type}), services.ExtractServices)
	if err != nil {
		return nil, found, false, describe(err)
	}
	listed, err := all(ctx, endpoints.List(s.client, nil), endpoints.ExtractEndpoints)
	found, ok = pick(listed,
		func(each endpoints.Endpoint) bool { return each.ID == want.ID },
		func(each endpoints.Endpoint) bool {
			return len(parents) == 1 && each.ServiceID == parents[0].ID && each.Region == want.Region && string(each.Availability) == want.Interface
		})
	return parents, found, ok, describe(err)
}

// EnsureEndpoint returns the ID of an endpoint that is as wanted.
func (s *Session) EnsureEndpoint(ctx context.Context, want EndpointEntry) (string, error) {
	parents, found, ok, err := s.findEndpoint(ctx, want)
	switch availability := gophercloud.Availability(want.Interface); {
	case err != nil:
		return "", err
	case len(parents) != 1:
		return "", &AmbiguousError{want.Type, len(parents)}
	case !ok:
		created, err := endpoints.Create(ctx, s.client, endpoints.CreateOpts{
			Name: want.Type, ServiceID: parents[0].ID, Region: want.Region, Availability: availability, URL: want.URL,
		}).Extract()
		if err != nil {
			return "", describe(err)
		}
		return created.ID, nil
	case found.ServiceID != parents[0].ID || found.Availability != availability || found.URL != want.URL:
		return found.ID, describe(endpoints.Update(ctx, s.client, found.ID, endpoints.UpdateOpts{ServiceID: parents[0].ID, Availability: availability, URL: want.URL}).Err)
	}
	return found.ID, nil
}

// RemoveEndpoint deletes the endpoint, if there is one.
func (s *Session) RemoveEndpoint(ctx context.Context, want EndpointEntry) error {
	_, found, ok, err := s.findEndpoint(ctx, want)
	if !ok {
		return err
	}
	return gone(endpoints.Delete(ctx, s.client, found.ID).ExtractErr())
}

// Credential is an application credential of the session's user.
type Credential struct{ ID, Secret string }

// Works reports whether Keystone takes credential. Its error is for any other answer than yes or no.
func (s *Session) Works(ctx context.Context, credential Credential) (bool, error) {
	if credential.ID == "" || credential.Secret == "" {
		return false, nil
	}
	err := tokens.Create(ctx, newClient(s.Login.URL), &tokens.AuthOptions{ApplicationCredentialID: credential.ID, ApplicationCredentialSecret: credential.Secret}).Err
	if gophercloud.ResponseCodeIs(err, http.StatusUnauthorized) {
		return false, nil
	}
	return err == nil, gone(err)
}

// ErrCredentialTaken says that the user has a credential of that name which is not ours.
var ErrCredentialTaken = errors.New("the name is taken")

// ReplaceCredential makes the named credential anew. Keystone tells its secret only now.
func (s *Session) ReplaceCredential(ctx context.Context, name string, knownIDs ...string) (Credential, error) {
	if err := s.RemoveCredential(ctx, name, knownIDs...); err != nil {
		return Credential{}, err
	}
	created, err := applicationcredentials.Create(ctx, s.client, s.userID, applicationcredentials.CreateOpts{Name: name, Description: marker}).Extract()
	if gophercloud.ResponseCodeIs(err, http.StatusConflict) {
		return Credential{}, ErrCredentialTaken
	} else if err != nil {
		return Credential{}, describe(err)
	}
	return Credential{created.ID, created.Secret}, nil
}

// RemoveCredential deletes the named credential, if it was made here or has one of knownIDs.
func (s *Session) RemoveCredential(ctx context.Context, name string, knownIDs ...string) error {
	pager := applicationcredentials.List(s.client, s.userID, applicationcredentials.ListOpts{Name: name})
	listed, err := all(ctx, pager, applicationcredentials.ExtractApplicationCredentials)
	found, ok := pick(listed, func(each applicationcredentials.ApplicationCredential) bool {
		return each.Name == name && (each.Description == marker || slices.Contains(knownIDs, each.ID))
	})
	if !ok {
		return describe(err)
	}
	return gone(applicationcredentials.Delete(ctx, s.client, s.userID, found.ID).ExtractErr())
}
