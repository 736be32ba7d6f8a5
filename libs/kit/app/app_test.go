package app_test

import (
	"context"
	"errors"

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
	cluster, ended := kittest.Start(scheme), make(chan error, 1)
	go func() {
		ended <- application.Run(ctx, cluster.Config, "--metrics-bind-address=0", "--health-probe-bind-address=0")
	}()
	Consistently(ended, "1s").ShouldNot(Receive())
	cluster.InstallCRDs("../../../deploy/mcrouter-controller/chart/generated/crds")
	Eventually(ended).Should(Receive(MatchError(errStarted)))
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
