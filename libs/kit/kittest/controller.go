package kittest

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/kit/app"
)

// Controller is an app that runs in the test's process.
type Controller struct {
	// Writes records what it sends to the API server.
	Writes

	app    app.App
	config *rest.Config
	// args are the arguments that it gets at every start.
	args []string
	stop func()
}

// Run runs an app with args until the end of the spec. The app is confined to namespace. It has a
// Role with the rules of the ClusterRole in roleFile, so a missing RBAC marker fails the spec.
func (c *Cluster) Run(
	ctx context.Context, application app.App, namespace, roleFile string, args ...string,
) *Controller {
	ginkgo.GinkgoHelper()
	user := application.Name + "-controller"
	c.grant(ctx, user, namespace, readRules(roleFile))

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

func readRules(roleFile string) []rbacv1.PolicyRule {
	ginkgo.GinkgoHelper()
	text, err := os.ReadFile(roleFile)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	var role rbacv1.ClusterRole
	gomega.Expect(yaml.UnmarshalStrict(text, &role)).To(gomega.Succeed())
	return role.Rules
}

// grant gives user those rights in namespace, and waits until the API server honours them.
func (c *Cluster) grant(ctx context.Context, user, namespace string, rules []rbacv1.PolicyRule) {
	ginkgo.GinkgoHelper()
	meta := metav1.ObjectMeta{Namespace: namespace, Name: user}

	role := &rbacv1.Role{ObjectMeta: meta, Rules: rules}
	gomega.Expect(c.Create(ctx, role)).To(gomega.Succeed())

	binding := &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	}
	gomega.Expect(c.Create(ctx, binding)).To(gomega.Succeed())

	// Every controller's role has this right.
	mayListPods := func(g gomega.Gomega) bool {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               user,
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "list", Resource: "pods"},
		}}
		g.Expect(c.Create(ctx, review)).To(gomega.Succeed())
		return review.Status.Allowed
	}
	gomega.Eventually(mayListPods).Should(gomega.BeTrue())
}

// Start starts a stopped controller with args. It remembers nothing of its earlier run, including
// the args of that run.
func (c *Controller) Start(args ...string) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})

	go func() {
		defer close(done)
		defer ginkgo.GinkgoRecover()

		err := c.app.Run(ctx, c.config, slices.Concat(c.args, args)...)
		// An app that is stopped while it starts returns an error, which is no failure.
		if ctx.Err() == nil {
			gomega.Expect(err).NotTo(gomega.HaveOccurred())
		}
	}()

	c.stop = func() {
		cancel()
		<-done
	}
}

// Stop stops the controller, and waits until it has stopped.
func (c *Controller) Stop() {
	c.stop()
}

// ExpectNoWrites waits until the controller stops writing. It then restarts the controller with args,
// and checks that it reconciles without writing anything.
func (c *Controller) ExpectNoWrites(args ...string) {
	ginkgo.GinkgoHelper()
	writesInHalfASecond := func() []string {
		c.Take()
		time.Sleep(500 * time.Millisecond)
		return c.Take()
	}
	gomega.Eventually(writesInHalfASecond).Should(gomega.BeEmpty(), "the controller never stops writing")

	c.Stop()
	before := reconcileCount()
	c.Start(args...)

	gomega.Eventually(reconcileCount).
		Should(gomega.BeNumerically(">", before), "the restarted controller reconciled nothing")
	gomega.Consistently(c.Take, time.Second).
		Should(gomega.BeEmpty(), "the controller wrote after a restart")
}

// reconcileCount returns the number of reconciliations that have ended in this process.
func reconcileCount() float64 {
	families, err := metrics.Registry.Gather()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	var total float64
	for _, family := range families {
		if family.GetName() != "controller_runtime_reconcile_total" {
			continue
		}
		for _, series := range family.GetMetric() {
			total += series.GetCounter().GetValue()
		}
	}
	return total
}
