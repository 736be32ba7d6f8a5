package rotation_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/rotation"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var _ = Describe("A login's Secret", func() {
	var (
		login  = rotation.Login{PasswordKey: "password", UserPrefix: "heat"}
		cloud  *v1alpha1.OpenStack
		state  *v1alpha1.PasswordRotation
		secret *corev1.Secret
	)
	BeforeEach(func() {
		cloud = &v1alpha1.OpenStack{}
		state = &cloud.Status.Layout.PasswordRotation
		*state = v1alpha1.PasswordRotation{Request: "one", Phase: v1alpha1.RotationOverlapping}
		secret = build.Secret(build.Identity(cloud, "a", "a"), "a", map[string]string{"username": "heat", "password": "old"})
	})

	It("is rotated once for each request, and keeps the login before", func() {
		Expect(rotation.Previous(cloud, secret)).To(BeZero())
		Expect(login.Rotate(secret, cloud, "", "new")).To(BeTrue())
		Expect(login.Rotate(secret, cloud, "", "newer")).To(BeFalse())
		Expect(build.Entries(secret)).To(And(
			HaveKeyWithValue("password", "new"),
			HaveKeyWithValue("username", HavePrefix("heat-")),
		))
		Expect(rotation.Previous(cloud, secret)).To(Equal(rotation.Former{Username: "heat", Password: "old", Overlaps: true}))

		state.Phase = v1alpha1.RotationRevoking
		Expect(rotation.Previous(cloud, secret)).To(Equal(rotation.Former{Username: "heat", Password: "old", Revoking: true}))

		By("not bringing the old one back for the next request")
		*state = v1alpha1.PasswordRotation{Request: "two", Phase: v1alpha1.RotationOverlapping}
		Expect(rotation.Previous(cloud, secret).Overlaps).To(BeFalse())
		Expect(login.Rotate(secret, cloud, "", "newer")).To(BeTrue())
		Expect(rotation.Previous(cloud, secret).Username).NotTo(BeElementOf("heat", string(secret.Data["username"])))
	})

	It("is left alone if the user has copied its password, or has created it", func() {
		Expect(login.Rotate(secret, cloud, "password = old", "new")).To(BeFalse())
		secret.Labels = nil
		Expect(login.Rotate(secret, cloud, "", "new")).To(BeFalse())
	})
})
