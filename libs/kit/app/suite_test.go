package app_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const (
	noMetrics = "--metrics-bind-address=0"
	noProbes  = "--health-probe-bind-address=0"
)

// cluster starts without any CRD.
var cluster *kittest.Cluster

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "app")
}

var _ = BeforeSuite(func() {
	scheme, err := newApp().Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme)
})

// newApp returns an app that has no controller.
func newApp() app.App {
	return app.App{
		Name:        "test",
		AddToScheme: v1alpha1.AddToScheme,
		Setup:       func(context.Context, manager.Manager) error { return nil },
	}
}
