package plan_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

// passphraseSecrets returns the Secret of the passphrase, or "", for each pod that backs up or restores.
func passphraseSecrets(pods []corev1.PodSpec) []string {
	var names []string
	for _, pod := range pods {
		if pod.Containers[0].Name != build.BackupName {
			continue
		}
		name := ""
		for _, variable := range pod.Containers[0].Env {
			if variable.Name == "PASSPHRASE" {
				name = variable.ValueFrom.SecretKeyRef.Name
			}
		}
		names = append(names, name)
	}
	return names
}

// backupSchedules returns the schedule of each database, or only the minute of an hourly one.
func backupSchedules(spec string) map[string]string {
	schedules := map[string]string{}
	for name, cronJob := range planned[*batchv1.CronJob](spec) {
		if db, isBackup := strings.CutSuffix(name, "-backup"); isBackup {
			schedules[db] = strings.TrimSuffix(cronJob.Spec.Schedule, " * * * *")
		}
	}
	return schedules
}

var _ = Describe("Backups", func() {
	const encrypted = "backup: {url: 's3://a', passphraseSecretRef: {name: b}}"

	It("cover every database, at the predecessor's minutes", func() {
		Expect(backupSchedules(wholeCloud + ", backup: {url: 's3://a'}")).To(Equal(map[string]string{
			"magnum": "0", "placement": "0", "barbican": "5", "cinder": "10", "glance": "15", "heat": "20", "neutron": "25",
			"nova-api": "35", "nova-cell0": "35", "nova-cell1": "35", "keystone": "40",
		}))
	})

	DescribeTable("follow the spec",
		func(spec string, want map[string]string) { Expect(backupSchedules(spec)).To(Equal(want)) },
		Entry("with no url", wholeCloud+", backup: {schedule: '1 14 * * *'}", map[string]string{}),
		Entry("of one service", "keystone: {}, glance: {mysql: {url: 'pvc://a', schedule: '1 14 * * *'}}",
			map[string]string{"glance": "1 14 * * *"}),
		Entry("of backup before that of a service",
			"keystone: {mysql: {schedule: '1 14 * * *'}}, backup: {url: 's3://a', schedule: '0 41 * * * *'}",
			map[string]string{"keystone": "41"}),
	)

	DescribeTable("name the field that is wrong",
		func(spec, field string) {
			Expect(service.BackupFaults(&newCloud(spec).Spec)).To(ConsistOf(HaveField("Path", field)))
		},
		Entry(nil, wholeCloud+", backup: {schedule: '61 * * * *'}", "backup.schedule"),
		Entry(nil, "keystone: {}, nova: {mysql: {schedule: daily}}", "nova.mysql.schedule"),
		Entry(nil, "keystone: {}, backup: {url: 'gs://a'}", "backup.url"),
	)

	DescribeTable("save the keys along with their database",
		func(db string, want ...string) {
			cronJob := planned[*batchv1.CronJob](wholeCloud + ", " + encrypted)[db+"-backup"]
			volumes := cronJob.Spec.JobTemplate.Spec.Template.Spec.Volumes

			var mounted []string
			for _, volume := range volumes {
				if volume.Secret != nil {
					mounted = append(mounted, volume.Secret.SecretName)
				}
			}
			Expect(mounted).To(HaveExactElements(want))
		},
		Entry(nil, "keystone", "keystone-fernet", "keystone-credential", "keystone-init"),
		Entry(nil, "barbican", "barbican-kek"),
		Entry(nil, "heat", "heat-encryption"),
		Entry(nil, "glance"),
	)

	It("save the user's own file if the key is in that", func() {
		barbican := newBuilder("keystone: {}, barbican: {}", "barbican")
		barbican.Context.UserFiles = map[string]string{"barbican.conf": "[simple_crypto_plugin]\nkek = a"}
		Expect(barbican.SecretsToBackUp(barbican.Context)).To(ConsistOf("barbican-config"))
	})

	It("get the passphrase for every database, with keys or without", func() {
		var pods []corev1.PodSpec
		for _, cronJob := range planned[*batchv1.CronJob]("keystone: {}, glance: {}, nova: {}, " + encrypted) {
			pods = append(pods, cronJob.Spec.JobTemplate.Spec.Template.Spec)
		}
		Expect(passphraseSecrets(pods)).To(And(HaveLen(5), HaveEach("b")))
	})

	DescribeTable("are decrypted for a restore",
		func(spec, want string) {
			var pods []corev1.PodSpec
			for _, job := range planned[*batchv1.Job]("keystone: {}, " + spec) {
				pods = append(pods, job.Spec.Template.Spec)
			}
			Expect(passphraseSecrets(pods)).To(ConsistOf(want))
		},
		Entry("with its own passphrase",
			"restore: {url: 's3://a', passphraseSecretRef: {name: own}}, backup: {passphraseSecretRef: {name: b}}", "own"),
		Entry("or else with that of the backups", "restore: {url: 's3://a'}, backup: {passphraseSecretRef: {name: b}}", "b"),
		Entry("or with none", "restore: {url: 's3://a'}", ""),
	)

	It("start only when there is a schema, and are suspended during a migration", func() {
		s := newService("keystone: {}, "+encrypted, "keystone")
		backups := plan.Backup(s.Databases[0], "image")
		outcome := &plan.Outcome{Service: s, Prepared: true}
		Expect(backups.CronJobToApply(outcome, false)).To(BeNil())

		s.Status.Image = s.Image
		s.Databases[0].Contents.Populated = true
		Expect(backups.CronJobToApply(outcome, false).Spec.Suspend).To(HaveValue(BeFalse()))

		outcome.Migrating = true
		Expect(backups.CronJobToApply(outcome, true).Spec.Suspend).To(HaveValue(BeTrue()))
	})

	DescribeTable("report the most severe finding",
		func(status metav1.ConditionStatus, want string, reasons ...string) {
			var findings []plan.BackupFinding
			for _, reason := range reasons {
				findings = append(findings, plan.BackupFinding{Reason: reason, Harmless: reason == "WriteOnly"})
			}
			condition := plan.BackupCondition([]string{"keystone"}, findings)
			Expect(condition.Status).To(Equal(status))
			Expect(condition.Reason).To(Equal(want))
		},
		Entry(nil, metav1.ConditionTrue, "OnSchedule"),
		Entry(nil, metav1.ConditionTrue, "WriteOnly", "WriteOnly"),
		Entry(nil, metav1.ConditionFalse, "NotEncrypted", "WriteOnly", "NotEncrypted"),
		Entry(nil, metav1.ConditionFalse, "BackupFailed", "NotEncrypted", "BackupFailed", "KeysNotBackedUp"),
		Entry(nil, metav1.ConditionFalse, "Stale", "DataMissing", "Stale"),
	)
})
