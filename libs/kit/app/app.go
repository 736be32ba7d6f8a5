// Package app is the main function of every Flotilla controller. It provides flags, logging, filtered
// caches, probes, metrics, leader election and shutdown.
//
// A controller fills in an [App] and calls its Main method. Start reading at app.go, and then at
// manager.go, which sets up the controller-runtime manager.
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
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/flotilla/flotilla/libs/kit/release"
)

// App describes one controller binary.
type App struct {
	// Name is the controller's short name, such as "memcached".
	Name string
	// AddToScheme registers its custom kinds.
	AddToScheme func(*runtime.Scheme) error

	// Resources are the kinds that users write. Every object of these kinds is cached. Of other
	// kinds, only the objects with this controller's label are.
	Resources []client.Object
	// Referenced are the kinds that resources point at, such as Secrets. The name and version of
	// every object of these kinds are cached, and can be read as a PartialObjectMetadata.
	Referenced []schema.GroupVersionKind
	// Setup registers the controllers with the manager. It runs after the flags are parsed.
	Setup func(context.Context, manager.Manager) error

	// ClusterResources and ClusterSetup are Resources and Setup for cluster-scoped kinds. They are
	// ignored when the app is confined to namespaces.
	ClusterResources []client.Object
	ClusterSetup     func(context.Context, manager.Manager) error

	// OptionalResource and OptionalSetup are Resources and Setup for a kind whose CRD may be missing. The
	// app then runs without it, and takes it up within seconds of its installation.
	OptionalResource client.Object
	OptionalSetup    func(context.Context, manager.Manager) error

	// Flags, if set, declares the app's own flags. --image-mirror applies to each whose name ends
	// in "-image".
	Flags func(*flag.FlagSet)
	// Usage, if set, is printed by --help before the flags.
	Usage string
	// Command, if set, runs in place of the controller when the first argument is not a flag.
	// It returns the exit status.
	Command func(args []string, stdin io.Reader, stdout, stderr io.Writer) int
}

// Main runs the app until it gets a signal to stop. If it fails, the process exits with status 1.
func (a App) Main() {
	args := os.Args[1:]

	hasSubcommand := len(args) > 0 && !strings.HasPrefix(args[0], "-")
	if hasSubcommand && a.Command != nil {
		os.Exit(a.Command(args, os.Stdin, os.Stdout, os.Stderr))
	}

	if err := a.runProcess(args); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", a.binaryName(), err)
		os.Exit(1)
	}
}

// runProcess is Run with what only a whole process needs: logging, signals and the garbage collector.
func (a App) runProcess(args []string) error {
	options, err := a.parseFlags(args)
	if errors.Is(err, flag.ErrHelp) {
		return nil
	}
	if err != nil {
		return err
	}
	if options.printVersion {
		fmt.Println(a.binaryName(), release.Version)
		return nil
	}

	setUpLogging(options.logLevel)
	cluster, err := config.GetConfig()
	if err != nil {
		return fmt.Errorf("finding the cluster; run in a pod, or set KUBECONFIG: %w", err)
	}

	// Without this, a new pod would report servers as unreachable that are only closed to it for a moment.
	time.Sleep(options.startDelay)

	ctx := signals.SetupSignalHandler()
	go tuneGarbageCollector(ctx)
	return a.runWithOptional(ctx, cluster, options)
}

// Run runs the app against cluster until ctx ends. args are its command line. Tests use it in place
// of Main.
func (a App) Run(ctx context.Context, cluster *rest.Config, args ...string) error {
	options, err := a.parseFlags(args)
	if err != nil {
		return err
	}
	return a.runWithOptional(ctx, cluster, options)
}

// Scheme returns a scheme with the built-in kinds, those of prometheus-operator, and the app's own.
func (a App) Scheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientscheme.AddToScheme, monitoringv1.AddToScheme, a.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, fmt.Errorf("registering kinds: %w", err)
	}
	return scheme, nil
}

func (a App) binaryName() string {
	return a.Name + "-controller"
}

// setUpLogging sends the logs of controller-runtime and client-go to stderr, as JSON.
func setUpLogging(level zapcore.Level) {
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	core := zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(os.Stderr), level)

	logger := zapr.NewLogger(zap.New(core))
	log.SetLogger(logger)
	klog.SetLogger(logger)
}
