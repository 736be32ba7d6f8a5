package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// createAsEarlierRelease creates the router with the status that a release with only hashing Jump left.
func (f *fixture) createAsEarlierRelease() {
	GinkgoHelper()
	f.router.Spec.Suspend = true
	f.create()
	f.await(common.Ready, "Suspended")

	f.router.Status.Engine = v1alpha1.EngineMemcachedProxy
	Expect(cluster.Status().Update(ctx, f.router)).To(Succeed())
	f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Suspend = false })
	f.await(common.Reconciling, "RoutersNotReady")
}

var _ = Describe("The hashing of a router", func() {
	const mcrouterHashing = `["name"]="Ch3"`
	var f *fixture
	BeforeEach(func() {
		f = newFixture()
		f.router.Spec.Pools = poolOf("one:1", "two:1")
	})

	It("is Mcrouter for a new one", func() {
		f.create()
		f.await(common.Reconciling, "RoutersNotReady")
		Expect(f.router.Status.Hashing).To(Equal(v1alpha1.HashingMcrouter))
		Expect(getFiles()["routes.lua"]).To(ContainSubstring(mcrouterHashing))
	})

	It("stays Jump for one that has served with that, until it may flush its servers", func() {
		f.createAsEarlierRelease()
		Expect(f.router.Status.Hashing).To(Equal(v1alpha1.HashingJump))
		f.controller.ExpectNoWrites()

		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Hashing = v1alpha1.HashingMcrouter })
		Expect(f.await(common.Stalled, "ChangingHashing")).To(ContainSubstring("set spec.allowFlushAll"))
		Expect(f.router.Status.Hashing).To(Equal(v1alpha1.HashingJump))
		Expect(getFiles()["routes.lua"]).NotTo(ContainSubstring(mcrouterHashing))
	})

	It("stays Jump through a route that hashes nothing, and through the loss of its status", func() {
		f.router.Spec.Route = "NullRoute"
		f.createAsEarlierRelease()
		Expect(f.router.Status.Hashing).To(Equal(v1alpha1.HashingJump))

		f.router.Status = v1alpha1.McrouterStatus{}
		Expect(cluster.Status().Update(ctx, f.router)).To(Succeed())
		f.editSpec(func(spec *v1alpha1.McrouterSpec) { spec.Route = "PoolRoute|a" })
		f.await(common.Reconciling, "RoutersNotReady")
		Expect(f.router.Status.Hashing).To(Equal(v1alpha1.HashingJump))
	})

	It("changes at once if that moves no key", func() {
		f.router.Spec.Route = "AllSyncRoute|Pool|a"
		f.router.Spec.Hashing = v1alpha1.HashingMcrouter
		f.createAsEarlierRelease()
		Expect(f.router.Status.Hashing).To(Equal(v1alpha1.HashingMcrouter))
	})
})

var _ = It("A router imports from the ConfigMap that it names, and follows its changes", func() {
	f := newFixture()
	f.router.Spec = v1alpha1.McrouterSpec{
		Config:          `{"pools": {"a": {"servers": "@import(file:/etc/hosts.json,@split(none:1, ))"}}, "route": "Pool|a"}`,
		ConfigParams:    map[string]string{"port": "7"},
		ImportConfigMap: "files",
	}
	f.create()
	Expect(f.await(common.Stalled, "InvalidSpec")).To(ContainSubstring(`names "files", which does not exist`))

	files := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "files"},
		Data:       map[string]string{"hosts.json": `["first:%port%"]`},
	}
	Expect(cluster.Create(ctx, files)).To(Succeed())
	f.await(common.Reconciling, "RoutersNotReady")
	Expect(getFiles()["routes.lua"]).To(ContainSubstring(`"first:7"`))

	kittest.Edit(ctx, cluster, files, func() { files.Data["hosts.json"] = "[\n\"second\"]" })
	Expect(f.await(common.Stalled, "InvalidSpec")).To(HavePrefix("imported file hosts.json, line 2, column 1"))
	Expect(getFiles()["routes.lua"]).To(ContainSubstring(`"first:7"`))
})
