package main

import (
	"context"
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
	RunSpecs(t, "Example")
}

var _ = It("A website is Ready when it answers, repaired when edited, and quiet at rest", func() {
	ctx := context.Background()
	application := newApp(kittest.AddressOf)
	scheme, err := application.Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster := kittest.Start(scheme, "generated/example.flotilla.dev_websites.yaml")
	namespace := kittest.Namespace(ctx, cluster)
	running := cluster.Run(ctx, application, namespace, "generated/role.yaml")

	site := &api.Website{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shop"},
		Spec:       api.WebsiteSpec{Page: "open"},
	}
	Expect(cluster.Create(ctx, site)).To(Succeed())
	kittest.Await(ctx, cluster, site, common.Ready, "ServersNotReady")

	budget := kittest.Fetch[policyv1.PodDisruptionBudget](ctx, cluster, namespace, "website-shop")
	kittest.Edit(ctx, cluster, site, func() { site.Spec.Replicas = 1 })
	kittest.AwaitGone(ctx, cluster, budget)

	// Nothing runs pods here, so a server in the test stands for one.
	server := httptest.NewServer(http.HandlerFunc(func(
		writer http.ResponseWriter, _ *http.Request,
	) {
		_, _ = writer.Write([]byte("open"))
	}))
	DeferCleanup(server.Close)
	servers := kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "website-shop")
	cluster.RunPod(ctx, namespace, "one", servers.Spec.Template, server.Listener.Addr().String())
	cluster.RollOut(ctx, servers)
	kittest.Await(ctx, cluster, site, common.Ready, "Ready")

	page := kittest.Fetch[corev1.ConfigMap](ctx, cluster, namespace, "website-shop")
	kittest.Edit(ctx, cluster, page, func() { page.Data["index.html"] = "defaced" })
	Eventually(kittest.Fetch[corev1.ConfigMap]).WithArguments(ctx, cluster, namespace, page.Name).Should(HaveField(
		"Data", HaveKeyWithValue("index.html", "open"),
	))
	running.ExpectNoWrites()

	kittest.Edit(ctx, cluster, site, func() { site.Spec.Page = "closed" })
	kittest.Await(ctx, cluster, site, common.Ready, "PageNotServed")
})
