package kittest

import (
	"context"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/kit/app"
)

// Writes records the requests of a client that can change something.
type Writes struct {
	mutex sync.Mutex
	seen  []string
}

// Watch returns a copy of config whose writes are recorded.
func (w *Writes) Watch(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method != http.MethodGet {
				w.mutex.Lock()
				w.seen = append(w.seen, request.Method+" "+request.URL.Path)
				w.mutex.Unlock()
			}
			return next.RoundTrip(request)
		})
	})
	return config
}

// Take returns the writes since it was last called.
func (w *Writes) Take() []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	seen := w.seen
	w.seen = nil
	return seen
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// Controller is an app that runs in the test's process.
type Controller struct {
	Writes

	app    app.App
	config *rest.Config
	args   []string
	stop   func()
}

// Run runs an app until the end of the current spec. It is confined to namespace,
// with a plain Role that has the rules of the ClusterRole in roleFile, so a rule
// that is missing there fails the test.
func (c *Cluster) Run(
	ctx context.Context, application app.App, namespace, roleFile string, args ...string,
) *Controller {
	ginkgo.GinkgoHelper()
	text, err := os.ReadFile(roleFile)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	var generated rbacv1.ClusterRole
	gomega.Expect(yaml.UnmarshalStrict(text, &generated)).To(gomega.Succeed())

	user := application.Name + "-controller"
	c.grant(ctx, user, namespace, generated.Rules)
	controller := &Controller{
		app:  application,
		args: []string{"--metrics-bind-address=0", "--health-probe-bind-address=0", "--namespaces=" + namespace},
	}
	controller.config = controller.Watch(c.Config)
	controller.config.Impersonate.UserName = user
	controller.Start(args...)
	ginkgo.DeferCleanup(controller.Stop)
	return controller
}

func (c *Cluster) grant(ctx context.Context, user, namespace string, rules []rbacv1.PolicyRule) {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: user}
	for _, object := range []client.Object{
		&rbacv1.Role{ObjectMeta: meta, Rules: rules},
		&rbacv1.RoleBinding{
			ObjectMeta: meta,
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: user},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
		},
	} {
		gomega.Expect(c.Create(ctx, object)).To(gomega.Succeed())
	}
	gomega.Eventually(func() (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               user,
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "list", Resource: "pods"},
		}}
		err := c.Create(ctx, review)
		return review.Status.Allowed, err
	}).Should(gomega.BeTrue())
}

// Start starts a stopped controller, with no memory of its earlier run.
func (c *Controller) Start(args ...string) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer ginkgo.GinkgoRecover()
		if err := c.app.Run(ctx, c.config, slices.Concat(c.args, args)...); ctx.Err() == nil {
			gomega.Expect(err).NotTo(gomega.HaveOccurred())
		}
	}()
	c.stop = func() {
		cancel()
		<-done
	}
}

// Stop stops the controller and waits for it.
func (c *Controller) Stop() { c.stop() }

// ExpectNoWrites waits for the writes under way, then checks that there are no more:
// neither at rest, nor after a restart with args.
func (c *Controller) ExpectNoWrites(args ...string) {
	ginkgo.GinkgoHelper()
	gomega.Eventually(func() []string {
		c.Take()
		time.Sleep(500 * time.Millisecond)
		return c.Take()
	}).Should(gomega.BeEmpty(), "the controller never stops writing")

	c.Stop()
	before := reconcileCount()
	c.Start(args...)
	gomega.Eventually(reconcileCount).Should(
		gomega.BeNumerically(">", before), "the restarted controller reconciled nothing",
	)
	gomega.Consistently(c.Take, time.Second).Should(gomega.BeEmpty(), "the controller wrote after a restart")
}

// reconcileCount counts the reconciliations that have ended in this process.
func reconcileCount() (total float64) {
	families, err := metrics.Registry.Gather()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	for _, family := range families {
		if family.GetName() == "controller_runtime_reconcile_total" {
			for _, series := range family.GetMetric() {
				total += series.GetCounter().GetValue()
			}
		}
	}
	return total
}
