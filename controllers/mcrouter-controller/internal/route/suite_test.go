package route_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "route")
}

var errNoCache = errors.New("no such cache")

// fakeCache resolves a name to a Memcached with two shards. "missing" does not exist, and "replicated" is in that mode.
func fakeCache(name string) (route.Cache, error) {
	if name == "missing" {
		return route.Cache{}, errNoCache
	}
	return route.Cache{Servers: []string{name + "-0:1", name + "-1:1"}, Replicated: name == "replicated"}, nil
}

// treeOf takes the results of route.Parse, expects no error, and returns each route after its aliases.
func treeOf(config route.Config, err error) string {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())

	var entries []string
	for _, entry := range config.Routes {
		entries = append(entries, strings.Join(entry.Aliases, "")+formatHandle(entry.Route))
	}
	return strings.Join(entries, " ")
}

// formatHandle returns a handle as its type, with its settings and children in parentheses. A server is its pool and
// position. An example is "AllSync(a.0 a.1)".
func formatHandle(handle *route.Handle) string {
	if handle.Type == route.Destination {
		return fmt.Sprintf("%s.%d", handle.Pool.Name, handle.Position)
	}

	var parts []string
	switch {
	case handle.Pool != nil:
		parts = append(parts, handle.Pool.Name)
	case handle.CapOnly:
		parts = append(parts, fmt.Sprintf("<=%d", *handle.Exptime))
	case handle.Exptime != nil:
		parts = append(parts, fmt.Sprint(*handle.Exptime))
	}
	parts = append(parts, strings.Fields(handle.Message+handle.Hash.Salt)...)
	parts = append(parts, slices.Sorted(maps.Keys(handle.Policies))...)
	for _, child := range handle.AllChildren() {
		parts = append(parts, formatHandle(child))
	}

	name := strings.TrimSuffix(string(handle.Type), "Route")
	return name + "(" + strings.Join(parts, " ") + ")"
}

// matchErrorAt matches an error that starts with a position, and contains a text.
func matchErrorAt(position, text string) OmegaMatcher {
	return MatchError(And(HavePrefix(position), ContainSubstring(text)))
}
