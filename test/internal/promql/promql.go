// Package promql finds the series that PromQL queries read, so that suites can check that they exist.
package promql

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const stringLiteral = `"(?:\\.|[^"\\])*"`

var (
	// selectorPattern captures a metric's name and its matchers. It also matches a string on its own,
	// with no captures, so that braces inside a string are not taken for a selector.
	selectorPattern = regexp.MustCompile(stringLiteral + `|([\w:]*)\{((?:[^"}]|` + stringLiteral + `)*)\}`)
	// matcherPattern captures the name of a matcher's label.
	matcherPattern = regexp.MustCompile(`(\w+)[=!~]+` + stringLiteral)
)

// Selectors returns the selectors in queries, sorted. It drops the matchers on labels other than those in keep.
func Selectors(ctx context.Context, queries []string, keep ...string) []string {
	ginkgo.GinkgoHelper()

	// promtool parses the query and adds a matcher to each selector, so that all of them have braces.
	query := "(" + strings.Join(queries, ") or (") + ")"
	query = kittest.Promtool(ctx, nil, "--experimental", "promql", "label-matchers", "set", query, "mark", "1")

	var selectors []string
	for _, match := range selectorPattern.FindAllStringSubmatch(query, -1) {
		metric := match[1]
		matchers := match[2]
		if matchers != "" {
			selectors = append(selectors, metric+"{"+filterMatchers(matchers, keep)+"}")
		}
	}

	slices.Sort(selectors)
	return slices.Compact(selectors)
}

func filterMatchers(matchers string, keep []string) string {
	var kept []string
	for _, match := range matcherPattern.FindAllStringSubmatch(matchers, -1) {
		label := match[1]
		if label == "__name__" || slices.Contains(keep, label) {
			kept = append(kept, match[0])
		}
	}
	return strings.Join(kept, ",")
}
