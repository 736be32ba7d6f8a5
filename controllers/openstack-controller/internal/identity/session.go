// Package identity keeps the services' users and catalog entries in Keystone.
package identity

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"github.com/gophercloud/gophercloud/v2/pagination"
)

const (
	requestTimeout = 15 * time.Second
	defaultDomain  = "default"
)

// Error completes a sentence about a server.
type Error string

func (e Error) Error() string { return string(e) }

// ErrRefused says that Keystone does not accept a password or token.
const ErrRefused = Error("refuses the login")

// Internal endpoints are never behind a proxy, which the controller may have for Sentry.
var transport = &http.Transport{DisableKeepAlives: true}

// Login is what opens a session. Its user and project are in the default domain.
type Login struct {
	// URL ends in /v3.
	URL                     string
	User, Password, Project string
}

// Session holds a token. It goes to the URL that it logged in at, whatever the catalog says.
type Session struct {
	Login Login
	// Renew is when half of the token's life is over.
	Renew time.Time

	client            *gophercloud.ServiceClient
	projectID, userID string
}

func newClient(url string) *gophercloud.ServiceClient {
	provider := &gophercloud.ProviderClient{HTTPClient: http.Client{
		Timeout: requestTimeout, Transport: transport,
		// A redirect would take the admin's token along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	return &gophercloud.ServiceClient{ProviderClient: provider, Endpoint: url + "/"}
}

// Open logs in.
func Open(ctx context.Context, login Login) (*Session, error) {
	client := newClient(login.URL)
	result := tokens.Create(ctx, client, &tokens.AuthOptions{
		Username: login.User, Password: login.Password, DomainID: defaultDomain,
		Scope: tokens.Scope{ProjectName: login.Project, DomainID: defaultDomain},
	})
	token, err := result.ExtractToken()
	if err != nil {
		return nil, describe(err)
	}
	project, err := result.ExtractProject()
	user, userErr := result.ExtractUser()
	if err != nil || userErr != nil || project == nil || user == nil {
		return nil, Error("issues a token without a user and project")
	}
	client.SetToken(token.ID)
	return &Session{Login: login, Renew: time.Now().Add(time.Until(token.ExpiresAt) / 2), client: client, projectID: project.ID, userID: user.ID}, nil
}

// Prove asks for url with the session's token, and returns an error unless the answer is 200.
func (s *Session) Prove(ctx context.Context, url string) error {
	return s.fetch(ctx, url, func(body io.Reader) error {
		_, err := io.Copy(io.Discard, io.LimitReader(body, 1<<20))
		return describe(err)
	})
}

func (s *Session) fetch(ctx context.Context, url string, read func(io.Reader) error) error {
	response, err := s.client.ProviderClient.Request(ctx, http.MethodGet, strings.ReplaceAll(url, "$(project_id)s", s.projectID),
		&gophercloud.RequestOpts{OkCodes: []int{http.StatusOK}, KeepResponseBody: true})
	if err != nil {
		return describe(err)
	}
	defer response.Body.Close()
	return read(response.Body)
}

// describe returns an Error. It leaves out bodies and port
// numbers, which would rewrite status at every try.
func describe(err error) error {
	var answer gophercloud.ErrUnexpectedResponseCode
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case !errors.As(err, &answer):
		return Error("does not answer")
	case answer.Actual == http.StatusUnauthorized:
		return ErrRefused
	}
	return Error(fmt.Sprintf("answers %s %s with status %d", answer.Method, answer.URL, answer.Actual))
}

func all[T any](ctx context.Context, pager pagination.Pager, extract func(pagination.Page) ([]T, error)) ([]T, error) {
	page, err := pager.AllPages(ctx)
	if err != nil {
		return nil, err
	}
	return extract(page)
}

// ensure returns the first item that pager lists, or else what create makes.
func ensure[T any](ctx context.Context, pager pagination.Pager, extract func(pagination.Page) ([]T, error), create func() (*T, error)) (*T, error) {
	found, err := all(ctx, pager, extract)
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0:
		return &found[0], nil
	}
	return create()
}
