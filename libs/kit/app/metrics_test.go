package app_test

import (
	"context"
	"crypto/tls"
	"net/http"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// scrape gets /metrics from a server with a self-signed certificate.
func scrape(ctx context.Context, address, authorization string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", authorization)

	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	return transport.RoundTrip(request)
}

var _ = Describe("The metrics server", func() {
	var (
		address   string
		tokenFile string
		args      []string
	)
	writeToken := func(token string) {
		GinkgoHelper()
		Expect(os.WriteFile(tokenFile, []byte(token), 0o600)).To(Succeed())
	}

	BeforeEach(func() {
		address = kittest.FreeAddress()
		tokenFile = filepath.Join(GinkgoT().TempDir(), "token")
		args = []string{noProbes, "--metrics-bind-address=" + address, "--metrics-token-file=" + tokenFile}
	})

	It("does not start with an empty token", func(ctx context.Context) {
		writeToken("\n")
		Expect(newApp().Run(ctx, cluster.Config, args...)).To(MatchError(ContainSubstring("is empty")))
	})

	It("does not start without the certificate that it is told to use", func(ctx context.Context) {
		err := newApp().Run(ctx, cluster.Config, "--metrics-cert-dir=missing")
		Expect(err).To(MatchError(ContainSubstring("--metrics-cert-dir: open missing/tls.crt")))
	})

	It("serves the app's version, but only to the bearer of the current token", func(ctx context.Context) {
		writeToken("first\n")
		go func() {
			// If this fails, so do the requests below.
			_ = newApp().Run(ctx, cluster.Config, args...)
		}()

		const buildInfo = `flotilla_build_info{controller="test",.*version="0.0.0"} 1`
		Eventually(scrape).WithArguments(ctx, address, "Bearer first").Should(HaveHTTPBody(MatchRegexp(buildInfo)))

		writeToken("second")
		Eventually(scrape).WithArguments(ctx, address, "Bearer second").Should(HaveHTTPStatus(http.StatusOK))
		for _, authorization := range []string{"", "Bearer ", "Bearer first"} {
			Eventually(scrape).WithArguments(ctx, address, authorization).Should(HaveHTTPStatus(http.StatusUnauthorized))
		}
	})
})
