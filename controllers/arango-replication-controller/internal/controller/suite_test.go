package controller

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const (
	generatedDir = "../../../../deploy/arango-replication-controller/chart/generated/"
	tickInterval = 20 * time.Millisecond
)

var (
	ctx     = context.Background()
	cluster *kittest.Cluster

	// fastSettings poll often. They never give up on a stop, unless a spec changes that.
	fastSettings = settings{
		callTimeout: 10 * time.Second,
		dial:        loopback.Dial,
		timing: lifecycle.Timing{
			ReadyInterval:       200 * time.Millisecond,
			WaitingInterval:     100 * time.Millisecond,
			StopInterval:        50 * time.Millisecond,
			RetryFailedAfter:    2 * time.Second,
			NotifySourceTimeout: time.Second,
			SourceDeadAfter:     2 * time.Second,
			GiveUpAfter:         time.Hour,
			ThawTimeout:         2 * time.Second,
		},
	}
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Controller")
}

var _ = BeforeSuite(func() {
	scheme, err := App().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme,
		generatedDir+"crds", "testdata/arangodeployments.yaml", kittest.Tool("monitoring-crds"))
})

// These are arguments for EditBehaviour.
func lagging(b *double.Behaviour)  { b.Lag = 2 * time.Minute }
func caughtUp(b *double.Behaviour) { b.Lag = 0 }
func dead(b *double.Behaviour)     { b.Dead = true }
func alive(b *double.Behaviour)    { b.Dead = false }

// forBothAssumptions declares specs twice, once for each way in which a real syncmaster may behave.
func forBothAssumptions(declare func(assumptions double.Assumptions)) {
	Context("on a lenient syncmaster", func() { declare(double.Assumptions{}) })
	Context("on a strict syncmaster", func() { declare(double.StrictAssumptions) })
}

// metricValues returns the values of a metric by its label state. A metric without that label has
// the key "", and one without any series gives an empty map.
func metricValues(name string) map[string]float64 {
	families, err := metrics.Registry.Gather()
	Expect(err).NotTo(HaveOccurred())

	values := map[string]float64{}
	for _, family := range families {
		if family.GetName() != name {
			continue
		}
		for _, metric := range family.GetMetric() {
			state := ""
			for _, label := range metric.GetLabel() {
				if label.GetName() == "state" {
					state = label.GetValue()
				}
			}
			// The getter of the type that the metric does not have returns 0.
			values[state] += metric.GetGauge().GetValue() + metric.GetCounter().GetValue()
		}
	}
	return values
}

// metricValue returns the value of a metric that has no label state.
func metricValue(name string) float64 {
	return metricValues(name)[""]
}

// awaitMetric waits until a metric that has no label state exists, with that value.
func awaitMetric(name string, value float64) {
	GinkgoHelper()
	Eventually(metricValues).WithArguments(name).Should(HaveKeyWithValue("", value), name)
}
