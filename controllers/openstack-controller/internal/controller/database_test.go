package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A cloud's database server", func() {
	var controller *kittest.Controller
	BeforeEach(func() { controller = runController() })

	It("keeps someone else's user of the same name, if it is external", func() {
		name := namespace + "_keystone"
		theirs := database.Account{Address: root.Address, User: name, Password: "theirs", Database: name}
		Expect(theirs.Ensure(ctx, root, false)).To(Succeed())

		cloud := submit("keystone: {}")
		Expect(await(cloud, common.Stalled, "DatabaseRefused")).To(ContainSubstring("Secret keystone-mysql"))
		Expect(theirs.Inspect(ctx)).To(BeZero())
	})

	DescribeTable("gets any password exactly as it is",
		func(password string) {
			createSecret("keystone-mysql", map[string]string{
				"USER":     namespace + "'",
				"PASSWORD": password,
				"DATABASE": namespace + "`%",
			})
			await(submit("keystone: {}"), "KeystoneReady", "JobRunning")
			Expect(execute("keystone", createTable)).To(Succeed())
		},
		Entry(nil, "abc #def"),
		Entry(nil, "123456"),
		Entry(nil, "a$b'c@/%"),
		Entry(nil, `?\'; --`),
	)

	It("is restricted if it is built in, never shrinks, and does not hold up the cloud's deletion", func() {
		cloud := cloudWithOwnServer()
		Expect(cluster.Create(ctx, cloud)).To(Succeed())
		await(cloud, "KeystoneReady", "DatabaseStarting")
		server := kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "mariadb")
		expectRestricted(server.Spec.Template)
		controller.ExpectNoWrites()

		By("staying as it is while a new image is checked, or an external server does not work")
		edit(cloud, func() { cloud.Spec.Database.Image = "newer" })
		await(cloud, common.Reconciling, "JobRunning")
		expectRestricted(jobs("mariadb-trial")[0].Spec.Template)

		external := &v1alpha1.ExternalDatabase{Host: "127.0.0.1", AdminSecretName: "absent"}
		edit(cloud, func() { cloud.Spec.Database = v1alpha1.Database{External: external} })
		await(cloud, common.Stalled, "SecretMissing")
		Expect(kittest.Fetch[appsv1.StatefulSet](ctx, cluster, namespace, "mariadb")).To(Equal(server))

		By("refusing a smaller size")
		bindClaim("mariadb")
		edit(cloud, func() {
			cloud.Spec.Database.External = nil
			cloud.Spec.Database.Size = new(resource.MustParse("1Gi"))
		})
		Expect(await(cloud, common.Stalled, "VolumeUnchanged")).To(HavePrefix("spec.database.size: volumes cannot shrink"))

		By("letting the cloud go without the controller")
		controller.Stop()
		Expect(cluster.Delete(ctx, cloud)).To(Succeed())
		expectAbsent(cloud)
		Expect(fetchSecret("mariadb").OwnerReferences).To(BeEmpty())
	})
})
