// Package explain follows one request through a configuration, as a router of either engine would.
//
// Start with Request in this file. choose.go has what each route does with a key.
package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// maxLines keeps the answer readable for a tree that sends a request along very many paths.
const maxLines = 10_000

var routingPrefixPattern = regexp.MustCompile(`^/([^/]*)/([^/]*)/`)

// Request is what a client asks for.
type Request struct {
	// Command is mcrouter's name for it, such as get or set.
	Command string
	Key     string
	// Time decides how far a MigrateRoute has got.
	Time time.Time
	// Engine decides what a routing prefix means in a configuration with a single route.
	Engine v1alpha1.Engine
}

// Explanation is the way that a request takes.
type Explanation struct {
	// Steps has a line for each route on the way, indented below the route that sends to it.
	Steps []string
	// Servers are those that get the request when none fails or misses. Where the choice is made at random or for each
	// router pod, all that can get it are listed.
	Servers []string
}

// key is a key as it reaches a route.
type key struct {
	routingPrefix string
	rest          string
}

func splitKey(whole string) key {
	prefix := routingPrefixPattern.FindString(whole)
	return key{routingPrefix: prefix, rest: strings.TrimPrefix(whole, prefix)}
}

type walker struct {
	config  route.Config
	request Request
	result  Explanation
	err     error
}

// Explain returns the way that a request takes through a configuration.
func Explain(config route.Config, request Request) (Explanation, error) {
	w := &walker{config: config, request: request}

	requested := key{rest: request.Key}
	if w.splitsPrefixes() {
		requested = splitKey(request.Key)
	}

	entries := entriesFor(config, requested.routingPrefix)
	if len(entries) == 0 {
		w.print(0, "no route has the routing prefix "+requested.routingPrefix)
	}
	for _, entry := range entries {
		next := branch{handle: entry.Route, key: requested, isDirect: true}
		if config.Prefixed {
			next.condition = strings.Join(entry.Aliases, " ")
		}
		w.follow(next, 0)
	}
	return w.result, w.err
}

// entriesFor returns the top routes that get a key with a routing prefix, which can be empty or have wildcards.
func entriesFor(config route.Config, prefix string) []route.Entry {
	if !config.Prefixed {
		return config.Routes
	}
	if prefix == "" {
		prefix = config.Prefix
	}

	literal := regexp.QuoteMeta(strings.ToValidUTF8(prefix, "?"))
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(literal, `\*`, "[^/]*") + "$")
	var entries []route.Entry
	for _, entry := range config.Routes {
		if slices.ContainsFunc(entry.Aliases, pattern.MatchString) {
			entries = append(entries, entry)
		}
	}

	fallback := "/" + routingPrefixPattern.FindStringSubmatch(prefix)[1] + "/fallback/"
	if len(entries) == 0 && prefix != fallback && !strings.Contains(prefix, "*") {
		return entriesFor(config, fallback)
	}
	return entries
}

// branch is a route to which its parent can send the request.
type branch struct {
	handle *route.Handle
	key    key
	// condition says when the parent does so, or is empty for always.
	condition string
	// isDirect is false for a branch that is taken only after a failure or a miss, or whose reply is ignored.
	isDirect bool
}

// splitsPrefixes is false where the router takes a routing prefix for a part of the key.
func (w *walker) splitsPrefixes() bool {
	return w.config.Prefixed || w.request.Engine == v1alpha1.EngineMcrouter
}

// keyAt returns a key as a route sees it. Above a pool that keeps routing prefixes, no route hashes one.
func (w *walker) keyAt(handle *route.Handle, k key) key {
	if w.splitsPrefixes() {
		return k
	}
	whole := k.routingPrefix + k.rest
	if keeps, _ := route.RoutingPrefixUse(handle); keeps && handle.Type != route.PrefixSelectorRoute {
		return splitKey(whole)
	}
	return key{rest: whole}
}

func (w *walker) print(depth int, line string) {
	w.result.Steps = append(w.result.Steps, strings.Repeat("  ", depth)+line)
}

func (w *walker) follow(current branch, depth int) {
	if len(w.result.Steps) > maxLines {
		w.err = fmt.Errorf("the request can take more than %d steps, which is too many to show", maxLines)
		return
	}

	current.key = w.keyAt(current.handle, current.key)
	line := string(current.handle.Type)
	if current.handle.Type == route.Destination {
		line = w.reachServer(current)
	}
	detail, branches := w.choose(current.handle, current.key)
	if detail != "" {
		line += ": " + detail
	}
	if current.condition != "" {
		line = "(" + current.condition + ") " + line
	}
	w.print(depth, line)

	for _, next := range branches {
		next.isDirect = next.isDirect && current.isDirect
		w.follow(next, depth+1)
	}
}

// reachServer records the server of a Destination, and returns its line.
func (w *walker) reachServer(destination branch) string {
	pool := destination.handle.Pool
	if destination.handle.Position >= len(pool.Servers) {
		w.err = fmt.Errorf("only mcrouter itself knows the servers of pool %s", pool.Name)
		return ""
	}

	address := pool.Servers[destination.handle.Position].Address()
	if destination.isDirect && !slices.Contains(w.result.Servers, address) {
		w.result.Servers = append(w.result.Servers, address)
	}

	stored := destination.key.rest
	if pool.KeepRoutingPrefix {
		stored = destination.key.routingPrefix + stored
	}
	return fmt.Sprintf("%s, as key %s", address, stored)
}
