package app

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"github.com/flotilla/flotilla/libs/kit/release"
)

// options are the flags that every controller has.
type options struct {
	metricsAddress   string
	metricsTokenFile string
	metricsCertDir   string
	version          bool
	pprofAddress     string
	probeAddress     string
	leaderElect      bool
	logLevel         zapcore.Level
	namespaces       []string
}

func (a App) parse(args []string) (options, error) {
	var parsed options
	flags := flag.NewFlagSet(a.Name+"-controller", flag.ContinueOnError)
	flags.StringVar(&parsed.metricsAddress, "metrics-bind-address", ":8080", "`address` of /metrics, or 0 for none")
	flags.StringVar(
		&parsed.metricsTokenFile,
		"metrics-token-file",
		"",
		"serve /metrics over HTTPS, and only to the bearer of the token in this `file`",
	)
	flags.StringVar(
		&parsed.metricsCertDir,
		"metrics-cert-dir",
		"",
		"serve /metrics over HTTPS, with tls.crt and tls.key from this `folder` (default self-signed)",
	)
	flags.BoolVar(&parsed.version, "version", false, "print the version and exit")
	mirror := flags.String(
		"image-mirror", "", "`registry` and optional path that replace the registry of every default image",
	)
	flags.StringVar(
		&parsed.probeAddress, "health-probe-bind-address", ":8081", "`address` of /healthz and /readyz, or 0 for none",
	)
	flags.StringVar(
		&parsed.pprofAddress,
		"pprof-bind-address",
		"",
		"`address` of /debug/pprof, which is open to all who reach it (default none)",
	)
	flags.BoolVar(
		&parsed.leaderElect, "leader-elect", false, "act only while holding a Lease, so that several replicas can run",
	)
	flags.Var(&parsed.logLevel, "log-level", "lowest `level` to log: debug, info (the default) or error")
	flags.Func("namespaces", "comma-separated `list` of namespaces to watch (default all)", func(list string) error {
		for namespace := range strings.SplitSeq(list, ",") {
			namespace = strings.TrimSpace(namespace)
			if len(validation.IsDNS1123Label(namespace)) > 0 {
				return fmt.Errorf("%q is not the name of a namespace", namespace)
			}
			parsed.namespaces = append(parsed.namespaces, namespace)
		}
		return nil
	})
	config.RegisterFlags(flags)
	if a.Flags != nil {
		a.Flags(flags)
	}

	// The caller prints errors, and usage after one would bury it.
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(os.Stdout)
		fmt.Print(a.Usage)
		flags.Usage()
	case err == nil && flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q; see --help", flags.Arg(0))
	}
	flags.VisitAll(func(image *flag.Flag) {
		if err == nil && strings.HasSuffix(image.Name, "-image") {
			err = image.Value.Set(release.Mirrored(*mirror, image.Value.String()))
		}
	})
	return parsed, err //nolint:wrapcheck // The flag package's errors name the flag, and are printed as they are.
}
