package app

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/kit/apply"
)

const (
	// leaseRetryPeriod decides how soon a standby takes over, which clients may be waiting for.
	leaseRetryPeriod = time.Second

	// The app tries that often, with that pause, to find its CRD at the start.
	crdAttempts   = 20
	crdRetryDelay = time.Second
)

// runManager sets up the manager and the app's controllers, and runs them until ctx ends.
func (a App) runManager(ctx context.Context, cluster *rest.Config, options options) error {
	settings, err := a.managerOptions(options)
	if err != nil {
		return err
	}
	mgr, err := newManager(ctx, cluster, settings)
	if err != nil {
		return err
	}

	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return fmt.Errorf("adding the liveness check: %w", err)
	}
	if err := mgr.AddReadyzCheck("ping", healthz.Ping); err != nil {
		return fmt.Errorf("adding the readiness check: %w", err)
	}

	if err := a.Setup(ctx, mgr); err != nil {
		return err
	}
	if a.ClusterSetup != nil && options.clusterWide() {
		if err := a.ClusterSetup(ctx, mgr); err != nil {
			return err
		}
	}

	if err := mgr.Start(ctx); err != nil {
		return fmt.Errorf("running: %w", err)
	}
	return nil
}

func (a App) managerOptions(options options) (manager.Options, error) {
	scheme, err := a.Scheme()
	if err != nil {
		return manager.Options{}, err
	}

	recordBuildInfo(a.Name)
	metrics, err := metricsOptions(options)
	if err != nil {
		return manager.Options{}, err
	}

	return manager.Options{
		Scheme:                 scheme,
		Cache:                  a.cacheOptions(options),
		Client:                 client.Options{FieldOwner: apply.Manager},
		Metrics:                metrics,
		HealthProbeBindAddress: options.probeAddress,
		PprofBindAddress:       options.pprofAddress,
		LeaderElection:         options.leaderElect,
		LeaderElectionID:       a.binaryName() + ".flotilla.dev",
		RetryPeriod:            new(leaseRetryPeriod),
		// This is safe because no controller runs on once its manager has ended.
		LeaderElectionReleaseOnCancel: true,
	}, nil
}

// newManager retries while one of the app's kinds is unknown. A chart installs the CRD together with
// the controller, and the API server takes a moment to serve it.
func newManager(ctx context.Context, cluster *rest.Config, settings manager.Options) (manager.Manager, error) {
	for attempt := 1; ; attempt++ {
		mgr, err := manager.New(cluster, settings)
		if ctx.Err() != nil {
			return nil, fmt.Errorf("starting: %w", ctx.Err())
		}
		if err == nil {
			return mgr, nil
		}
		if !meta.IsNoMatchError(err) || attempt == crdAttempts {
			return nil, fmt.Errorf("starting; is the controller's CRD installed? %w", err)
		}
		time.Sleep(crdRetryDelay)
	}
}
