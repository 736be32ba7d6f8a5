package harness

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/workload"
)

// BackupSecret is the name of the Secret that has a Bucket's credentials and a passphrase.
const BackupSecret = "backups"

// startSeaweedFS starts an S3 server that accepts one access key.
const startSeaweedFS = `cat >/tmp/s3.json <<END
{"identities": [{"name": "test", "credentials": [{"accessKey": "id", "secretKey": "key"}], "actions": ["Admin"]}]}
END
exec weed server -dir=/tmp -ip=127.0.0.1 -ip.bind=0.0.0.0 -master.volumeSizeLimitMB=64 -volume.max=200 \
  -s3 -s3.config=/tmp/s3.json`

// Bucket is s3://backups on a SeaweedFS server.
type Bucket struct {
	server *corev1.Pod
}

// StartBucket starts the server, and creates the bucket.
func (s Sandbox) StartBucket() Bucket {
	GinkgoHelper()
	port := workload.Port("s3", 8333)
	server := s.runPod("s3", corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:           "s3",
			Image:          Image("seaweedfs:dev"),
			Command:        []string{"sh", "-ec", startSeaweedFS},
			WorkingDir:     "/tmp",
			VolumeMounts:   []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}},
			Ports:          []corev1.ContainerPort{port},
			ReadinessProbe: workload.TCPProbe(port, 1, 3),
		}},
		Volumes:                       []corev1.Volume{emptyDir("tmp")},
		TerminationGracePeriodSeconds: new(int64(1)),
	})

	bucket := Bucket{server: server}
	Expect(bucket.weedShell("s3.bucket.create -name backups")).To(ContainSubstring("created"))
	return bucket
}

func (b Bucket) weedShell(command string) string {
	GinkgoHelper()
	return KubectlIn(b.server.Namespace,
		"exec", b.server.Name, "--", "sh", "-c", `echo "$0" | weed shell -master=127.0.0.1:9333`, command)
}

// Files lists the backup files in a folder of the bucket.
func (b Bucket) Files(folder string) []string {
	GinkgoHelper()
	var files []string
	for word := range strings.FieldsSeq(b.weedShell("fs.ls /buckets/backups/" + folder)) {
		// The shell also prints prompts. A backup's name has a UTC time and then a dash.
		if strings.Contains(word, "Z-") {
			files = append(files, word)
		}
	}
	return files
}

// CreateSecret creates BackupSecret in a namespace, in place of any that exists.
func (b Bucket) CreateSecret(namespace string) *corev1.Secret {
	GinkgoHelper()
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: BackupSecret},
		StringData: map[string]string{
			"AWS_ACCESS_KEY_ID":     "id",
			"AWS_SECRET_ACCESS_KEY": "key",
			"S3_ENDPOINT":           "http://" + b.server.Status.PodIP + ":8333",
			"passphrase":            "a$b'c @/%",
		},
	}

	Expect(client.IgnoreNotFound(Cluster.Delete(ctx, secret))).To(Succeed())
	Create(secret)
	return secret
}

// BackUp starts a Job from the CronJob of each database, as the docs say, and waits for it to have a condition.
func BackUp(namespace string, outcome batchv1.JobConditionType, databases ...string) {
	GinkgoHelper()
	for _, database := range databases {
		runBackupJob(namespace, database, fmt.Sprintf("%s-now-%d", database, time.Now().Unix()), outcome)
	}
}

// BackUpAsScheduled is BackUp under the name that Kubernetes gives a Job that was due at that time.
func BackUpAsScheduled(namespace, database string, due time.Time) {
	GinkgoHelper()
	runBackupJob(namespace, database, fmt.Sprintf("%s-backup-%d", database, due.Unix()/60), batchv1.JobComplete)
}

func runBackupJob(namespace, database, job string, outcome batchv1.JobConditionType) {
	GinkgoHelper()
	cronJob := Fetch[batchv1.CronJob](namespace, database+"-backup")
	KubectlIn(namespace, "create", "job", "--from", "cronjob/"+cronJob.Name, job)
	KubectlIn(namespace, "wait", "--for=condition="+string(outcome), "--timeout=8m", "job/"+job)
}

// CreateClaim creates a PersistentVolumeClaim of the size that a cloud asks for by default.
func (s Sandbox) CreateClaim(name string) {
	GinkgoHelper()
	Create(&corev1.PersistentVolumeClaim{ObjectMeta: s.Meta(name), Spec: claimSpec("10Gi")})
}

// CopyToClaim copies a local folder to the top of a claim's volume, under the folder's own name.
func (s Sandbox) CopyToClaim(folder, claim string) {
	GinkgoHelper()
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
	pod := s.runPod("copy", corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:         "copy",
			Image:        Image("openstack-backup:dev"),
			Command:      []string{"sleep", "infinity"},
			VolumeMounts: []corev1.VolumeMount{{Name: "claim", MountPath: "/claim"}},
		}},
		Volumes:                       []corev1.Volume{{Name: "claim", VolumeSource: source}},
		TerminationGracePeriodSeconds: new(int64(1)),
	})

	s.Kubectl("cp", folder, pod.Name+":/claim/"+filepath.Base(folder))
	Delete(pod)
}
