// Package cli holds the command that needs no cluster.
package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Usage describes the command.
const Usage = `mcrouter-controller [FLAGS]
        runs the controller
mcrouter-controller validate FILE [--engine E] [--route-prefix /REGION/CLUSTER/]
        checks an mcrouter configuration, or the Mcrouters in a manifest, with no cluster

FILE may be - for standard input. E is memcached-proxy or mcrouter. The options take the
place of spec.engine and spec.routePrefix. The exit status is 1 for a fault in FILE, and 2
for one in the command line.

`

// maxFile leaves room for a manifest of many resources.
const maxFile = 4 << 20

type options struct {
	file, prefix string
	engine       v1alpha1.Engine
}

// Run runs a command, and returns the exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	given, err := parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, Usage)
		return 0
	} else if err != nil {
		fmt.Fprintf(stderr, "mcrouter-controller: %v\n\n%s", err, Usage)
		return 2
	}
	subjects, err := read(given.file, stdin)
	if err != nil {
		fmt.Fprintf(stderr, "%s: %v\n", given.file, err)
		return 1
	}
	status := 0
	for _, subject := range subjects {
		if !given.check(subject, stdout, stderr) {
			status = 1
		}
	}
	return status
}

func parse(args []string) (given options, err error) {
	if args[0] == "help" {
		return given, flag.ErrHelp
	} else if args[0] != "validate" {
		return given, fmt.Errorf("there is no command %q", args[0])
	}
	flags := flag.NewFlagSet("validate", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&given.prefix, "route-prefix", "", "")
	flags.Func("engine", "", func(name string) error {
		given.engine = v1alpha1.Engine(name)
		return checkEngine(given.engine)
	})
	// Options may come before the file or after it.
	var files []string
	for rest := args[1:]; ; rest = flags.Args()[1:] {
		if err := flags.Parse(rest); err != nil {
			return given, err
		} else if flags.NArg() == 0 {
			break
		}
		files = append(files, flags.Arg(0))
	}
	if len(files) != 1 {
		return given, errors.New("validate takes one file")
	}
	given.file = files[0]
	return given, nil
}

func checkEngine(name v1alpha1.Engine) error {
	if name != v1alpha1.EngineMemcachedProxy && name != v1alpha1.EngineMcrouter {
		return errors.New("must be memcached-proxy or mcrouter")
	}
	return nil
}

// subject is one router to check.
type subject struct {
	// title is empty for a bare configuration.
	title string
	spec  v1alpha1.McrouterSpec
	// faults are those found while reading it.
	faults route.Faults
	// locate returns a fault with its place in the file.
	locate func(route.Fault) route.Fault
}

func read(name string, input io.Reader) ([]subject, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		defer file.Close()
		input = file
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), maxFile+1))
	switch text := string(data); {
	case err != nil:
		return nil, cmp.Or(errors.Unwrap(err), err)
	case len(data) > maxFile:
		return nil, fmt.Errorf("is larger than %d MiB", maxFile>>20)
	case strings.TrimSpace(text) == "":
		return nil, errors.New("is empty")
	case isManifest(text):
		return readManifest(text)
	default:
		return []subject{{spec: v1alpha1.McrouterSpec{Config: text}, locate: func(fault route.Fault) route.Fault { return fault }}}, nil
	}
}

// check reports on a subject, and returns whether it is valid.
func (o options) check(s subject, stdout, stderr io.Writer) bool {
	say := func(level string, faults route.Faults) {
		for _, fault := range faults {
			fault = s.locate(fault)
			place := o.file
			for _, number := range []int{fault.Line, fault.Column} {
				if number > 0 {
					place += fmt.Sprint(":", number)
				}
			}
			fmt.Fprintf(stderr, "%s: %s%s%v\n", place, level, s.title, route.Fault{Path: fault.Path, Cause: fault.Cause})
		}
	}
	if len(s.faults) > 0 {
		say("", s.faults)
		return false
	}

	s.spec.RoutePrefix = cmp.Or(o.prefix, s.spec.RoutePrefix)
	if s.title == "" && o.engine != v1alpha1.EngineMcrouter {
		// A bare configuration cannot name the Secret that its ssl servers need.
		s.spec.TLS = &v1alpha1.CacheTLS{}
	}
	name := cmp.Or(o.engine, s.spec.Engine, v1alpha1.EngineMemcachedProxy)
	// With no cluster, a Memcached is taken to have its default two shards.
	config, err := route.Parse(&s.spec, func(cache string) (route.Cache, error) {
		return route.Cache{Servers: []string{"0." + cache + ":11211", "1." + cache + ":11211"}}, nil
	})
	var rendered engine.Rendered
	if err == nil {
		say("warning: ", config.Warnings)
		rendered, err = engine.For(name, &s.spec).Render(config)
	}
	if err != nil {
		faults := route.Faults{{Cause: err.Error()}}
		errors.As(err, &faults)
		say("", faults)
		return false
	}

	if rendered.Caveat != "" {
		fmt.Fprintf(stderr, "%s: note: %s%s\n", o.file, s.title, rendered.Caveat)
	}
	if len(config.Routes) == 0 {
		fmt.Fprintf(stdout, "%swell-formed; it has macros, so only mcrouter itself can check its routes\n", s.title)
	} else {
		fmt.Fprintf(stdout, "%svalid for engine %s, with digest %s\n", s.title, name, rendered.Digest)
	}
	return true
}
