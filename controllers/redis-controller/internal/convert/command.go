// Package convert is the subcommand convert. It turns the RedisFailovers of spotahome/redis-operator and of its fork
// freshworks-oss/redis-operator into RedisClusters that import them, and names each field that it cannot carry.
//
// Start at [Command], then read conversion.go.
package convert

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
)

// Usage describes the command line.
const Usage = `redis-controller convert [FILE] [--name NAME]
        prints a RedisCluster that imports each RedisFailover in FILE, with no cluster

FILE is YAML or JSON of at most 8 MiB. Without it, or with -, standard input is read. NAME
is the RedisCluster's name, if that is not to be the RedisFailover's. Each field that is not
carried over is named on standard error. The exit status is 1 for a fault in FILE, and 2 for
one in the command line.

`

const (
	exitOK       = 0
	exitFailed   = 1
	exitBadUsage = 2
)

type options struct {
	// file is "" for standard input.
	file string
	name string
}

// Command runs the subcommand in args, which must not be empty, and returns the exit status.
func Command(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	opts, err := parseArgs(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, Usage)
		return exitOK
	}
	if err != nil {
		fmt.Fprintf(stderr, "redis-controller: %v\n\n%s", err, Usage)
		return exitBadUsage
	}

	if err := run(opts, stdin, stdout, stderr); err != nil {
		fmt.Fprintf(stderr, "%s: %v\n", cmp.Or(opts.file, "standard input"), err)
		return exitFailed
	}
	return exitOK
}

// run prints no cluster unless it can print all, because its output may go straight to kubectl.
func run(opts options, stdin io.Reader, stdout, stderr io.Writer) error {
	text, err := readFile(opts.file, stdin)
	if err != nil {
		return err
	}
	failovers, others, err := readObjects(text)
	if err != nil {
		return err
	}
	conversions, err := convertAll(failovers, opts.name)
	if err != nil {
		return err
	}

	if err := writeClusters(stdout, conversions); err != nil {
		return err
	}
	for _, other := range others {
		fmt.Fprintf(stderr, "%s: passed over, because it is no RedisFailover\n", other)
	}
	for _, c := range conversions {
		writeNotes(stderr, c)
	}
	return nil
}

func parseArgs(args []string) (options, error) {
	command := args[0]
	if command == "help" {
		return options{}, flag.ErrHelp
	}
	if command != "convert" {
		return options{}, fmt.Errorf("there is no command %q", command)
	}

	var opts options
	flags := flag.NewFlagSet("convert", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("name", "", func(name string) error {
		opts.name = name
		return checkClusterName(name)
	})

	// Options can come after the file too.
	err := flags.Parse(args[1:])
	if err == nil && flags.NArg() > 0 {
		opts.file = flags.Arg(0)
		err = flags.Parse(flags.Args()[1:])
	}
	if err != nil {
		return options{}, err //nolint:wrapcheck // The flag package words its errors for the user.
	}
	if flags.NArg() > 0 {
		return options{}, errors.New("convert takes at most one file")
	}

	if opts.file == "-" {
		opts.file = ""
	}
	return opts, nil
}
