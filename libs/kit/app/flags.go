package app

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"github.com/flotilla/flotilla/libs/kit/release"
)

// options hold the flags that every controller has.
type options struct {
	printVersion bool
	logLevel     zapcore.Level
	namespaces   []string
	leaderElect  bool
	imageMirror  string
	startDelay   time.Duration

	metricsAddress   string
	metricsTokenFile string
	metricsCertDir   string
	probeAddress     string
	pprofAddress     string
}

// clusterWide reports whether the app watches all namespaces.
func (o *options) clusterWide() bool {
	return len(o.namespaces) == 0
}

func (o *options) addFlags(flags *flag.FlagSet) {
	flags.BoolVar(&o.printVersion, "version", false,
		"print the version and exit")
	flags.Var(&o.logLevel, "log-level",
		"lowest `level` to log: debug, info (the default) or error")
	flags.Func("namespaces",
		"comma-separated `list` of namespaces to watch (default all)", o.addNamespaces)
	flags.BoolVar(&o.leaderElect, "leader-elect", false,
		"act only while holding a Lease, so that several replicas can run")
	flags.DurationVar(&o.startDelay, "start-delay", 0,
		"`time` to wait before the first request, so that every node has the NetworkPolicies for this pod")
	flags.StringVar(&o.imageMirror, "image-mirror", "",
		"`registry` and optional path that replace the registry of every default image")

	flags.StringVar(&o.metricsAddress, "metrics-bind-address", ":8080",
		"`address` of /metrics, or 0 for none")
	flags.StringVar(&o.metricsTokenFile, "metrics-token-file", "",
		"serve /metrics over HTTPS, and only to the bearer of the token in this `file`")
	flags.StringVar(&o.metricsCertDir, "metrics-cert-dir", "",
		"serve /metrics over HTTPS, with tls.crt and tls.key from this `folder` (default self-signed)")
	flags.StringVar(&o.probeAddress, "health-probe-bind-address", ":8081",
		"`address` of /healthz and /readyz, or 0 for none")
	flags.StringVar(&o.pprofAddress, "pprof-bind-address", "",
		"`address` of /debug/pprof, which is open to all who reach it (default none)")
}

func (o *options) addNamespaces(list string) error {
	for namespace := range strings.SplitSeq(list, ",") {
		namespace = strings.TrimSpace(namespace)
		if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 {
			return fmt.Errorf("%q is not the name of a namespace", namespace)
		}
		o.namespaces = append(o.namespaces, namespace)
	}
	return nil
}

// parseFlags parses the shared flags and the app's own. For --help, it prints the usage and returns
// flag.ErrHelp.
func (a App) parseFlags(args []string) (options, error) {
	var parsed options

	flags := flag.NewFlagSet(a.binaryName(), flag.ContinueOnError)
	parsed.addFlags(flags)
	config.RegisterFlags(flags)
	if a.Flags != nil {
		a.Flags(flags)
	}

	// The flag package would follow an error with the usage, which buries it. Main prints the error.
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(a.Usage)
		flags.SetOutput(os.Stdout)
		flags.Usage()
	}
	if err != nil {
		return options{}, err //nolint:wrapcheck // The error names the flag, and is printed as it is.
	}
	if flags.NArg() > 0 {
		return options{}, fmt.Errorf("unexpected argument %q; see --help", flags.Arg(0))
	}

	if err := mirrorImageFlags(flags, parsed.imageMirror); err != nil {
		return options{}, err
	}
	return parsed, nil
}

// mirrorImageFlags points the value of every flag whose name ends in "-image" at the mirror.
func mirrorImageFlags(flags *flag.FlagSet, mirror string) error {
	var imageFlags []*flag.Flag
	flags.VisitAll(func(candidate *flag.Flag) {
		if strings.HasSuffix(candidate.Name, "-image") {
			imageFlags = append(imageFlags, candidate)
		}
	})

	for _, imageFlag := range imageFlags {
		image := release.Mirrored(mirror, imageFlag.Value.String())
		if err := imageFlag.Value.Set(image); err != nil {
			return fmt.Errorf("setting --%s to %s: %w", imageFlag.Name, image, err)
		}
	}
	return nil
}
