package harness

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// RedisBucketURL is a folder in a Bucket.
const RedisBucketURL = "s3://backups/redis"

// StoreAccess opens a Bucket with BackupSecret, and encrypts.
func StoreAccess() v1beta1.StoreAccess {
	return v1beta1.StoreAccess{SecretName: BackupSecret, PassphraseSecretRef: &v1beta1.PassphraseKey{Name: BackupSecret}}
}

// WithBackups adds encrypted, continuous backups to the spec. The sandbox must have BackupSecret.
func (r *Redis) WithBackups(url v1beta1.StoreURL) *Redis {
	r.Spec.Backup = &v1beta1.Backup{URL: url, StoreAccess: StoreAccess()}
	return r
}

// RestoringFrom has the spec restore the newest data that another cluster has put in the store.
func (r *Redis) RestoringFrom(other *Redis) *Redis {
	r.Spec.Restore = &v1beta1.Restore{
		URL:         other.Spec.Backup.URL,
		StoreAccess: other.Spec.Backup.StoreAccess,
		Namespace:   other.Namespace,
		ClusterName: v1beta1.ObjectName(other.Name),
	}
	return r
}

// WithDigests allows Digest, on Redis 7 or later.
func (r *Redis) WithDigests() *Redis {
	r.Spec.Config = labels.Merge(r.Spec.Config, map[string]string{"enable-debug-command": "yes"})
	return r
}

// Digest returns the master's own hash of all its keys, values and expiries.
func (r *Redis) Digest() string {
	GinkgoHelper()
	return r.Do(r.Master(), "DEBUG", "DIGEST")
}

// AwaitArchiving waits until the cluster has a backup, and its writes are being archived from there on.
func (r *Redis) AwaitArchiving() {
	GinkgoHelper()
	r.Await(v1beta1.BackedUp, v1beta1.ReasonUpToDate)
	r.Await(v1beta1.Archiving, v1beta1.ReasonUpToDate)
}

// NewBackup returns a backup of the cluster that is not created yet.
func (r *Redis) NewBackup(name string) *redisv1alpha1.RedisClusterBackup {
	backup := &redisv1alpha1.RedisClusterBackup{ObjectMeta: r.Box.Meta(name)}
	backup.Spec.RedisClusterName = v1beta1.ObjectName(r.Name)
	return backup
}

// Backups returns the sandbox's backups.
func (s Sandbox) Backups() []redisv1alpha1.RedisClusterBackup {
	GinkgoHelper()
	var list redisv1alpha1.RedisClusterBackupList
	Expect(Cluster.List(ctx, &list, client.InNamespace(s.Namespace))).To(Succeed())
	return list.Items
}

// TransferPods returns the pods that archive, restore or import, by that word.
func (r *Redis) TransferPods(command string) []corev1.Pod {
	GinkgoHelper()
	return r.pods(command)
}

// ServerImage waits until the status names the image of the members, and returns it.
func (r *Redis) ServerImage() string {
	GinkgoHelper()
	return serverImage(r.RedisCluster)
}

func serverImage(cluster common.Resource) string {
	GinkgoHelper()
	var images []common.Image
	Eventually(func(g Gomega) {
		g.Expect(Reload(cluster)).To(Succeed())
		g.Expect(cluster.CommonStatus().Images).To(ContainElement(HaveField("Name", "redis"), &images))
	}).Should(Succeed())
	return images[0].Image
}

// Rclone runs a script in a pod of the sandbox, in which "store:" is the Bucket of BackupSecret. The pod has Debian's
// redis-server and redis-cli too, and room in /tmp.
func (s Sandbox) Rclone(script string) string {
	GinkgoHelper()
	const name = "tools"
	if Cluster.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, &corev1.Pod{}) != nil {
		secret := &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: BackupSecret}}
		s.runPod(name, corev1.PodSpec{
			Containers: []corev1.Container{{
				Name:         name,
				Image:        Image("redis-tools:dev"),
				Command:      []string{"sleep", "infinity"},
				WorkingDir:   "/tmp",
				EnvFrom:      []corev1.EnvFromSource{{SecretRef: secret}},
				VolumeMounts: []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}},
			}},
			Volumes:                       []corev1.Volume{emptyDir("tmp")},
			TerminationGracePeriodSeconds: new(int64(1)),
		})
	}

	const remote = `export RCLONE_CONFIG= RCLONE_CONFIG_STORE_TYPE=s3 RCLONE_CONFIG_STORE_PROVIDER=Other \
  RCLONE_CONFIG_STORE_ENV_AUTH=true RCLONE_CONFIG_STORE_ENDPOINT=$S3_ENDPOINT RCLONE_QUIET=true
`
	return strings.TrimSpace(s.Kubectl("exec", name, "--", "bash", "-e", "-o", "pipefail", "-c", remote+script))
}
