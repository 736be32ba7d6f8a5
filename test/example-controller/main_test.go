package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/example-controller/api"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "example-controller")
}

// startServer serves page until the end of the spec, and returns its address. It stands in for a pod,
// because nothing runs pods in the test cluster.
func startServer(page string) string {
	server := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(writer, page)
	}))
	DeferCleanup(server.Close)
	return server.Listener.Addr().String()
}

var _ = Describe("A Website", func() {
	It("is Ready when its servers have the page, and is repaired when it is edited", func(ctx context.Context) {
		const name = "website-shop"

		application := newApp(kittest.AddressOf)
		scheme, err := application.Scheme()
		Expect(err).NotTo(HaveOccurred())
		cluster := kittest.Start(scheme, "generated/example.flotilla.dev_websites.yaml")
		namespace := kittest.Namespace(ctx, cluster)
		running := cluster.Run(ctx, application, namespace, "generated/role.yaml")

		By("waiting for its pods")
		site := &api.Website{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shop"},
			Spec:       api.WebsiteSpec{Page: "open"},
		}
		Expect(cluster.Create(ctx, site)).To(Succeed())
		kittest.Await(ctx, cluster, site, common.Ready, "ServersNotReady")

		By("deleting a child that is no longer wanted")
		budget := kittest.Fetch[policyv1.PodDisruptionBudget](ctx, cluster, namespace, name)
		kittest.Edit(ctx, cluster, site, func() { site.Spec.Replicas = 1 })
		kittest.AwaitGone(ctx, cluster, budget)

		By("becoming Ready once its pod serves the page")
		deployment := kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, name)
		cluster.RunPod(ctx, namespace, "one", deployment.Spec.Template, startServer("open"))
		cluster.RollOut(ctx, deployment)
		kittest.Await(ctx, cluster, site, common.Ready, "Ready")

		By("repairing an edited child, and then writing nothing")
		configMap := kittest.Fetch[corev1.ConfigMap](ctx, cluster, namespace, name)
		kittest.Edit(ctx, cluster, configMap, func() { configMap.Data["index.html"] = "edited" })
		Eventually(func() map[string]string {
			return kittest.Fetch[corev1.ConfigMap](ctx, cluster, namespace, name).Data
		}).Should(HaveKeyWithValue("index.html", "open"))
		running.ExpectNoWrites()

		By("waiting again when its pod does not serve a changed page")
		kittest.Edit(ctx, cluster, site, func() { site.Spec.Page = "closed" })
		kittest.Await(ctx, cluster, site, common.Ready, "PageNotServed")
	})
})
