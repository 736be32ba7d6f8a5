package cli

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("Restoring a cloud", func() {
	var cloud *infrastructurev1.OpenStack

	restoreSpec := func() *infrastructurev1.Restore {
		return kittest.Fetch[infrastructurev1.OpenStack](ctx, cluster, namespace, "cloud").Spec.Restore
	}
	reportKeystone := func(status metav1.ConditionStatus, reason string) {
		GinkgoHelper()
		reportStatus(cloud, common.Stalled, infrastructurev1.ReasonRestoreRefused, func() {
			cloud.Status.Services = []infrastructurev1.ServiceStatus{{Name: "keystone"}}
			meta.SetStatusCondition(&cloud.Status.Conditions,
				metav1.Condition{Type: "KeystoneReady", Status: status, Reason: reason, Message: "about " + reason})
		})
	}

	BeforeEach(func() {
		kind := infrastructurev1.GroupVersion.WithKind("OpenStack")
		spec := "{keystone: {}, backup: {url: 's3://backups', secretName: s3, passphraseSecretRef: {name: words}}}"
		Expect(cluster.Submit(ctx, kind, namespace, "cloud", spec)).To(Succeed())
		cloud = kittest.Fetch[infrastructurev1.OpenStack](ctx, cluster, namespace, "cloud")
	})

	It("is refused while it has its data", func() {
		reportKeystone(metav1.ConditionTrue, common.ReasonReady)
		Expect(failureOf("restore", "cloud")).To(MatchError(ContainSubstring("has lost no data")))
		Expect(restoreSpec()).To(BeNil())
	})

	It("does not use a spec.restore that was left from another cloud", func() {
		kittest.Edit(ctx, cluster, cloud, func() { cloud.Spec.Restore = &infrastructurev1.Restore{URL: "s3://old"} })
		reportKeystone(metav1.ConditionFalse, common.ReasonDataMissing)
		Expect(failureOf("restore", "cloud")).To(MatchError(ContainSubstring("remove it first")))
	})

	It("leaves no spec.restore behind if what is missing is no database", func() {
		reportKeystone(metav1.ConditionFalse, common.ReasonDataMissing)
		_, result := start(ctx, "", "restore", "cloud")
		Eventually(restoreSpec).ShouldNot(BeNil())
		reportKeystone(metav1.ConditionFalse, common.ReasonDataMissing)
		Eventually(result).Should(Receive(MatchError(ContainSubstring("do not have all that is missing"))))
		Expect(restoreSpec()).To(BeNil())
	})

	It("says why it failed, can be run again with a time, and then removes spec.restore", func() {
		reportKeystone(metav1.ConditionFalse, common.ReasonDataMissing)
		_, result := start(ctx, "", "restore", "cloud")
		Eventually(restoreSpec).ShouldNot(BeNil())
		Expect(restoreSpec()).To(And(HaveField("URL", "s3://backups"), HaveField("PassphraseSecretRef", Not(BeNil()))))
		reportKeystone(metav1.ConditionFalse, infrastructurev1.ReasonJobFailed)
		Eventually(result).Should(Receive(MatchError(ContainSubstring("keystone: about JobFailed"))))

		output, result := start(ctx, "", "restore", "cloud", "--at", "2030-01-01T12:00:00Z")
		Eventually(restoreSpec).Should(HaveField("NotAfter", Not(BeNil())))
		reportKeystone(metav1.ConditionFalse, infrastructurev1.ReasonJobRunning)
		Eventually(output).Should(gbytes.Say("about JobRunning"))
		Expect(restoreSpec()).NotTo(BeNil())

		reportKeystone(metav1.ConditionTrue, common.ReasonReady)
		Eventually(restoreSpec).Should(BeNil())
		Eventually(result).Should(Receive(BeNil()))
	})
})
