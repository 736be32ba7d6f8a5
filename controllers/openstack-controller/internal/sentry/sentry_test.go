package sentry_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/sentry"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

type reconcileFunc = func(context.Context) error

func returning(err error) reconcileFunc {
	return func(context.Context) error { return err }
}

// startSentry starts a stand-in for Sentry. It returns its DSN, and the events that it receives.
func startSentry() (string, chan string) {
	events := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		content, _ := io.ReadAll(request.Body)
		body := string(content)

		// The client also sends counts of the events that it has dropped.
		onlyCounts := strings.Contains(body, `"type":"client_report"`) && !strings.Contains(body, "event_id")
		if !onlyCounts {
			events <- body
		}
	}))
	DeferCleanup(server.Close)

	dsn := strings.Replace(server.URL, "://", "://key@", 1) + "/1"
	return dsn, events
}

var _ = Describe("The reporter", func() {
	var (
		env    map[string]string
		events chan string
	)

	BeforeEach(func() {
		var dsn string
		dsn, events = startSentry()
		env = map[string]string{"SENTRY_DSN": dsn, "SENTRY_TRACES_SAMPLE_RATE": "0"}
	})

	getenv := func(name string) string {
		return env[name]
	}

	// trace runs reconciles under one reporter, and returns the events that it sent.
	trace := func(reconciles ...reconcileFunc) []string {
		reporter, err := sentry.New(getenv)
		Expect(err).NotTo(HaveOccurred())

		for _, reconcile := range reconciles {
			_ = reporter.Trace(context.Background(), "OpenStack", "ns/cloud", reconcile)
		}
		reporter.Flush()

		var sent []string
		for len(events) > 0 {
			sent = append(sent, <-events)
		}
		return sent
	}

	It("sends a repeated error once, and nothing for a stalled or successful reconcile", func() {
		failing := returning(errors.New("broken"))
		stalled := returning(reconciler.Stall("Asked", "act"))

		sent := trace(failing, failing, stalled, returning(nil))

		Expect(sent).To(ConsistOf(And(
			ContainSubstring(`"value":"broken"`),
			ContainSubstring(`"resource":"ns/cloud"`),
		)))
	})

	It("sends a panic, and raises it again", func() {
		panicking := func(context.Context) error { panic("boom") }

		Expect(func() { trace(panicking) }).To(PanicWith("boom"))
		Eventually(events, "10s").Should(Receive(ContainSubstring("boom")))
	})

	It("sends the traces that it samples", func() {
		env["SENTRY_TRACES_SAMPLE_RATE"] = "1"

		Expect(trace(returning(nil))).To(ConsistOf(ContainSubstring(`"transaction":"reconcile OpenStack"`)))
	})

	DescribeTable("refuses a bad setting without quoting it",
		func(name string) {
			env[name] = "secret"

			_, err := sentry.New(getenv)

			Expect(err).To(MatchError(HavePrefix(name)))
			Expect(err).NotTo(MatchError(ContainSubstring("secret")))
		},
		Entry(nil, "SENTRY_DSN"),
		Entry(nil, "SENTRY_TRACES_SAMPLE_RATE"),
	)
})
