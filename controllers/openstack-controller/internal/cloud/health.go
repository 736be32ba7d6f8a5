package cloud

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const (
	// healthTimeout leaves a pass enough time to report a Keystone that hangs.
	healthTimeout = time.Minute

	// healthRecheck is just short of recheckInterval, so that each periodic pass checks again.
	healthRecheck  = recheckInterval - time.Second
	catalogRecheck = time.Minute
	// accountRecheck is long because checking a password takes Keystone a good part of a second.
	accountRecheck = 5 * time.Minute
	// loginRetry is long because wrong passwords can lock a user out.
	loginRetry   = 30 * time.Second
	failureRetry = 2 * time.Second
)

// checkHealth registers each service in Keystone, and asks its API whether it works. It adds what fails
// to the outcomes.
func checkHealth(ctx context.Context, pass store.Pass, outcomes []*plan.Outcome) {
	at := slices.IndexFunc(outcomes, func(outcome *plan.Outcome) bool { return outcome.Service.Identity != nil })
	if at < 0 {
		return
	}
	keystone := outcomes[at]
	checker := healthChecker{state: stateOf(pass), keystone: keystone.Service}

	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()

	if err := checker.connect(ctx, outcomes); err != nil {
		keystone.AddProblem(err)
		for _, outcome := range outcomes {
			if outcome != keystone && outcome.Service.HasAPI() {
				outcome.AddProblem(plan.WaitFor(outcome.Service, keystone.Service.Description()))
			}
		}
		return
	}

	// These run one after the other, or they would race to create the same project.
	for _, outcome := range outcomes {
		outcome.AddProblem(checker.ensureAccounts(ctx, outcome.Service))
	}
	concurrently(outcomes, func(outcome *plan.Outcome) {
		if outcome.Problem == nil && outcome.Service.HasAPI() {
			outcome.AddProblem(checker.checkAPI(ctx, outcome))
		}
	})
}

// healthChecker talks to a cloud's APIs as its admin.
type healthChecker struct {
	*state
	keystone *plan.Service
}

// connect logs in, and brings the catalog up to date.
func (h healthChecker) connect(ctx context.Context, outcomes []*plan.Outcome) error {
	if err := h.logIn(ctx); err != nil {
		return err
	}

	var services []*plan.Service
	for _, outcome := range outcomes {
		services = append(services, outcome.Service)
	}
	wanted := plan.Catalog(h.keystone, services)
	region := h.keystone.Context.Region()

	// Keystone's steps are part of the input because they can change the catalog.
	err := h.results.get("catalog", build.Digest(region, wanted, h.keystone.Status.Steps), func() (time.Duration, error) {
		return validFor(catalogRecheck, h.session.SyncCatalog(ctx, region, wanted))
	})
	return apiFailing(h.keystone, err)
}

// logIn leaves a session in the state that Keystone has recently accepted.
func (h healthChecker) logIn(ctx context.Context) error {
	c := h.keystone.Context
	if !h.keystone.Serving || c.AdminPassword == "" {
		return reconciler.Wait(v1alpha1.ReasonRollingOut, h.keystone.Title()+" has no pod that is ready")
	}

	login := identity.Login{URL: c.AuthURL(), User: c.AdminUser(), Project: c.AdminProject(), Password: c.AdminPassword}
	login.Authority = c.Authority
	err := h.results.get("login", build.Digest(login, h.keystone.Status.Steps), func() (time.Duration, error) {
		err := h.refreshSession(ctx, login)
		if errors.Is(err, identity.ErrRefused) {
			return loginRetry, err
		}
		return validFor(healthRecheck, err)
	})

	if errors.Is(err, identity.ErrRefused) {
		return reconciler.Stall(v1alpha1.ReasonAdminRefused, fmt.Sprintf(
			"%s refuses the password of %s; put the right one, or a new one, in Secret %s "+
				"or that of spec.admin.passwordSecretRef",
			h.keystone.Title(), login.User, h.keystone.Identity.AdminPasswordSecret))
	}
	return apiFailing(h.keystone, err)
}

// refreshSession checks the session's token, and only uses the password if that no longer works.
func (h healthChecker) refreshSession(ctx context.Context, login identity.Login) error {
	if h.session != nil && h.session.Login == login && time.Now().Before(h.session.RenewAt) {
		err := h.session.CheckAPI(ctx, login.URL+"/auth/projects")
		if !errors.Is(err, identity.ErrRefused) {
			return err
		}
	}

	session, err := identity.Open(ctx, login)
	h.session = session
	return err
}

func (h healthChecker) ensureAccounts(ctx context.Context, s *plan.Service) error {
	accounts := plan.Accounts(s)
	if len(accounts) == 0 {
		return nil
	}

	// A service that keeps failing may have lost its Keystone user. While it fails, period changes every
	// loginRetry, which makes the cached result out of date and so checks the user more often.
	var period int64
	if h.results.lastFailed(healthResult(s)) {
		period = time.Now().Truncate(loginRetry).Unix()
	}

	err := h.results.get("accounts "+s.Name, build.Digest(accounts, period), func() (time.Duration, error) {
		for _, account := range accounts {
			if err := h.session.EnsureAccount(ctx, account); err != nil {
				return failureRetry, err
			}
		}
		return accountRecheck, nil
	})
	return apiFailing(h.keystone, err)
}

func (h healthChecker) checkAPI(ctx context.Context, outcome *plan.Outcome) error {
	s := outcome.Service
	baseURL := s.Context.InternalURL(s.MainProcess().ServiceName())

	// A result from before a change says nothing about the pods that the change brought.
	input := build.Digest(baseURL, s.Cloud().Generation, s.Config(service.Process{}).Name, outcome.Nodes)
	return h.results.get(healthResult(s), input, func() (time.Duration, error) {
		return validFor(healthRecheck, h.queryAPI(ctx, outcome, baseURL))
	})
}

func (h healthChecker) queryAPI(ctx context.Context, outcome *plan.Outcome, baseURL string) error {
	s := outcome.Service
	if err := h.session.CheckAPI(ctx, baseURL+s.HealthCheckPath); err != nil {
		return apiFailing(s, err)
	}
	if len(s.HeartbeatPaths) == 0 {
		return nil
	}

	up, err := h.session.LiveProcesses(ctx, baseURL, s.HeartbeatPaths)
	if err != nil {
		return apiFailing(s, err)
	}
	return outcome.CheckHeartbeats(up)
}

// healthResult names the result of a service's health check in the resultCache.
func healthResult(s *plan.Service) string { return "health " + s.Name }

// validFor lets a success be cached for some time, and a failure only briefly.
func validFor(success time.Duration, err error) (time.Duration, error) {
	if err != nil {
		return failureRetry, err
	}
	return success, nil
}

// apiFailing turns an error from a service's API into a Wait error. It returns nil for nil.
func apiFailing(s *plan.Service, err error) error {
	if err == nil {
		return nil
	}
	return reconciler.Wait(v1alpha1.ReasonAPIFailing, fmt.Sprintf(
		"%s %s; see the logs of its pods, and check that no NetworkPolicy blocks the controller", s.Title(), err))
}
