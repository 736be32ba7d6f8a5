package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/kit/internal/served"
)

// optionalInterval is how often the app asks whether the CRD of its optional kind is installed.
const optionalInterval = 5 * time.Second

var errOptionalChanged = errors.New("the optional CRD was installed or removed")

// runWithOptional runs the manager with or without the optional kind. A manager's cache cannot learn of another kind
// that users write, so a new manager takes over whenever the CRD is installed or removed.
func (a App) runWithOptional(ctx context.Context, cluster *rest.Config, options options) error {
	if a.OptionalResource == nil {
		return a.runManager(ctx, cluster, options)
	}

	isInstalled, err := a.optionalCheck(cluster)
	if err != nil {
		return err
	}

	for {
		installed, err := isInstalled(ctx)
		if err != nil {
			return err
		}
		running := a
		if installed {
			running = a.withOptional()
		}

		runCtx, stop := context.WithCancelCause(ctx)
		go stopOnChange(runCtx, isInstalled, installed, stop)
		err = running.runManager(runCtx, cluster, options)
		stop(nil)

		if !errors.Is(context.Cause(runCtx), errOptionalChanged) {
			return err
		}
		log.FromContext(ctx).Info("Starting again", "because", errOptionalChanged.Error())
	}
}

// withOptional returns the app with its optional kind among the required ones.
func (a App) withOptional() App {
	extended := a
	extended.Resources = append(slices.Clone(a.Resources), a.OptionalResource)
	extended.Setup = func(ctx context.Context, mgr manager.Manager) error {
		if err := a.Setup(ctx, mgr); err != nil {
			return err
		}
		return a.OptionalSetup(ctx, mgr)
	}
	return extended
}

func stopOnChange(
	ctx context.Context, isInstalled func(context.Context) (bool, error), was bool, stop context.CancelCauseFunc,
) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(optionalInterval):
		}

		// After an error, the next round asks again.
		installed, err := isInstalled(ctx)
		if err == nil && installed != was {
			stop(errOptionalChanged)
		}
	}
}

// optionalCheck returns a function that reports whether the CRD of the optional kind is installed.
func (a App) optionalCheck(cluster *rest.Config) (func(context.Context) (bool, error), error) {
	scheme, err := a.Scheme()
	if err != nil {
		return nil, err
	}
	kind, err := apiutil.GVKForObject(a.OptionalResource, scheme)
	if err != nil {
		return nil, fmt.Errorf("looking up the optional kind: %w", err)
	}
	api, err := discovery.NewDiscoveryClientForConfig(cluster)
	if err != nil {
		return nil, fmt.Errorf("creating a discovery client: %w", err)
	}
	return func(ctx context.Context) (bool, error) { return served.Kind(ctx, api, kind) }, nil
}
