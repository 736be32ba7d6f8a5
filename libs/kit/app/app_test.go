package app_test

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"net/http"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("waits for a CRD that is installed together with it", func(ctx context.Context) {
	errStarted := errors.New("started")
	application := app.App{
		Name: "test", AddToScheme: v1alpha1.AddToScheme, Resources: []client.Object{&v1alpha1.Mcrouter{}},
		Setup: func(context.Context, manager.Manager) error { return errStarted },
	}
	scheme, err := application.Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster := kittest.Start(scheme)
	ended := make(chan error, 1)
	go func() {
		ended <- application.Run(ctx, cluster.Config, "--metrics-bind-address=0", "--health-probe-bind-address=0")
	}()
	Consistently(ended, "1s").ShouldNot(Receive())
	cluster.InstallCRDs("../../../deploy/mcrouter-controller/chart/generated/crds")
	Eventually(ended).Should(Receive(MatchError(errStarted)))
})

var _ = It("mirrors its default images, and serves its version to the bearer of the current token only", func(
	ctx context.Context,
) {
	var image *string
	application := app.App{
		Name: "test", AddToScheme: v1alpha1.AddToScheme,
		Flags: func(flags *flag.FlagSet) { image = flags.String("cache-image", "memcached:1", "") },
		Setup: func(context.Context, manager.Manager) error {
			defer GinkgoRecover()
			Expect(*image).To(Equal("mirror.test/library/memcached:1"))
			return nil
		},
	}
	scheme, err := application.Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster, address, file := kittest.Start(scheme), kittest.FreeAddress(), filepath.Join(GinkgoT().TempDir(), "token")
	args := []string{
		"--metrics-bind-address=" + address,
		"--health-probe-bind-address=0",
		"--metrics-token-file=" + file,
		"--image-mirror=mirror.test",
	}
	Expect(os.WriteFile(file, []byte("\n"), 0o600)).To(Succeed())
	Expect(application.Run(ctx, cluster.Config, args...)).To(MatchError(ContainSubstring("is empty")))

	Expect(os.WriteFile(file, []byte("first\n"), 0o600)).To(Succeed())
	Expect(application.Run(ctx, cluster.Config, "--metrics-cert-dir=missing")).To(MatchError(ContainSubstring(
		"--metrics-cert-dir: open missing/tls.crt",
	)))
	go func() { _ = application.Run(ctx, cluster.Config, args...) }()
	selfSigned := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	scrape := func(authorization string) (*http.Response, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+"/metrics", nil)
		Expect(err).NotTo(HaveOccurred())
		request.Header.Set("Authorization", authorization)
		return selfSigned.Do(request)
	}
	Eventually(scrape).WithArguments("Bearer first").Should(HaveHTTPBody(MatchRegexp(
		`flotilla_build_info{controller="test",.*version="0.0.0"} 1`,
	)))
	Expect(os.WriteFile(file, []byte("second"), 0o600)).To(Succeed())
	for authorization, status := range map[string]int{"": 401, "Bearer ": 401, "Bearer first": 401, "Bearer second": 200} {
		Eventually(scrape).WithArguments(authorization).Should(HaveHTTPStatus(status))
	}
})

var _ = DescribeTable("A bad command line is refused by name",
	func(ctx context.Context, argument, want string) {
		Expect(app.App{Name: "test"}.Run(ctx, nil, argument)).To(MatchError(ContainSubstring(want)))
	},
	Entry(nil, "--namespace=a", "not defined: -namespace"),
	Entry(nil, "--namespaces=a,,b", `"" is not the name of a namespace`),
	Entry(nil, "--log-level=loud", `"loud"`),
	Entry(nil, "run", `unexpected argument "run"`),
)
