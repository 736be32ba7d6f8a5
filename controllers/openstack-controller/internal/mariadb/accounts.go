package mariadb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/rotation"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// Address returns the host and port of the cloud's database server, built-in or external.
func Address(cloud *v1alpha1.OpenStack) string {
	external := cloud.Spec.Database.External
	if external == nil {
		return service.Context{Cloud: cloud}.Address(Name, port)
	}
	return net.JoinHostPort(external.Host, strconv.Itoa(int(cmp.Or(external.Port, port))))
}

// NewAccount returns the account that a database gets if it has none yet.
func NewAccount(c service.Context, db service.Database, password string) database.Account {
	name := accountName(c.Cloud, db)
	return onServer(c, database.Account{User: name, Password: password, Database: name})
}

// onServer adds to an account where the cloud's server is, and how to verify it.
func onServer(c service.Context, account database.Account) database.Account {
	account.Address = Address(c.Cloud)
	if c.UsesTLS() && c.Cloud.Spec.Database.External == nil {
		account.Authority = c.Authority
		account.AuthorityFile = service.AuthorityFile
	}
	return account
}

// accountName includes the namespace on an external server, which other clouds may use too.
func accountName(cloud *v1alpha1.OpenStack, db service.Database) string {
	name := strings.ReplaceAll(db.Name, "-", "_")
	if cloud.Spec.Database.External == nil {
		return name
	}

	// MySQL allows 32 characters in a user's name.
	const maxPrefix = 20
	prefix := cloud.Namespace
	if len(prefix) > maxPrefix {
		digest := build.Digest(prefix)
		prefix = prefix[:maxPrefix-len(digest)] + digest
	}
	return prefix + "_" + name
}

// Login is how a service reaches one of its databases.
type Login struct {
	Account database.Account
	// Managed says that the database is on the cloud's server, where the controller creates it. The
	// other case is a server that openstack-operator created for this database alone.
	Managed bool
	// Revoking says that the server may still accept a password that has been replaced.
	Revoking bool
}

// EnsureLogin reads the Secret with a database's login, and creates it for a new database.
func EnsureLogin(ctx context.Context, pass store.Pass, owner build.Service, db service.Database) (Login, error) {
	name := db.LoginSecret()
	legacyService := LegacyService(db)
	onLegacyServer, err := hasLegacyServer(ctx, pass, name, legacyService)
	if err != nil {
		return Login{}, err
	}

	secret, err := pass.GetOrCreate(ctx, name, func() (*corev1.Secret, error) {
		if onLegacyServer {
			return nil, reconciler.Stall(v1alpha1.ReasonDatabaseLost, fmt.Sprintf(
				"Service %s exists without Secret %s; restore that, or delete the Service to use the cloud's own server",
				legacyService, name))
		}
		fresh := NewAccount(owner.Context, db, keys.Password())
		entries := map[string]string{"USER": fresh.User, "PASSWORD": fresh.Password, "DATABASE": fresh.Database}
		return owner.Secret(name, entries), nil
	})
	if err != nil {
		return Login{}, err
	}
	values, err := store.Values(secret, "USER", "PASSWORD", "DATABASE")
	if err != nil {
		return Login{}, err
	}

	account := database.Account{User: values["USER"], Password: values["PASSWORD"], Database: values["DATABASE"]}
	if onLegacyServer {
		account.Address = owner.Context.Address(legacyService, port)
		return Login{Account: account}, nil
	}

	previous := rotation.Previous(owner.Cloud(), secret)
	if previous.Overlaps {
		account.PreviousPassword = previous.Password
	}
	return Login{Account: onServer(owner.Context, account), Managed: true, Revoking: previous.Revoking}, nil
}

// LegacyService names the Service of the server that openstack-operator created for one database.
func LegacyService(db service.Database) string { return db.Name + "-mysql-master" }

