package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("makes the database's and the brokers' claims again when the spec is corrected, until they are bound", func() {
	cluster.Run(ctx, App(noEnv), namespace, role)
	createSecret("login", map[string]string{"username": "user", "password": "words"})
	cloud := &v1alpha1.OpenStack{ObjectMeta: named("cloud"), Spec: v1alpha1.OpenStackSpec{Keystone: &v1alpha1.Keystone{}}}
	broker := &v1alpha1.Rabbitmq{ObjectMeta: named("a"), Spec: v1alpha1.RabbitmqSpec{AuthSecret: "login"}}

	for _, each := range []struct {
		claim  string
		parent common.Resource
		volume *v1alpha1.Volume
	}{{"mariadb", cloud, &cloud.Spec.Database.Volume}, {"rabbitmq-a", broker, &broker.Spec.Volume}} {
		By("correcting " + each.claim)
		current := func() *corev1.PersistentVolumeClaim {
			claim := kittest.Fetch[corev1.PersistentVolumeClaim](ctx, cluster, namespace, each.claim)
			if claim.DeletionTimestamp != nil {
				// As the controller that protects claims in use would.
				kittest.Edit(ctx, cluster, claim, func() { claim.Finalizers = nil })
			}
			return claim
		}
		ask := func(class v1alpha1.ObjectName, size string) {
			kittest.Edit(ctx, cluster, each.parent, func() {
				*each.volume = v1alpha1.Volume{StorageClassName: class, Size: new(resource.MustParse(size))}
			})
		}
		*each.volume = v1alpha1.Volume{StorageClassName: "fats", Size: new(resource.MustParse("100Ti"))}
		Expect(cluster.Create(ctx, each.parent)).To(Succeed())
		Expect(current().Spec.StorageClassName).To(HaveValue(Equal("fats")))

		ask("fast", "100Ti")
		Eventually(current).Should(HaveField("Spec.StorageClassName", HaveValue(Equal("fast"))))
		ask("fast", "100Gi")
		Eventually(func() string { return current().Spec.Resources.Requests.Storage().String() }).Should(Equal("100Gi"))
		ask("", "100Gi")
		Eventually(current).Should(HaveField("Spec.StorageClassName", BeNil()))

		bindClaim(each.claim)
		bound := current()
		ask("other", "100Gi")
		kittest.Await(ctx, cluster, each.parent, common.Stalled, "VolumeUnchanged")
		Expect(current()).To(Equal(bound))
	}
})
