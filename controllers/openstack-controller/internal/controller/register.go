package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const (
	// registerTimeout leaves a pass the time to report on a slow Keystone.
	registerTimeout = time.Minute
	// Checking a password costs Keystone a good part of a second, and wrong ones can lock a user out.
	accountRecheck = 5 * time.Minute
	loginRetry     = 30 * time.Second
	catalogRecheck = time.Minute
	proofRecheck   = recheck - time.Second
	failureRetry   = 2 * time.Second
)

// registerAndProve gives each service its users and catalog entries, and asks its real API whether it works.
func (r *run) registerAndProve(ctx context.Context) {
	if r.cloud.Spec.Keystone == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, registerTimeout)
	defer cancel()
	keystone := r.members[0]
	err := r.logIn(ctx, keystone)
	if err == nil {
		err = r.syncCatalog(ctx, keystone.Context.Region())
	}
	if err != nil {
		keystone.note(err)
		for _, m := range r.members[1:] {
			if m.HasAPI() {
				m.note(reconciler.Wait("WaitingForKeystone", m.Title()+" needs Keystone; see condition KeystoneReady"))
			}
		}
		return
	}
	// In turn, since they would race to create the same project.
	for _, m := range r.members {
		m.note(r.ensureAccounts(ctx, m))
	}
	r.concurrently(func(m *member) {
		if m.trouble == nil && m.HasAPI() {
			m.note(r.prove(ctx, m))
		}
	})
}

func unless(err error, good time.Duration) (time.Duration, error) {
	if err != nil {
		return failureRetry, err
	}
	return good, nil
}

func failing(m *member, err error) error {
	if err == nil {
		return nil
	}
	return reconciler.Wait("APIFailing", fmt.Sprintf("%s %s; see the logs of its pods, and check that no NetworkPolicy blocks the controller", m.Title(), err))
}

// logIn leaves a session in memory that Keystone has lately accepted.
func (r *run) logIn(ctx context.Context, keystone *member) error {
	c := keystone.Context
	if !keystone.serving || c.AdminPassword == "" {
		return reconciler.Wait("RollingOut", "Keystone has no pod that is ready")
	}
	login := identity.Login{URL: c.AuthURL(), Password: c.AdminPassword}
	login.User, login.Project = c.Admin()

	err := r.memory.recall("login", build.Digest(login, keystone.status.Steps), func() (time.Duration, error) {
		if session := r.memory.session; session != nil && session.Login == login && time.Now().Before(session.Renew) {
			if err := session.Prove(ctx, login.URL+"/auth/projects"); !errors.Is(err, identity.ErrRefused) {
				return unless(err, proofRecheck)
			}
		}
		var err error
		if r.memory.session, err = identity.Open(ctx, login); errors.Is(err, identity.ErrRefused) {
			return loginRetry, err
		}
		return unless(err, proofRecheck)
	})
	if errors.Is(err, identity.ErrRefused) {
		return reconciler.Stall("AdminRefused", fmt.Sprintf(
			"Keystone refuses the password of %s; put the right one, or a new one, in Secret keystone-init or that of spec.admin.passwordSecretRef", login.User))
	}
	return failing(keystone, err)
}

func (r *run) syncCatalog(ctx context.Context, region string) error {
	var wanted []identity.Listing
	for _, m := range r.members {
		// Clients, and Horizon's pages, fail on a listed service that is not there yet. And
		// Keystone's bootstrap writes its entry too, and has to make a new region first.
		hold := !m.serving || r.members[0].status.Steps[service.Bootstrap] == ""
		for _, listing := range m.Listings(r.cloud) {
			wanted = append(wanted, identity.Listing{Name: listing.Name, Type: listing.Type, URLs: listing.URLs, Hold: hold})
		}
	}
	return failing(r.members[0], r.memory.recall("catalog", build.Digest(region, wanted, r.members[0].status.Steps), func() (time.Duration, error) {
		return unless(r.memory.session.SyncCatalog(ctx, region, wanted), catalogRecheck)
	}))
}

func (r *run) ensureAccounts(ctx context.Context, m *member) error {
	password := m.Context.Password
	// Otherwise a user of that name has a password that is not ours to set.
	if !m.UsesAccount(m.Context, m.Written) {
		return nil
	}
	accounts := []identity.Account{{Name: m.Name, Password: password, Project: service.Project, Roles: []string{"admin", "service"}}}
	if domain := m.Domain; domain != nil {
		accounts = append(accounts, identity.Account{Name: domain.Admin, Password: password, Domain: domain.Name, Roles: []string{"admin"}, OtherRoles: domain.Roles})
	}
	// A service that keeps failing may have lost its user, so then look more often.
	var round int64
	if stored, _ := r.memory.answers.Load("proof " + m.Name); stored != nil {
		if last, _ := stored.(answer); last.err != nil {
			round = time.Now().Truncate(loginRetry).Unix()
		}
	}
	return failing(r.members[0], r.memory.recall("accounts "+m.Name, build.Digest(accounts, round), func() (time.Duration, error) {
		for _, account := range accounts {
			if err := r.memory.session.EnsureAccount(ctx, account); err != nil {
				return failureRetry, err
			}
		}
		return accountRecheck, nil
	}))
}

func (r *run) prove(ctx context.Context, m *member) error {
	base := m.Context.InternalURL(m.Processes[0].Address())
	// A proof from before a change says nothing about the pods that it brought.
	digest := build.Digest(base, r.cloud.Generation, m.Config(service.Process{}).Name, m.nodes)
	return r.memory.recall("proof "+m.Name, digest, func() (time.Duration, error) {
		err := failing(m, r.memory.session.Prove(ctx, base+m.Proof))
		if err == nil && m.Roll != nil {
			err = r.callRoll(ctx, m, base)
		}
		return unless(err, proofRecheck)
	})
}

// callRoll checks that the API hears from each daemon, and from each agent on each of its nodes.
func (r *run) callRoll(ctx context.Context, m *member, base string) error {
	up, err := r.memory.session.Roll(ctx, base, m.Roll)
	if err != nil {
		return failing(m, err)
	}
	for _, process := range m.Processes {
		for _, node := range m.nodes[process.Name] {
			heard := func(report identity.Report) bool {
				return report.Binary == process.Name && (process.Node == nil || report.Host == node)
			}
			if process.Reports && !slices.ContainsFunc(up, heard) {
				return reconciler.Wait("ProcessSilent", fmt.Sprintf("%s does not hear from %s on node %s; if that lasts, see the log of its pod", m.Title(), process.Name, node))
			}
		}
	}
	return nil
}
