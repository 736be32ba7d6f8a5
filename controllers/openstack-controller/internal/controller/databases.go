package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// schema is one database of a member.
type schema struct {
	service.Database
	account database.Account
	// admin provides the account. It is nil on a server of the predecessor's.
	admin *database.Account
	// resets says that the server is ours, so that a user of that name cannot be another cloud's.
	resets   bool
	contents database.Contents
	// held says that the service had data, which it now looks for in this database.
	held bool
	// guarded is held, unless the user has asked for a restore or a new start.
	guarded bool
	// missing says that it is guarded and that the data is not there.
	missing bool
	// report is that of its last backup, and leftPlain says that this ignored its passphrase.
	report    backup.Report
	leftPlain bool
}

// openDatabases runs the server if one is needed, and sees that each service can log in to its databases.
func (r *run) openDatabases(ctx context.Context) error {
	for _, m := range r.members {
		m.unreachable = r.findAccounts(ctx, m)
		if m.unreachable != nil {
			// They may well be on our server.
			r.keepMariaDB()
		}
	}
	server := sync.OnceValues(func() (database.Account, error) { return r.databaseServer(ctx) })
	for _, m := range r.members {
		for _, d := range m.databases {
			if d.admin != nil && m.unreachable == nil {
				*d.admin, m.unreachable = server()
			}
		}
	}
	r.concurrently(func(m *member) {
		for _, d := range m.databases {
			if m.unreachable == nil {
				m.unreachable = d.open(ctx)
			}
		}
	})
	if err := r.guardDatabases(ctx); err != nil {
		return err
	}
	for _, m := range r.members {
		reached := m.unreachable == nil
		for _, d := range m.databases {
			if reached {
				m.unreachable = cmp.Or(m.unreachable, r.restore(ctx, m, d))
				continue
			}
			// A load that is under way must not be cut short.
			r.SkipPruning(func(child client.Object) bool { return child.GetLabels()[labels.Instance] == d.Name+"-restore" })
		}
	}
	return r.noteTables(ctx)
}

func populated(d *schema) bool { return d.contents.Populated }

// empty is false also for a database that holds a restore, whole or in part.
func (d *schema) empty() bool { return !d.contents.Populated && d.contents.Restore == nil }

// uses reports whether the service's finished configuration leads to d, and not to a database of the user's.
func (m *member) uses(d *schema) bool {
	if d.Section == "" {
		return true
	}
	url := m.ConnectionTo(d.Database, m.Context, m.Written)
	return slices.ContainsFunc(m.databases, func(ours *schema) bool { return ours.account.NamedBy(url) })
}

// findAccounts finds the login for each of a service's databases, and what each should hold.
func (r *run) findAccounts(ctx context.Context, m *member) error {
	for _, d := range m.databases {
		provided, err := r.findAccount(ctx, m, d)
		if err != nil {
			return err
		}
		if !provided {
			d.admin, d.resets = new(database.Account), r.cloud.Spec.Database.External == nil
		}
		m.Context.DatabaseURLs = append(m.Context.DatabaseURLs, d.account.URL())
		m.secrets = append(m.secrets, d.account.URL(), d.account.Password)
	}
	return r.expectData(ctx, m)
}

// findAccount reads or makes Secret <name>-mysql. It reports whether the database is one
// that the predecessor provided.
func (r *run) findAccount(ctx context.Context, m *member, d *schema) (provided bool, err error) {
	name, writer, fresh := d.Name+"-mysql", d.Name+"-mysql-master", build.DatabaseName(r.cloud, d.Database)
	var secret corev1.Secret
	if _, err := r.get(ctx, name, &secret); err != nil {
		return false, err
	}
	if secret.Labels[labels.Controller] != build.Name {
		if provided, err = r.get(ctx, writer, &corev1.Service{}); err != nil {
			return false, err
		}
	}
	// With half of the pair, going on would swap the service's data for an empty database.
	if _, theirs := secret.Data["ROOT_PASSWORD"]; theirs && !provided {
		return false, reconciler.Stall("DatabaseLost", fmt.Sprintf(
			"Secret %s is for Service %s, which is gone; restore it, or remove key ROOT_PASSWORD to use the cloud's own server", name, writer))
	}
	var veto error
	if provided {
		veto = reconciler.Stall("DatabaseLost", fmt.Sprintf(
			"Service %s exists without Secret %s; restore that, or delete the Service to use the cloud's own server", writer, name))
	}

	kept, err := r.once(ctx, m.Secret(name, map[string]string{"USER": fresh, "PASSWORD": keys.Password(), "DATABASE": fresh}), veto)
	if err != nil {
		return false, err
	}
	values, err := valuesOf(kept, "USER", "PASSWORD", "DATABASE")
	if err != nil {
		return false, err
	}
	d.account = database.Account{Address: build.DatabaseAddress(r.cloud), User: values[0], Password: values[1], Database: values[2]}
	if provided {
		d.account.Address = fmt.Sprintf("%s:%d", m.Context.Host(writer), build.MariaDBPort)
	}
	return provided, nil
}

func (d *schema) open(ctx context.Context) (err error) {
	var refused *database.RefusedError
	d.contents, err = d.account.Inspect(ctx)
	if errors.As(err, &refused) && d.admin != nil {
		err = d.provide(ctx)
	}
	switch {
	case errors.As(err, &refused):
		return reconciler.Stall("DatabaseRefused", service.Title(d.Name)+": "+err.Error())
	case err != nil:
		return reconciler.Wait("DatabaseUnreachable", err.Error())
	}
	return nil
}

// provide makes the database and its user, except where the data that it should hold is gone.
// Someone may be about to put that back by other means.
func (d *schema) provide(ctx context.Context) (err error) {
	if d.guarded {
		found, err := d.account.HasTables(ctx, *d.admin)
		if !found {
			return err
		}
	}
	if err := d.account.Provide(ctx, *d.admin, d.resets); err != nil {
		return err
	}
	d.contents, err = d.account.Inspect(ctx)
	if _, refused := errors.AsType[*database.RefusedError](err); refused {
		return fmt.Errorf("%w; put that user's password in Secret %s-mysql, or a USER and DATABASE that nobody else has",
			err, d.Name)
	}
	return err
}
