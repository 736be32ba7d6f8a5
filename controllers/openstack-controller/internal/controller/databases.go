package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// openDatabases runs the server if one is needed, and sees that each service can log in to its database.
func (r *run) openDatabases(ctx context.Context) error {
	server := sync.OnceValues(func() (database.Account, error) { return r.databaseServer(ctx) })
	for _, m := range r.members {
		if !m.Needs.Database {
			continue
		}
		provided, err := r.findAccount(ctx, m)
		switch {
		case err != nil:
			m.unreachable = err
			// It may well be on our server.
			r.keepAll(build.MariaDBName)
			continue
		case !provided:
			m.admin = new(database.Account)
			*m.admin, m.unreachable = server()
		}
		m.Context.DatabaseURL = m.account.URL()
		m.secrets = append(m.secrets, m.Context.DatabaseURL, m.account.Password)
	}
	r.concurrently(func(m *member) {
		if m.Needs.Database && m.unreachable == nil {
			m.unreachable = m.openDatabase(ctx)
		}
	})
	return r.noteTables(ctx)
}

// noteTables records which databases have tables, and has the steps run again on one that lost them.
func (r *run) noteTables(ctx context.Context) error {
	var emptied []string
	for _, m := range r.members {
		if !m.Needs.Database || m.unreachable != nil {
			continue
		}
		// Only tables that were seen can be missed: the user's own file may name another database.
		if m.status.Populated && !m.populated {
			m.status.Steps, emptied = nil, append(emptied, m.account.Database)
		}
		m.status.Populated = m.populated
	}
	if len(emptied) == 0 {
		return nil
	}
	// Before a step makes the first table, after which nothing shows that the others are due.
	if err := r.SaveStatus(ctx); err != nil {
		return err
	}
	r.Event(corev1.EventTypeWarning, "DatabaseEmptied", "All tables are gone from "+strings.Join(emptied, ", ")+", and are made anew; to restore a dump, set spec.suspend first")
	return nil
}

// findAccount reads or makes Secret <name>-mysql. It reports whether the database is one
// that the predecessor provided.
func (r *run) findAccount(ctx context.Context, m *member) (provided bool, err error) {
	name, writer := m.Name+"-mysql", m.Name+"-mysql-master"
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

	kept, err := r.once(ctx, m.Secret(name, map[string]string{"USER": m.DatabaseName(), "PASSWORD": keys.Password(), "DATABASE": m.DatabaseName()}), veto)
	if err != nil {
		return false, err
	}
	values, err := valuesOf(kept, "USER", "PASSWORD", "DATABASE")
	if err != nil {
		return false, err
	}
	m.account = database.Account{Address: build.DatabaseAddress(r.cloud), User: values[0], Password: values[1], Database: values[2]}
	if provided {
		m.account.Address = fmt.Sprintf("%s:%d", m.Context.Host(writer), build.MariaDBPort)
	}
	return provided, nil
}

func (m *member) openDatabase(ctx context.Context) (err error) {
	var refused *database.RefusedError
	m.populated, err = m.account.Populated(ctx)
	if errors.As(err, &refused) && m.admin != nil {
		// On an outside server, a user of that name may be another cloud's.
		if err = m.account.Provide(ctx, *m.admin, m.Context.Cloud.Spec.Database.External == nil); err == nil {
			if m.populated, err = m.account.Populated(ctx); errors.As(err, &refused) {
				err = fmt.Errorf("%w; put that user's password in Secret %s-mysql, or a USER and DATABASE that nobody else has", err, m.Name)
			}
		}
	}
	switch {
	case errors.As(err, &refused):
		return reconciler.Stall("DatabaseRefused", m.Title()+": "+err.Error())
	case err != nil:
		return reconciler.Wait("DatabaseUnreachable", err.Error())
	}
	return nil
}

// databaseServer returns the admin's account, and an error unless the server can be tried.
func (r *run) databaseServer(ctx context.Context) (database.Account, error) {
	admin := database.Account{Address: build.DatabaseAddress(r.cloud), User: "root"}
	if external := r.cloud.Spec.Database.External; external != nil {
		values, err := r.values(ctx, external.AdminSecretName, "username", "password")
		if err == nil {
			admin.User, admin.Password = values[0], values[1]
		}
		return admin, err
	}
	server := build.MariaDB{Cloud: r.cloud, Image: r.image(build.MariaDBName, r.cloud.Spec.Database.Image)}
	values, err := r.onceValues(ctx, build.Secret(server.Identity(), build.MariaDBName, map[string]string{"password": keys.Password()}), "password")
	if err == nil {
		server.RootPassword, admin.Password = values[0], values[0]
		err = r.runMariaDB(ctx, server)
	}
	if err != nil {
		r.keepAll(build.MariaDBName)
	}
	return admin, err
}

func (r *run) runMariaDB(ctx context.Context, server build.MariaDB) error {
	refusal, err := r.claim(ctx, server.Claim())
	if err != nil {
		return err
	}
	set := &appsv1.StatefulSet{}
	if err := cmp.Or(r.Find(ctx, server.Identity(), build.MariaDBName, set), r.Apply(ctx, server.Config(), server.Service())); err != nil {
		return err
	}
	// Once the StatefulSet has a new image or options, any eviction brings them into use.
	var untried error
	if set.Name != "" && !server.Tried(set.Spec.Template.Spec) {
		untried = r.runJob(ctx, server.TrialIdentity(), server.Trial(), []string{server.RootPassword})
	}
	if untried == nil {
		set = server.StatefulSet()
		if err := r.Apply(ctx, set); err != nil {
			return err
		}
	}
	pods, err := r.Pods(ctx, server.Identity())
	if err != nil {
		return err
	}
	ready := len(pods) == 1 && workload.PodReady(&pods[0])
	switch {
	case untried != nil:
		refusal = untried
		r.Keep(func(child client.Object) bool {
			return child.GetLabels()[labels.Instance] == server.Identity().Selector[labels.Instance]
		})
	case len(pods) == 1 && (workload.Outdated(set, &pods[0]) || set.Status.ObservedGeneration < set.Generation):
		refusal = cmp.Or(r.restartMariaDB(ctx, set, &pods[0]), refusal)
		r.keepAll(build.MariaDBName)
	}
	// The services go on with the server as it is.
	if refusal != nil {
		r.Contain(refusal)
	}
	if ready {
		return nil
	}
	return podTrouble("DatabaseStarting", cmp.Or(workload.StatefulSetTrouble(set, pods), "MariaDB is starting"), pods)
}

func (r *run) restartMariaDB(ctx context.Context, set *appsv1.StatefulSet, pod *corev1.Pod) error {
	for _, m := range r.members {
		pods, err := r.Pods(ctx, m.SchemaIdentity())
		if err != nil {
			return err
		}
		if workload.PodReady(pod) && slices.ContainsFunc(pods, running) {
			return reconciler.Wait("DatabaseRestarting", "MariaDB restarts once the schema step of "+m.Title()+" has ended")
		}
	}
	if workload.Outdated(set, pod) && pod.DeletionTimestamp == nil {
		if err := r.ReplacePod(ctx, pod); err != nil {
			return err
		}
	}
	return reconciler.Wait("DatabaseRestarting", "MariaDB is restarting with its new settings")
}

// keepAll spares the children of a service or of MariaDB.
func (r *run) keepAll(name string) {
	r.Keep(func(child client.Object) bool { return child.GetLabels()[labels.Name] == name })
}
