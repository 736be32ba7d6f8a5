package app_test

import (
	"context"
	"errors"
	"flag"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
)

var _ = Describe("An app", func() {
	// errSetUp ends the app as soon as it has got as far as Setup.
	errSetUp := errors.New("set up")

	var application app.App
	BeforeEach(func() {
		application = newApp()
		application.Setup = func(context.Context, manager.Manager) error { return errSetUp }
	})

	It("waits for a CRD that is installed together with it", func(ctx context.Context) {
		application.Resources = []client.Object{&v1alpha1.Mcrouter{}}
		ended := make(chan error, 1)
		go func() {
			ended <- application.Run(ctx, cluster.Config, noMetrics, noProbes)
		}()
		Consistently(ended, "1s").ShouldNot(Receive())

		cluster.InstallCRDs("../../../deploy/mcrouter-controller/chart/generated/crds")
		Eventually(ended).Should(Receive(MatchError(errSetUp)))
	})

	It("runs without its optional kind, and takes that up once the CRD is installed", func(ctx context.Context) {
		setUps := make(chan bool, 2)
		application.Setup = func(context.Context, manager.Manager) error {
			setUps <- true
			return nil
		}
		application.OptionalResource = &v1alpha1.Memcached{}
		application.OptionalSetup = func(context.Context, manager.Manager) error { return errSetUp }

		ended := make(chan error, 1)
		go func() {
			ended <- application.Run(ctx, cluster.Config, noMetrics, noProbes)
		}()
		Eventually(setUps).Should(Receive())
		Consistently(ended, "1s").ShouldNot(Receive())

		cluster.InstallCRDs("../../../deploy/memcached-controller/chart/generated/crds")
		Eventually(ended).Should(Receive(MatchError(errSetUp)))
		Expect(setUps).To(Receive())
	})

	It("points its default images at the mirror", func(ctx context.Context) {
		var image string
		application.Flags = func(flags *flag.FlagSet) {
			flags.StringVar(&image, "cache-image", "memcached:1", "")
		}

		err := application.Run(ctx, cluster.Config, noMetrics, noProbes, "--image-mirror=mirror.test")
		Expect(err).To(MatchError(errSetUp))
		Expect(image).To(Equal("mirror.test/library/memcached:1"))
	})

	DescribeTable("refuses a bad command line, and names",
		func(ctx context.Context, argument, wantMessage string) {
			Expect(application.Run(ctx, nil, argument)).To(MatchError(ContainSubstring(wantMessage)))
		},
		Entry("an unknown flag", "--namespace=a", "not defined: -namespace"),
		Entry("an empty namespace", "--namespaces=a,,b", `"" is not the name of a namespace`),
		Entry("an unknown log level", "--log-level=loud", `"loud"`),
		Entry("an argument that is no flag", "run", `unexpected argument "run"`),
	)
})
