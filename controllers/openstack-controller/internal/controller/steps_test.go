package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("runs no step for a new public URL", func() {
	cluster.Run(ctx, App(noEnv), namespace, role)
	cloud := submit("keystone: {}")
	deployed("keystone")
	kittest.Await(ctx, cluster, cloud, "KeystoneReady", "MemcachedNotReady")
	for url, change := range map[string]func(){
		"https://a.b/v3": func() { cloud.Spec.Keystone = &v1alpha1.Keystone{Ingress: &v1alpha1.Ingress{Host: "a.b"}} },
		"https://c.d/v3": func() { cloud.Spec.Keystone.PublicURL = "https://c.d" },
	} {
		kittest.Edit(ctx, cluster, cloud, change)
		Eventually(func() (string, error) {
			err := kittest.Reload(ctx, cluster, cloud)
			return cloud.Status.Endpoint, err
		}).Should(Equal(url))
		Expect(jobs("keystone")).To(BeEmpty())
	}
})
