// Command bench compares the routes of the proxy engine with those of memcached's own routelib, on the same servers
// and under load from memcaslap. It prints a Markdown table, and fails if one that has a target is too slow.
//
// It needs Linux, and memcached and memcaslap on PATH.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
)

// minRatio is the least share of routelib's throughput that the routes of a Memcached must reach.
const minRatio = 0.95

const allSyncOfRoutelib = `route_allsync{children = {"first", "second"}}`

var (
	cacheRoutes = []comparison{
		{ours: "PoolRoute|all", routelib: `route_direct{child = "all"}`},
		{ours: "ReplicatedRoute|all", routelib: allSyncOfRoutelib},
	}

	// otherRoutes are measured for information only.
	otherRoutes = []comparison{
		{ours: "FailoverRoute|Pool|all", routelib: `route_failover{children = {"first", "second"}}`},
		{ours: "AllSyncRoute|Pool|all", routelib: allSyncOfRoutelib},
	}
)

func main() {
	rounds := flag.Int("rounds", 21,
		"how often each side of a route with a target is measured; the other routes get a third of that")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, max(*rounds, 1))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, rounds int) error {
	var backends []string
	for range 2 {
		backend, err := startServer(ctx, "-m", "512", "-t", "1")
		if err != nil {
			return err
		}
		defer backend.stop()
		backends = append(backends, backend.address)
	}

	fmt.Println("| Route | Against | Rounds | Requests a second: ours, routelib | Ratio: median (quartiles) " +
		"| Proxy CPU per request: ours, routelib |")
	fmt.Println("|---|---|---|---|---|---|")

	var missed []error
	for _, target := range cacheRoutes {
		ratio, err := measureAndPrint(ctx, target, backends, rounds)
		if err != nil {
			return err
		}
		if ratio < minRatio {
			missed = append(missed,
				fmt.Errorf("%s has %.3f of routelib's throughput, and the target is %.2f", target.ours, ratio, minRatio))
		}
	}
	for _, other := range otherRoutes {
		if _, err := measureAndPrint(ctx, other, backends, (rounds+2)/3); err != nil {
			return err
		}
	}
	if err := measureFront(ctx, backends, (rounds+2)/3); err != nil {
		return err
	}
	return errors.Join(missed...)
}

// measureAndPrint prints one row of the table, and returns the median ratio of our throughput to routelib's.
func measureAndPrint(ctx context.Context, c comparison, backends []string, rounds int) (float64, error) {
	ours, routelib, err := c.measure(ctx, backends, rounds)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", c.ours, err)
	}

	ratios := make([]float64, rounds)
	for round := range ratios {
		ratios[round] = ours.requestsPerSecond[round] / routelib.requestsPerSecond[round]
	}

	ourName, _, _ := strings.Cut(c.ours, "|")
	routelibName, _, _ := strings.Cut(c.routelib, "{")
	fmt.Printf("| `%s` | `%s` | %d | %.0f, %.0f | %.2f (%.2f to %.2f) | %.2f µs, %.2f µs |\n",
		ourName, routelibName, rounds,
		median(ours.requestsPerSecond), median(routelib.requestsPerSecond),
		median(ratios), quantile(ratios, 0.25), quantile(ratios, 0.75),
		median(ours.cpuMicroseconds), median(routelib.cpuMicroseconds),
	)
	return median(ratios), nil
}

func median(values []float64) float64 {
	return quantile(values, 0.5)
}

func quantile(values []float64, share float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[int(float64(len(sorted))*share)]
}
