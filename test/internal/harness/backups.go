package harness

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// BackupSecret has a Bucket's credentials, and a passphrase.
const BackupSecret = "backups"

// Bucket is s3://backups on a SeaweedFS server.
type Bucket struct{ server *corev1.Pod }

// Bucket starts a server that takes one key.
func (s Sandbox) Bucket() Bucket {
	GinkgoHelper()
	const start = `echo '{"identities": [{"name": "test", "credentials": [{"accessKey": "id", "secretKey": "key"}], "actions": ["Admin"]}]}' >/tmp/s3.json
		exec weed server -dir=/tmp -ip=127.0.0.1 -ip.bind=0.0.0.0 -master.volumeSizeLimitMB=64 -volume.max=30 -s3 -s3.config=/tmp/s3.json`
	bucket := Bucket{s.run("s3", corev1.PodSpec{
		Containers: []corev1.Container{{
			Name: "s3", Image: Image("seaweedfs:dev"), Command: []string{"sh", "-ec", start}, WorkingDir: "/tmp",
			VolumeMounts:   []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}},
			ReadinessProbe: workload.TCPProbe(workload.Port("s3", 8333), 1, 3), Ports: []corev1.ContainerPort{workload.Port("s3", 8333)},
		}},
		Volumes:                       []corev1.Volume{{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
		TerminationGracePeriodSeconds: new(int64(1)),
	})}
	Expect(bucket.shell("s3.bucket.create -name backups")).To(ContainSubstring("created"))
	return bucket
}

func (b Bucket) shell(command string) string {
	GinkgoHelper()
	return Do("kubectl", "exec", "--namespace", b.server.Namespace, b.server.Name, "--", "sh", "-c", `echo "$0" | weed shell -master=127.0.0.1:9333`, command)
}

// Files lists a folder of the bucket.
func (b Bucket) Files(folder string) []string {
	GinkgoHelper()
	return slices.DeleteFunc(strings.Fields(b.shell("fs.ls /buckets/backups/"+folder)), func(word string) bool { return !strings.Contains(word, "Z-") })
}

// Grant puts BackupSecret in a namespace.
func (b Bucket) Grant(namespace string) *corev1.Secret {
	GinkgoHelper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: BackupSecret}, StringData: map[string]string{
		"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key", "S3_ENDPOINT": "http://" + b.server.Status.PodIP + ":8333", "passphrase": "a$b'c @/%",
	}}
	Expect(client.IgnoreNotFound(Cluster.Delete(ctx, secret))).To(Succeed())
	Expect(Cluster.Create(ctx, secret)).To(Succeed())
	return secret
}

// BackUp runs the CronJob of each database now, as the docs say, and waits for the Jobs to end with outcome.
func BackUp(namespace, outcome string, databases ...string) {
	GinkgoHelper()
	for _, name := range databases {
		runBackup(namespace, outcome, name, fmt.Sprint(name, "-now-", time.Now().Unix()))
	}
}

// BackUpAsScheduled is BackUp with the name that Kubernetes gives a Job that was due at that time.
func BackUpAsScheduled(namespace, database string, due time.Time) {
	GinkgoHelper()
	runBackup(namespace, "Complete", database, fmt.Sprint(database, "-backup-", due.Unix()/60))
}

func runBackup(namespace, outcome, database, job string) {
	GinkgoHelper()
	kittest.Fetch[batchv1.CronJob](ctx, Cluster, namespace, database+"-backup")
	Do("kubectl", "create", "job", "--namespace", namespace, "--from", "cronjob/"+database+"-backup", job)
	Do("kubectl", "wait", "--namespace", namespace, "--for=condition="+outcome, "--timeout=8m", "job/"+job)
}

// Claim creates a claim of the size that a cloud asks for by default.
func (s Sandbox) Claim(name string) {
	GinkgoHelper()
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("10Gi")}
	Expect(Cluster.Create(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: s.Meta(name), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: size},
	}})).To(Succeed())
}

// CopyToClaim puts a local folder at the top of a claim, under its own name.
func (s Sandbox) CopyToClaim(folder, claim string) {
	GinkgoHelper()
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
	pod := s.run("copy", corev1.PodSpec{
		Containers: []corev1.Container{{
			Name: "copy", Image: Image("openstack-backup:dev"), Command: []string{"sleep", "infinity"},
			VolumeMounts: []corev1.VolumeMount{{Name: "claim", MountPath: "/claim"}},
		}},
		Volumes:                       []corev1.Volume{{Name: "claim", VolumeSource: source}},
		TerminationGracePeriodSeconds: new(int64(1)),
	})
	Do("kubectl", "cp", "--namespace", s.Namespace, folder, pod.Name+":/claim/"+filepath.Base(folder))
	Expect(Cluster.Delete(ctx, pod)).To(Succeed())
}
