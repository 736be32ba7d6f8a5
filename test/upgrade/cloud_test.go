package upgrade

import (
	"crypto/rand"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

const backupURL = "s3://backups/clouds"

// keptCloud is a cloud of the earlier commit. Keystone encrypts a credential, so reading one back shows that both the
// database and the keys are intact.
type keptCloud struct {
	box          harness.Sandbox
	bucket       harness.Bucket
	credentialID string
	secret       string
}

func newKeystoneCloud(box harness.Sandbox) *v1alpha1.OpenStack {
	cloud := &v1alpha1.OpenStack{ObjectMeta: box.Meta("kept")}
	cloud.Spec.Keystone = &v1alpha1.Keystone{}
	cloud.Spec.Keystone.Workers = 1
	return cloud
}

func (k *keptCloud) fetch() *v1alpha1.OpenStack {
	return harness.Fetch[v1alpha1.OpenStack](k.box.Namespace, "kept")
}

// store creates the cloud with a credential, and backs it up with the earlier commit's program.
func (k *keptCloud) store(box harness.Sandbox) (check func()) {
	k.box = box
	k.bucket = box.StartBucket()
	k.bucket.CreateSecret(box.Namespace)

	cloud := newKeystoneCloud(box)
	cloud.Spec.BackupPods.Image = harness.Image("openstack-backup:earlier")
	cloud.Spec.Backup = &v1alpha1.MySQL{
		URL:                 backupURL,
		SecretName:          harness.BackupSecret,
		PassphraseSecretRef: &v1alpha1.SecretKey{Name: harness.BackupSecret},
		// No later backup may take the place of the first.
		Schedule: "0 0 29 2 *",
	}
	harness.Create(cloud)
	harness.AwaitCloud(cloud)

	k.secret = rand.Text()
	shell := box.StartShell(cloud)
	k.credentialID = shell.Run(`openstack credential create --type cert admin "$1" -f value -c id`, k.secret)
	harness.DeleteAndWait(box.Namespace, "pod", shell.Pod)
	harness.BackUp(box.Namespace, batchv1.JobComplete, "keystone")

	return func() { k.expectCredential(box, cloud) }
}

func (k *keptCloud) expectCredential(box harness.Sandbox, cloud *v1alpha1.OpenStack) {
	harness.AwaitCloud(cloud)
	// A shell keeps the address that Keystone had when it started, so each check has its own.
	shell := box.StartShell(cloud)
	Expect(shell.Run(`openstack credential show "$1" -f value -c blob`, k.credentialID)).To(ContainSubstring(k.secret))
	harness.DeleteAndWait(box.Namespace, "pod", shell.Pod)
}

// expectRestorable restores the earlier commit's backup into another namespace.
func (k *keptCloud) expectRestorable() {
	box := harness.NewSandbox()
	k.bucket.CreateSecret(box.Namespace)

	restored := newKeystoneCloud(box)
	restored.Spec.BackupPods.Image = harness.Image("openstack-backup:dev")
	restored.Spec.Restore = &v1alpha1.Restore{
		URL:                 backupURL,
		SecretName:          harness.BackupSecret,
		PassphraseSecretRef: &v1alpha1.SecretKey{Name: harness.BackupSecret},
		Namespace:           k.box.Namespace,
	}
	harness.Create(restored)

	k.expectCredential(box, restored)
	Expect(harness.AdminPassword(restored)).To(Equal(harness.AdminPassword(k.fetch())))
}

// makeHighlyAvailable also turns on TLS, which a cloud of the first release does not have.
func (k *keptCloud) makeHighlyAvailable() {
	cloud := k.fetch()
	harness.Edit(cloud, func() {
		cloud.Spec.HighAvailability = true
		cloud.Spec.TLS.Enabled = new(true)
		cloud.Spec.Database.Tolerations = harness.AnyNode
	})
	harness.AwaitCloud(cloud)
	harness.Await(cloud, v1alpha1.HighlyAvailable, v1alpha1.ReasonRedundant)
	harness.Await(cloud, v1alpha1.Encrypted, v1alpha1.ReasonTLSRequired)
}
