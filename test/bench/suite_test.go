// Package bench measures the controllers' binaries against a real API server, with no kubelet. It prints the figures
// as a table, and fails when one misses its target. It needs Linux, because it reads /proc.
//
// The specs are in caches_test.go, idle_test.go, rest_test.go and redis_*_test.go. server_test.go has the API server,
// and floor_test.go the least that the same writes can cost.
package bench

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/test/internal/harness"
)

const (
	namespace = "default"
	// workers is the concurrency of the floor, and of setting up.
	workers = 16
	// quietPeriod is how long nothing may be written for the controllers to count as settled.
	quietPeriod = 8 * time.Second
	// loadedMemoryTarget is in MiB.
	loadedMemoryTarget = 80
)

var (
	ctx           = context.Background()
	missedTargets []string
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Benchmark")
}

var _ = ReportAfterSuite("figures", func(report Report) {
	harness.PrintTables(report)
	Expect(missedTargets).To(BeEmpty(), "targets were missed")
})

// reportTarget adds a figure to the table. A missed target fails the run only at its end, so that the rest is measured.
func reportTarget(name, figure, target string, met bool) {
	if !met {
		missedTargets = append(missedTargets, name)
		figure = "**" + figure + "**"
	}
	harness.AddRow("Measure | Figure | Target", name, figure, target)
}

// reportFigure adds a figure that has no target.
func reportFigure(name, figure string) {
	reportTarget(name, figure, "", true)
}

func reportMemory(name string, mebibytes, limit float64) {
	reportTarget(name, fmt.Sprintf("%.0f MiB", mebibytes), fmt.Sprint(limit, " MiB"), mebibytes <= limit)
}

func percentile99(times harness.Times) time.Duration {
	// The rank is rounded up.
	rank := (len(times)*99 + 99) / 100
	return slices.Sorted(slices.Values(times))[rank-1]
}

func medianAndPercentile99(times harness.Times) string {
	return fmt.Sprintf("%d ms, %d ms", times.Median().Milliseconds(), percentile99(times).Milliseconds())
}

// must fails the spec on an error. It is cheaper than Expect, which matters inside a measurement.
func must[T any](value T, err error) T {
	if err != nil {
		Fail(err.Error(), 1)
	}
	return value
}

// concurrently calls action for each number from 0 to count-1, on several workers.
func concurrently(count int, action func(i int)) {
	var taken atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			defer GinkgoRecover()
			for {
				i := int(taken.Add(1)) - 1
				if i >= count {
					return
				}
				action(i)
			}
		})
	}
	group.Wait()
}

func objectMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}
