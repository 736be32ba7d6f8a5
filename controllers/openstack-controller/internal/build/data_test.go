package build_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

func passphraseOf(pod corev1.PodTemplateSpec) string {
	for _, variable := range pod.Spec.Containers[0].Env {
		if variable.Name == "PASSPHRASE" {
			return variable.ValueFrom.SecretKeyRef.Name
		}
	}
	return ""
}

var _ = It("gives the passphrase to the backups of every database, with keys or without", func() {
	var passphrases []string
	for _, job := range all[*batchv1.CronJob]("keystone: {}, glance: {}, nova: {}, backup: {url: 's3://a', passphraseSecretRef: {name: b}}") {
		if job.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Name == build.BackupName {
			passphrases = append(passphrases, passphraseOf(job.Spec.JobTemplate.Spec.Template))
		}
	}
	Expect(passphrases).To(And(HaveLen(5), HaveEach("b")))
})

var _ = DescribeTable("A restore opens a dump",
	func(spec, want string) {
		var passphrases []string
		for _, job := range all[*batchv1.Job]("keystone: {}, " + spec) {
			if job.Spec.Template.Spec.Containers[0].Name == build.BackupName {
				passphrases = append(passphrases, passphraseOf(job.Spec.Template))
			}
		}
		Expect(passphrases).To(ConsistOf(want))
	},
	Entry("with its own passphrase",
		"restore: {url: 's3://a', passphraseSecretRef: {name: own}}, backup: {passphraseSecretRef: {name: b}}", "own"),
	Entry("or else with that of the backups", "restore: {url: 's3://a'}, backup: {passphraseSecretRef: {name: b}}", "b"),
	Entry("or with none", "restore: {url: 's3://a'}", ""),
)

var _ = DescribeTable("A step that the first release recorded stays done",
	func(spec, recorded string) {
		keystone := build.NewService(cloud(spec), service.Keystone)
		keystone.Image, keystone.Context.DatabaseURLs = "image", []string{"database"}
		bootstrap := keystone.StepsOf(keystone.Context, service.Always)[0]
		Expect(keystone.StepDone(bootstrap, recorded)).To(BeTrue())
		keystone.Image = "newer"
		Expect(keystone.StepDone(bootstrap, recorded)).To(BeFalse())
	},
	Entry("with no public URL", "keystone: {}", "6e7b453395"),
	Entry("with one", "keystone: {ingress: {host: a.b}}", "cdef864f27"),
)