// hasLegacyServer looks for a server from openstack-operator, which has a Secret and a Service. It
// stalls if only the Secret is left: going on would swap the service's data for an empty database.
func hasLegacyServer(ctx context.Context, pass store.Pass, secretName, serviceName string) (bool, error) {
	var secret corev1.Secret
	if _, err := pass.Lookup(ctx, secretName, &secret); err != nil {
		return false, err
	}

	hasService := false
	if secret.Labels[labels.Controller] != build.Name {
		var err error
		hasService, err = pass.Lookup(ctx, serviceName, &corev1.Service{})
		if err != nil {
			return false, err
		}
	}

	_, isLegacySecret := secret.Data["ROOT_PASSWORD"]
	if isLegacySecret && !hasService {
		return false, reconciler.Stall(v1alpha1.ReasonDatabaseLost, fmt.Sprintf(
			"Secret %s is for Service %s, which is gone; restore it, or remove key ROOT_PASSWORD to use the cloud's own server",
			secretName, serviceName))
	}
	return hasService, nil
}

// Admin is the account that creates databases and users on the cloud's server.
type Admin struct {
	Account database.Account
	// BuiltIn says that the server is the cloud's alone. A user that exists there cannot be another
	// cloud's, so its password may be reset.
	BuiltIn bool
}

// EnsureAdmin reads the admin's login for an external server. For the built-in one, it creates the
// Secret with root's password if there is none.
func EnsureAdmin(ctx context.Context, pass store.Pass, c service.Context) (Admin, error) {
	cloud := c.Cloud
	if external := cloud.Spec.Database.External; external != nil {
		login, err := pass.ReadValues(ctx, external.AdminSecretName, "username", "password")
		if err != nil {
			return Admin{}, err
		}
		account := database.Account{Address: Address(cloud), User: login["username"], Password: login["password"]}
		return Admin{Account: account}, nil
	}

	fresh := build.Secret(Server{Cloud: cloud}.Identity(), Name, map[string]string{"password": keys.Password()})
	login, err := pass.EnsureValues(ctx, fresh, "password")
	if err != nil {
		return Admin{}, err
	}
	account := onServer(c, database.Account{User: "root", Password: login["password"]})
	return Admin{Account: account, BuiltIn: true}, nil
}

// Open logs in to a database, and returns what it holds. If the server refuses the login of a managed
// database, admin creates the database and its user.
//
// With mustHaveData, nothing is created unless the tables are still there. Someone may be about to
// bring them back by other means. The database is then reported as empty.
func (l Login) Open(
	ctx context.Context, db service.Database, admin Admin, mustHaveData bool,
) (database.Contents, error) {
	contents, err := l.Account.Inspect(ctx)
	if isRefusal(err) && l.Managed {
		contents, err = l.create(ctx, db, admin, mustHaveData)
	} else if err == nil && l.Revoking && admin.BuiltIn {
		err = l.Account.SetPassword(ctx, admin.Account)
	}

	switch {
	case isRefusal(err):
		return contents, reconciler.Stall(v1alpha1.ReasonDatabaseRefused, service.Title(db.Name)+": "+err.Error())
	case err != nil:
		return contents, reconciler.Wait(v1alpha1.ReasonDatabaseUnreachable, err.Error())
	default:
		return contents, nil
	}
}

func (l Login) create(
	ctx context.Context, db service.Database, admin Admin, mustHaveData bool,
) (database.Contents, error) {
	if mustHaveData {
		hasTables, err := l.Account.HasTables(ctx, admin.Account)
		if err != nil || !hasTables {
			return database.Contents{}, err
		}
	}
	if err := l.Account.Ensure(ctx, admin.Account, admin.BuiltIn); err != nil {
		return database.Contents{}, err
	}

	contents, err := l.Account.Inspect(ctx)
	if isRefusal(err) {
		return contents, fmt.Errorf("%w; put that user's password in Secret %s, or a USER and DATABASE that nobody else has",
			err, db.LoginSecret())
	}
	return contents, err
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*database.RefusedError](err)
	return refused
}
