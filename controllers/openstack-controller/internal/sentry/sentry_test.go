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

var _ = Describe("The reporter", func() {
	var (
		env      map[string]string
		received chan string
	)
	getenv := func(name string) string { return env[name] }
	// reports runs passes, and returns what the endpoint got.
	reports := func(passes ...func(context.Context) error) (bodies []string) {
		reporter, err := sentry.New(getenv)
		Expect(err).NotTo(HaveOccurred())
		for _, pass := range passes {
			_ = reporter.Trace(context.Background(), "OpenStack", "ns/cloud", pass)
		}
		reporter.Flush()
		for len(received) > 0 {
			bodies = append(bodies, <-received)
		}
		return bodies
	}
	ending := func(err error) func(context.Context) error { return func(context.Context) error { return err } }

	BeforeEach(func() {
		bodies := make(chan string, 100)
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
			if body, _ := io.ReadAll(request.Body); !strings.Contains(string(body), `"type":"client_report"`) || strings.Contains(string(body), "event_id") {
				bodies <- string(body)
			}
		}))
		DeferCleanup(server.Close)
		received = bodies
		env = map[string]string{"SENTRY_DSN": strings.Replace(server.URL, "://", "://key@", 1) + "/1", "SENTRY_TRACES_SAMPLE_RATE": "0"}
	})

	It("sends a repeated error once, and nothing for a state", func() {
		failing := ending(errors.New("broken"))
		Expect(reports(failing, failing, ending(reconciler.Stall("Asked", "act")), ending(nil))).
			To(ConsistOf(And(ContainSubstring(`"value":"broken"`), ContainSubstring(`"resource":"ns/cloud"`))))
	})

	It("sends a panic, and lets it go on", func() {
		Expect(func() { reports(func(context.Context) error { panic("boom") }) }).To(PanicWith("boom"))
		Eventually(received, "10s").Should(Receive(ContainSubstring("boom")))
	})

	It("sends the traces that it samples", func() {
		env["SENTRY_TRACES_SAMPLE_RATE"] = "1"
		Expect(reports(ending(nil))).To(ConsistOf(ContainSubstring(`"transaction":"reconcile OpenStack"`)))
	})

	DescribeTable("refuses a bad setting without quoting it",
		func(name string) {
			env[name] = "secret"
			Expect(sentry.New(getenv)).Error().To(MatchError(And(HavePrefix(name), Not(ContainSubstring("secret")))))
		},
		Entry(nil, "SENTRY_DSN"),
		Entry(nil, "SENTRY_TRACES_SAMPLE_RATE"),
	)
})
