package syncmaster

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
)

// fakeTransport answers requests without a network.
type fakeTransport func(*http.Request) *http.Response

func (t fakeTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t(request), nil
}

func userOf(master *loopback.Syncmaster) *User {
	return &User{Name: master.User, Password: master.Password}
}

var _ = Describe("The client", func() {
	ctx := context.Background()
	var master *loopback.Syncmaster
	var config Config

	getStatus := func() (Status, error) {
		return New(config).Status(ctx)
	}
	configure := func() error {
		return New(config).Configure(ctx, []string{"https://two:8629"}, config.Keyfile, config.CA)
	}

	BeforeEach(func() {
		master = loopback.Start(tickInterval, "https://one:8629")
		config = configOf(master)
	})

	It("prefers the user to the JWT, and the JWT to the certificate", func() {
		Expect(getStatus()).To(HaveField("State", Inactive))
		Expect(master.State().Authenticated).To(Equal("certificate"))

		config.JWTSecret = master.JWTSecret
		Expect(getStatus()).Error().NotTo(HaveOccurred())
		Expect(master.State().Authenticated).To(Equal("jwt"))

		config.User = userOf(master)
		Expect(getStatus()).Error().NotTo(HaveOccurred())
		Expect(master.State().Authenticated).To(Equal("basic"))
	})

	It("is denied with a wrong JWT secret or password", func() {
		config.JWTSecret = bytes.TrimSpace(master.JWTSecret)
		Expect(getStatus()).Error().To(Satisfy(IsDenied))

		config.User = &User{Name: master.User, Password: "wrong"}
		_, err := getStatus()
		Expect(err).To(Satisfy(IsDenied))
		Expect(err).To(MatchError("https://one:8629 answered 401: unauthorized"))
	})

	It("is denied with a certificate from another CA", func() {
		config.Keyfile = must(ParseKeyfile(double.NewKeys().NewClientKeyfile()))

		// The client can see the connection close before it sees the server's TLS alert.
		Eventually(func() error {
			_, err := getStatus()
			return err
		}, time.Minute).Should(Satisfy(IsDenied))
	})

	It("sends nothing to a server that the CA did not sign, unless verification is off", func() {
		config.CA = double.NewKeys().CA
		err := configure()
		Expect(err).To(Satisfy(IsDenied))
		Expect(err).To(MatchError(ContainSubstring("unknown authority")))
		Expect(master.State().Calls).To(BeEmpty())

		config.InsecureSkipVerify = true
		Expect(getStatus()).Error().NotTo(HaveOccurred())
	})

	DescribeTable("tries the other endpoints, and then prefers the one that answered",
		func(failingEndpoint string) {
			hung := loopback.Start(tickInterval, "https://hung:8629")
			hung.EditBehaviour(func(b *double.Behaviour) { b.Hung = true })

			config.Endpoints = []string{failingEndpoint, master.URL}
			config.User = userOf(master)
			config.InsecureSkipVerify = true
			config.Timeout = 6 * time.Second
			client := New(config)
			client.PreferredEndpoint = failingEndpoint

			Expect(client.LiftBarrier(ctx)).To(Succeed())
			Expect(client.PreferredEndpoint).To(Equal(master.URL))
		},
		Entry("after a name that does not resolve", "https://nowhere:8629"),
		Entry("after a hung server", "https://hung:8629"),
	)

	It("reports the failure of every endpoint, in a fixed order", func() {
		broken := loopback.Start(tickInterval, "https://broken:8629")
		broken.OverrideAnswer(double.LiftBarrierCall, 503, `{"error":"no leader"}`)
		config = configOf(broken)
		config.Endpoints = []string{"https://nowhere:8629", broken.URL}

		Expect(New(config).LiftBarrier(ctx)).To(MatchError(
			"https://broken:8629 answered 503: no leader; https://nowhere:8629: the name does not resolve"))
	})

	DescribeTable("with two endpoints",
		func(statusCode, wantAttempts int) {
			var hosts []string
			config.Endpoints = []string{"https://a", "https://b"}
			config.Transport = fakeTransport(func(request *http.Request) *http.Response {
				hosts = append(hosts, request.URL.Host)
				header := http.Header{"Location": {"https://elsewhere"}}
				return &http.Response{StatusCode: statusCode, Header: header, Body: http.NoBody}
			})

			err := New(config).PlaceBarrier(ctx)
			Expect(HasStatusCode(err, statusCode)).To(BeTrue())
			Expect(hosts).To(HaveLen(wantAttempts))
			Expect(hosts).NotTo(ContainElement("elsewhere"))
		},
		Entry("tries the second after 500", 500, 2),
		Entry("tries the second after 408", 408, 2),
		Entry("tries the second after a redirect, which it does not follow", 307, 2),
		Entry("tries the second after 204, which is not a success", 204, 2),
		Entry("stops after 400", 400, 1),
		Entry("stops after 412", 412, 1),
	)

	It("waits for a slow server, and gives up on a hung one", func() {
		master.EditBehaviour(func(b *double.Behaviour) { b.Delay = 200 * time.Millisecond })
		Expect(getStatus()).Error().NotTo(HaveOccurred())

		master.EditBehaviour(func(b *double.Behaviour) { b.Hung = true })
		config.Timeout = 200 * time.Millisecond
		Expect(getStatus()).Error().To(MatchError("https://one:8629: no answer in time"))
	})

	DescribeTable("does not mistake a bad reply for an inactive destination",
		func(body, message string) {
			master.OverrideAnswer(double.StatusCall, 200, body)
			Expect(getStatus()).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("an empty body", "", "no JSON object"),
		Entry("null", "null", "no JSON object"),
		Entry("a web page", "<html>", "no JSON object"),
		Entry("half a reply", `{"status":"inac`, "not a syncmaster's"),
		Entry("an unknown state", `{"status":"paused"}`, `unknown status "paused"`),
	)

	It("stops reading an endless reply", func() {
		config.Transport = fakeTransport(func(*http.Request) *http.Response {
			endless := rand.NewChaCha8([32]byte{})
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(endless)}
		})
		Expect(getStatus()).Error().To(MatchError(ContainSubstring("larger than 32 MiB")))
	})

	It("removes the secrets that a server quotes in an error", func() {
		config.User = userOf(master)
		lineOfKey := strings.Split(config.Keyfile.Key, "\n")[1]

		for _, secret := range []string{config.Keyfile.Key, lineOfKey, master.Password} {
			body := must(json.Marshal(map[string]string{"Error": "cannot use " + secret}))
			master.OverrideAnswer(double.ConfigureCall, 400, string(body))
			Expect(configure()).To(MatchError(HaveSuffix("cannot use [secret]")))
		}
	})

	It("escapes names in a path, and sends durations in nanoseconds", func() {
		var sent []string
		config.Transport = fakeTransport(func(request *http.Request) *http.Response {
			body := must(io.ReadAll(request.Body))
			sent = append(sent, request.URL.RequestURI()+" "+string(body))
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}
		})
		client := New(config)

		Expect(client.ResetShard(ctx, Shard{Database: "a/b", Collection: "ü?", Index: 2})).To(Succeed())
		Expect(client.Stop(ctx, StopRequest{Force: true, ForceTimeout: time.Second, SourceMode: ReadOnly})).To(Succeed())

		Expect(sent).To(Equal([]string{
			"/_api/sync/database/a%2Fb/collection/%C3%BC%3F/shard/2/reset ",
			`/_api/sync {"force":true,"force_timeout":1000000000,"source_server_mode":"readonly"}`,
		}))
	})
})
