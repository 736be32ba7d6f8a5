package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// expectClaimFollowsSpec creates parent with a mistake in volume, which points into its spec, and corrects it.
func expectClaimFollowsSpec(claimName string, parent common.Resource, volume *v1alpha1.Volume) {
	current := func() *corev1.PersistentVolumeClaim {
		claim := fetchClaim(claimName)
		if claim.DeletionTimestamp != nil {
			// In a real cluster, the controller that protects claims in use does this.
			edit(claim, func() { claim.Finalizers = nil })
		}
		return claim
	}
	askFor := func(class v1alpha1.ObjectName, size string) {
		edit(parent, func() {
			*volume = v1alpha1.Volume{StorageClassName: class, Size: new(resource.MustParse(size))}
		})
	}

	*volume = v1alpha1.Volume{StorageClassName: "fats", Size: new(resource.MustParse("100Ti"))}
	Expect(cluster.Create(ctx, parent)).To(Succeed())
	Expect(current().Spec.StorageClassName).To(HaveValue(Equal("fats")))

	askFor("fast", "100Ti")
	Eventually(current).Should(HaveField("Spec.StorageClassName", HaveValue(Equal("fast"))))
	askFor("fast", "100Gi")
	Eventually(func() string { return current().Spec.Resources.Requests.Storage().String() }).Should(Equal("100Gi"))
	askFor("", "100Gi")
	Eventually(current).Should(HaveField("Spec.StorageClassName", BeNil()))

	bindClaim(claimName)
	bound := current()
	askFor("other", "100Gi")
	await(parent, common.Stalled, "VolumeUnchanged")
	Expect(current()).To(Equal(bound))

	By("labelling the resource, and undoing that")
	edit(parent, func() { parent.SetLabels(map[string]string{"team": "infra", labels.Name: "mine"}) })
	Eventually(current).Should(HaveField("Labels", labels.Merge(bound.Labels, map[string]string{"team": "infra"})))
	edit(parent, func() { parent.SetLabels(nil) })
	Eventually(current).Should(HaveField("Labels", bound.Labels))
}

var _ = It("creates a claim again when the spec is corrected, until it is bound", func() {
	runController()

	By("correcting the database's")
	cloud := cloudWithOwnServer()
	expectClaimFollowsSpec("mariadb", cloud, &cloud.Spec.Database.Volume)

	By("correcting a broker's")
	createSecret("login", map[string]string{"username": "user", "password": "words"})
	broker := &v1alpha1.Rabbitmq{ObjectMeta: named("a"), Spec: v1alpha1.RabbitmqSpec{AuthSecret: "login"}}
	expectClaimFollowsSpec("rabbitmq-a", broker, &broker.Spec.Volume)
})
