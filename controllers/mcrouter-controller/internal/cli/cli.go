// Package cli is the subcommand validate, which checks an mcrouter configuration or the Mcrouters in a manifest
// without a cluster. It parses and renders them as the controller does, and reports errors by their line in the file.
//
// Start with Run in this file.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Usage describes the command line.
const Usage = `mcrouter-controller [FLAGS]
        runs the controller
mcrouter-controller validate FILE [--engine E] [--route-prefix /REGION/CLUSTER/]
        checks an mcrouter configuration, or the Mcrouters in a manifest, with no cluster

FILE may be - for standard input. E is memcached-proxy or mcrouter. The options take the
place of spec.engine and spec.routePrefix. The exit status is 1 for a fault in FILE, and 2
for one in the command line.

`

const (
	exitOK          = 0
	exitInvalidFile = 1
	exitBadUsage    = 2
)

type options struct {
	file string
	// engine and routePrefix override the spec if they are set.
	engine      v1alpha1.Engine
	routePrefix string
}

// Run runs the subcommand in args, which must not be empty, and returns the exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	opts, err := parseArgs(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, Usage)
		return exitOK
	}
	if err != nil {
		fmt.Fprintf(stderr, "mcrouter-controller: %v\n\n%s", err, Usage)
		return exitBadUsage
	}

	inputs, err := readInputs(opts.file, stdin)
	if err != nil {
		fmt.Fprintf(stderr, "%s: %v\n", opts.file, err)
		return exitInvalidFile
	}

	v := validator{options: opts, stdout: stdout, stderr: stderr}
	status := exitOK
	for _, in := range inputs {
		if !v.validate(in) {
			status = exitInvalidFile
		}
	}
	return status
}

func parseArgs(args []string) (options, error) {
	command := args[0]
	if command == "help" {
		return options{}, flag.ErrHelp
	}
	if command != "validate" {
		return options{}, fmt.Errorf("there is no command %q", command)
	}

	var opts options
	flags := flag.NewFlagSet("validate", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&opts.routePrefix, "route-prefix", "", "")
	flags.Func("engine", "", func(name string) error {
		opts.engine = v1alpha1.Engine(name)
		return checkEngineName(opts.engine)
	})

	// Options can come after the file too, so parse again after each argument that is not an option.
	var files []string
	rest := args[1:]
	for {
		if err := flags.Parse(rest); err != nil {
			return options{}, err //nolint:wrapcheck // The flag package words its errors for the user.
		}
		if flags.NArg() == 0 {
			break
		}
		files = append(files, flags.Arg(0))
		rest = flags.Args()[1:]
	}

	if len(files) != 1 {
		return options{}, errors.New("validate takes one file")
	}
	opts.file = files[0]
	return opts, nil
}

func checkEngineName(name v1alpha1.Engine) error {
	if name != v1alpha1.EngineMemcachedProxy && name != v1alpha1.EngineMcrouter {
		return errors.New("must be memcached-proxy or mcrouter")
	}
	return nil
}
