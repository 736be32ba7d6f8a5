// Package cli is the subcommands validate and explain, which work on an mcrouter configuration or the Mcrouters in a
// manifest without a cluster. They parse them as the controller does, and report errors by their line in the file.
//
// Start with Run in this file.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Usage describes the command line.
const Usage = `mcrouter-controller [FLAGS]
        runs the controller
mcrouter-controller validate FILE [--engine E] [--route-prefix /REGION/CLUSTER/] [--param NAME=VALUE]...
        checks an mcrouter configuration, or the Mcrouters in a manifest, with no cluster
mcrouter-controller explain FILE KEY [--command C] [--shards N] [the options of validate]
        prints the route that a key takes, and on the last line its server

FILE may be - for standard input. E is memcached-proxy or mcrouter. The options of validate take
the place of spec.engine, spec.routePrefix and an entry of spec.configParams. C is get by
default. N is the number of shards of each Memcached that a pool names, by default 2. The exit
status is 1 for a fault in FILE, and 2 for one in the command line.

`

const (
	exitOK          = 0
	exitInvalidFile = 1
	exitBadUsage    = 2
)

// defaultShards is the default of a Memcached.
const defaultShards = 2

type options struct {
	file string
	// key is empty for validate. command and shards are the options of explain.
	key     string
	command string
	shards  int
	// engine, routePrefix and params override the spec if they are set.
	engine      v1alpha1.Engine
	routePrefix string
	params      map[string]string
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

	r := runner{options: opts, stdout: stdout, stderr: stderr}
	subcommand := r.validate
	if opts.key != "" {
		subcommand = r.explain
	}

	status := exitOK
	for _, in := range inputs {
		if !subcommand(in) {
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
	if command != "validate" && command != "explain" {
		return options{}, fmt.Errorf("there is no command %q", command)
	}

	opts := options{command: "get", shards: defaultShards, params: map[string]string{}}
	flags := flag.NewFlagSet(command, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&opts.routePrefix, "route-prefix", "", "")
	flags.Func("engine", "", func(name string) error {
		opts.engine = v1alpha1.Engine(name)
		return checkEngineName(opts.engine)
	})

	flags.Func("param", "", func(text string) error {
		name, value, hasValue := strings.Cut(text, "=")
		if !hasValue {
			return errors.New("must be NAME=VALUE")
		}
		opts.params[name] = value
		return nil
	})
	if command == "explain" {
		flags.StringVar(&opts.command, "command", opts.command, "")
		flags.IntVar(&opts.shards, "shards", opts.shards, "")
	}

	// Options can come after the file too, so parse again after each argument that is not an option.
	var operands []string
	rest := args[1:]
	for {
		if err := flags.Parse(rest); err != nil {
			return options{}, err //nolint:wrapcheck // The flag package words its errors for the user.
		}
		if flags.NArg() == 0 {
			break
		}
		operands = append(operands, flags.Arg(0))
		rest = flags.Args()[1:]
	}

	switch {
	case command == "validate" && len(operands) == 1:
		opts.file = operands[0]
		return opts, nil
	case command == "validate":
		return options{}, errors.New("validate takes one file")
	case len(operands) == 2:
		opts.file, opts.key = operands[0], operands[1]
		return opts, checkRequest(opts)
	default:
		return options{}, errors.New("explain takes one file and one key")
	}
}

func checkEngineName(name v1alpha1.Engine) error {
	if name != v1alpha1.EngineMemcachedProxy && name != v1alpha1.EngineMcrouter {
		return errors.New("must be memcached-proxy or mcrouter")
	}
	return nil
}
