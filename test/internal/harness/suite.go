// Package harness drives the kind cluster for the suites in test/e2e, test/cloud, test/faults and test/upgrade.
//
// Start with RunSuite in suite.go, and then Sandbox in sandbox.go: a namespace in which a spec creates its
// resources, and from which it connects to them. The other files each cover one service or one kind of fault.
// A function that returns no error fails the current spec instead.
package harness

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// Root is the repository's root, relative to the working directory of a suite.
const Root = "../../"

// FastPolling is the polling interval for waits whose duration is measured.
const FastPolling = 25 * time.Millisecond

const controlPlaneNode = "flotilla-control-plane"

// Cluster is an administrator's client. RunSuite sets it before any spec runs.
var Cluster client.Client

// Slow labels the end-to-end specs that `make test` leaves to `make e2e-slow`. A slow spec must not depend
// on a quick one in the same Ordered container, nor the other way round, because either set runs alone.
var Slow = Label("slow")

var ctx = context.Background()

// RunSuite runs the specs that match Ginkgo's label filter and need only the controllers in FLOTILLA_CONTROLLERS.
func RunSuite(t *testing.T, title string) {
	g := NewWithT(t)

	// Only test/cluster/suite.sh sets the variable. Without this check, a plain `go test` would act on
	// whichever cluster the shell points at.
	controllers := strings.Fields(os.Getenv("FLOTILLA_CONTROLLERS"))
	g.Expect(controllers).NotTo(BeEmpty(), "run this suite with make: see docs/development.md")

	log.SetLogger(GinkgoLogr)
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		clientscheme.AddToScheme,
		monitoringv1.AddToScheme,
		v1alpha1.AddToScheme,
		v1beta1.AddToScheme,
		redisv1alpha1.AddToScheme,
		identityv1.AddToScheme,
		replicationv1.AddToScheme,
		gatewayv1.Install,
	)
	g.Expect(builder.AddToScheme(scheme)).To(Succeed())

	server, err := config.GetConfig()
	g.Expect(err).NotTo(HaveOccurred())
	Cluster, err = client.New(server, client.Options{Scheme: scheme})
	g.Expect(err).NotTo(HaveOccurred())

	RegisterFailHandler(Fail)
	// The timeout is long because it only ends a spec that has failed. It is not a speed target.
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)

	suite, reporter := GinkgoConfiguration()
	filter := "controller: isSubsetOf {" + strings.Join(controllers, ", ") + "}"
	if suite.LabelFilter != "" {
		filter += " && (" + suite.LabelFilter + ")"
	}
	suite.LabelFilter = filter
	RunSpecs(t, title, suite, reporter)
}

// Strict labels the specs that need NetworkPolicies to be enforced, and so run only in `make e2e-strict`.
var Strict = Label("strict")

// Needs labels specs with the controllers that they need.
func Needs(controllers ...Controller) Labels {
	var labels Labels
	for _, name := range controllers {
		labels = append(labels, "controller:"+string(name))
	}
	return labels
}

// Env returns an environment variable that .cluster/env or a script in test/cluster has set.
func Env(name string) string {
	GinkgoHelper()
	value := os.Getenv(name)
	Expect(value).NotTo(BeEmpty(), "%s is not set", name)
	return value
}

// Image returns the full name of a locally built image, such as "openstack-nova:next".
func Image(name string) string {
	GinkgoHelper()
	return Env("FLOTILLA_REPOSITORY") + "/" + name
}
