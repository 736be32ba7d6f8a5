package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/explain"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
)

// maxShards is the limit of a Memcached.
const maxShards = 256

// checkRequest validates what only explain takes.
func checkRequest(opts options) error {
	switch {
	case opts.key == "" || len(opts.key) > route.MaxKeyBytes || strings.ContainsAny(opts.key, " \r\n"):
		return errors.New("a key has 1 to 250 bytes, and no space or line end")
	case !slices.Contains(route.Operations, opts.command):
		return fmt.Errorf("--command must be one of %s", strings.Join(route.Operations, ", "))
	case opts.shards < 1 || opts.shards > maxShards:
		return fmt.Errorf("--shards must be from 1 to %d", maxShards)
	default:
		return nil
	}
}

// explain prints the way that the key takes through one router, and reports whether it could.
func (r runner) explain(in input) bool {
	spec, config, ok := r.parse(in)
	if !ok {
		return false
	}

	var explanation explain.Explanation
	err := config.CheckDefaultPrefix()
	if err == nil {
		request := explain.Request{Command: r.options.command, Key: r.options.key, Time: time.Now(), Engine: spec.Engine}
		explanation, err = explain.Explain(config, request)
	}
	if err != nil {
		r.printErrors(in, "", asErrorList(err))
		return false
	}

	for _, name := range slices.Sorted(maps.Keys(config.Follows)) {
		fmt.Fprintf(r.stderr, "%s: note: %staking Memcached %s to be Sharded, with %d shards and hashing Mcrouter\n",
			r.options.file, in.title, name, r.options.shards)
	}
	if in.title != "" {
		fmt.Fprintln(r.stdout, strings.TrimSpace(in.title))
	}
	for _, step := range explanation.Steps {
		fmt.Fprintln(r.stdout, step)
	}
	fmt.Fprintln(r.stdout, cmp.Or(strings.Join(explanation.Servers, " "), "no server"))
	return true
}
