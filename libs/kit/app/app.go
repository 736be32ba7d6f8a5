// Package app is a controller's main function: flags, logging, filtered caches,
// probes, metrics, leader election and shutdown.
package app

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/go-logr/zapr"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/release"
)

// App is one controller binary.
type App struct {
	// Name is the short name, such as "memcached".
	Name string
	// AddToScheme registers its custom kinds.
	AddToScheme func(*runtime.Scheme) error
	// Resources are the kinds that users write, of which every object is cached.
	// Of other kinds, only objects with this controller's label are.
	Resources []client.Object
	// Referenced are kinds that resources point at, such as Secrets. Of every object,
	// the name and version are cached, to be read as a PartialObjectMetadata.
	Referenced []schema.GroupVersionKind
	// Usage, if set, is printed by --help before the flags.
	Usage string
	// Command, if set, runs in place of the controller when the first argument is no flag,
	// and returns the exit status.
	Command func(args []string, stdin io.Reader, stdout, stderr io.Writer) int
	// Flags, if set, declares its own flags.
	Flags func(*flag.FlagSet)
	// Setup registers its controllers, after the flags are parsed.
	Setup func(context.Context, manager.Manager) error
	// ClusterResources and ClusterSetup are Resources and Setup for cluster-scoped kinds.
	// An install that is confined to namespaces leaves them out.
	ClusterResources []client.Object
	ClusterSetup     func(context.Context, manager.Manager) error
}

// Main runs the app until it is told to stop, and exits non-zero if it fails.
func (a App) Main() {
	if a.Command != nil && len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(a.Command(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	options, err := a.parse(os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err == nil {
		err = a.main(options)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s-controller: %v\n", a.Name, err)
		os.Exit(1)
	}
}

func (a App) main(options options) error {
	if options.version {
		fmt.Printf("%s-controller %s\n", a.Name, release.Version)
		return nil
	}

	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	core := zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(os.Stderr), options.logLevel)
	logger := zapr.NewLogger(zap.New(core))
	log.SetLogger(logger)
	klog.SetLogger(logger)

	cluster, err := config.GetConfig()
	if err != nil {
		return fmt.Errorf("finding the cluster; run in a pod, or set KUBECONFIG: %w", err)
	}
	ctx := signals.SetupSignalHandler()
	go limitMemory(ctx)
	return a.run(ctx, cluster, options)
}

// Run runs the app against cluster until ctx ends. args are its command line.
func (a App) Run(ctx context.Context, cluster *rest.Config, args ...string) error {
	options, err := a.parse(args)
	if err != nil {
		return err
	}
	return a.run(ctx, cluster, options)
}

// Scheme returns the built-in kinds, the monitoring kinds and the app's own.
func (a App) Scheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(clientscheme.AddToScheme(scheme), monitoringv1.AddToScheme(scheme), a.AddToScheme(scheme))
}

func (a App) run(ctx context.Context, cluster *rest.Config, options options) error {
	scheme, err := a.Scheme()
	if err != nil {
		return err
	}
	metrics, err := a.metricsOptions(options)
	if err != nil {
		return err
	}
	settings := manager.Options{
		Scheme:                 scheme,
		Cache:                  a.cacheOptions(options.namespaces),
		Client:                 client.Options{FieldOwner: apply.Manager},
		Metrics:                metrics,
		HealthProbeBindAddress: options.probeAddress,
		PprofBindAddress:       options.pprofAddress,
		LeaderElection:         options.leaderElect,
		LeaderElectionID:       a.Name + "-controller.flotilla.dev",
		// How soon a standby takes over, which clients may be waiting for.
		RetryPeriod: new(time.Second),
		// Safe, because the process ends with the manager.
		LeaderElectionReleaseOnCancel: true,
	}
	var mgr manager.Manager
	// A chart installs the CRD together with the controller, and it takes a moment to be served.
	err = retry.OnError(wait.Backoff{Steps: 20, Duration: time.Second}, meta.IsNoMatchError, func() error {
		var err error
		mgr, err = manager.New(cluster, settings)
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return err //nolint:wrapcheck // It is wrapped after the last retry.
	})
	if err != nil {
		return fmt.Errorf("starting; is the controller's CRD installed? %w", err)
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
	if a.ClusterSetup != nil && len(options.namespaces) == 0 {
		if err := a.ClusterSetup(ctx, mgr); err != nil {
			return err
		}
	}

	if err := mgr.Start(ctx); err != nil {
		return fmt.Errorf("running: %w", err)
	}
	return nil
}
