package cloud

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// ensureCredentials puts the passwords and keys that a service's configuration needs into its Context.
// Those that do not exist are generated and stored first, so nothing ever uses a value that a crash could lose.
func ensureCredentials(ctx context.Context, pass store.Pass, s *plan.Service, ledger *plan.Ledger) error {
	if err := plan.CheckCredentialsAllowed(s); err != nil {
		return err
	}

	if err := ensureAdminPassword(ctx, pass, s); err != nil {
		return err
	}
	if err := ensureClientSecret(ctx, pass, s); err != nil {
		return err
	}
	if err := ensureUserPassword(ctx, pass, s); err != nil {
		return err
	}
	if err := ensureTransportURLs(ctx, pass, s); err != nil {
		return err
	}

	for _, key := range s.Keys {
		if err := ensureKey(ctx, pass, s, key, ledger); err != nil {
			return err
		}
	}
	return nil
}

func ensureAdminPassword(ctx context.Context, pass store.Pass, s *plan.Service) error {
	if s.Identity == nil {
		return nil
	}

	var err error
	ref := s.Cloud().Spec.Admin.PasswordSecretRef
	switch {
	case ref == nil:
		s.Context.AdminPassword, err = ensurePassword(ctx, pass, s, s.Identity.AdminPasswordSecret)
	case string(ref.Name) == s.Context.AdminSecret():
		err = reconciler.Stall(common.ReasonInvalidSpec, fmt.Sprintf(
			"spec.admin.passwordSecretRef: the controller writes Secret %s; give yours another name", ref.Name))
	default:
		s.Context.AdminPassword, err = pass.ReadValue(ctx, ref.Name, cmp.Or(ref.Key, "password"))
	}
	return err
}

func ensureUserPassword(ctx context.Context, pass store.Pass, s *plan.Service) error {
	if !s.Needs.User {
		return nil
	}

	var err error
	s.Context.Password, err = ensurePassword(ctx, pass, s, s.PasswordSecret())
	return err
}

func ensurePassword(ctx context.Context, pass store.Pass, s *plan.Service, secretName string) (string, error) {
	fresh := s.Secret(secretName, map[string]string{"password": keys.Password()})
	values, err := pass.EnsureValues(ctx, fresh, "password")
	return values["password"], err
}

func ensureClientSecret(ctx context.Context, pass store.Pass, s *plan.Service) error {
	wanted := s.ClientSecret
	if wanted == nil {
		return nil
	}

	secret, err := pass.EnsureSecret(ctx, s.Secret(wanted.Name, wanted.Generate(s.Context)))
	if err != nil {
		return err
	}
	if secret.Labels[labels.Controller] != build.Name {
		return reconciler.Stall(common.ReasonNameTaken, wanted.ConflictMessage)
	}
	return nil
}

func ensureTransportURLs(ctx context.Context, pass store.Pass, s *plan.Service) error {
	var err error
	if s.Needs.Broker != "" {
		s.Context.TransportURL, err = ensureTransportURL(ctx, pass, s, s.Needs.Broker)
		if err != nil {
			return err
		}
	}
	if broker := s.NotificationsBroker(&s.Cloud().Spec); broker != "" {
		s.Context.NotificationsURL, err = ensureTransportURL(ctx, pass, s, broker)
	}
	return err
}

// ensureTransportURL returns the URL of the external broker if there is one, and else that of the named one.
func ensureTransportURL(ctx context.Context, pass store.Pass, s *plan.Service, broker string) (string, error) {
	if ref := s.Cloud().Spec.Messaging.URLSecretRef; ref != nil {
		transport, err := pass.ReadValue(ctx, ref.Name, cmp.Or(ref.Key, "url"))
		return strings.TrimSpace(transport), err
	}

	fresh := s.Secret(service.BrokerLoginSecret(broker), map[string]string{
		"username": broker,
		"password": keys.Password(),
	})
	login, err := pass.EnsureValues(ctx, fresh, "username", "password")
	if err != nil {
		return "", err
	}
	s.BrokerPasswords = append(s.BrokerPasswords, login["password"])
	return s.Context.BrokerURL(broker, login["username"], login["password"]), nil
}
