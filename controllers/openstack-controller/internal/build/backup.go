package build

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// BackupName names the image of the pods that back up and restore, and labels them.
const BackupName = "backup"

// Backup builds what backs up and restores one database.
type Backup struct {
	Cloud *v1alpha1.OpenStack
	Image string
	// Database is its name in the spec's terms, and Address that of its server.
	Database, Address string
	// Epoch is that of the database in status.
	Epoch int32
}

// SaveIdentity labels the CronJob and its pods.
func (b Backup) SaveIdentity() labels.Identity { return identity(b.Cloud, BackupName, b.Name()) }

// RestoreIdentity labels the restoring Job.
func (b Backup) RestoreIdentity() labels.Identity {
	return identity(b.Cloud, BackupName, b.Database+"-restore")
}

// Name is that of the CronJob.
func (b Backup) Name() string { return b.Database + "-backup" }

// CronJob saves the database. If plan has a passphrase, that is encrypted, and comes with the Secrets named in keys.
func (b Backup) CronJob(plan service.BackupPlan, keys []string) *batchv1.CronJob {
	pod := b.pod(plan.Location, b.Cloud.Namespace, plan.Credentials)
	container := &pod.Containers[0]
	container.Command = append(container.Command, "--cloud="+Digest(b.Cloud.UID, b.Epoch), fmt.Sprint("--keep=", plan.Keep))
	container.Env = append(container.Env,
		corev1.EnvVar{Name: backup.CronJobVariable, Value: b.Name()},
		corev1.EnvVar{Name: backup.JobVariable, ValueFrom: &corev1.EnvVarSource{
			FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + batchv1.JobNameLabel + "']"},
		}})
	if plan.Passphrase != nil {
		container.Env = append(container.Env, passphraseFrom(plan.Passphrase))
	}
	if plan.Passphrase != nil && len(keys) > 0 {
		container.Command = append(container.Command, "--keys=/etc/keys")
		for _, name := range keys {
			mount(&pod, name, "/etc/keys/"+name, fromSecret(name))
		}
	}
	container.Command = append(container.Command, "save")

	id := b.SaveIdentity()
	built := cronJob(id, b.Name(), plan.Schedule.Text, workload.Template(id, pod, nobody, b.Cloud.Spec.BackupPods), backup.MaxDuration)
	built.Spec.TimeZone = new("Etc/UTC")
	return built
}

// PassphraseKey is the entry of a passphrase's Secret.
func PassphraseKey(ref *v1alpha1.SecretKey) string { return cmp.Or(ref.Key, "passphrase") }

// Encrypts reports whether pod comes from a CronJob that asks for an encrypted dump.
func Encrypts(pod corev1.PodSpec) bool {
	has := func(name string) bool {
		variables := workload.Container(pod, BackupName).Env
		return slices.ContainsFunc(variables, func(variable corev1.EnvVar) bool { return variable.Name == name })
	}
	// The first release's had a passphrase too, for the keys alone.
	return has(backup.PassphraseVariable) && has(backup.CronJobVariable)
}

func passphraseFrom(ref *v1alpha1.SecretKey) corev1.EnvVar {
	return fromKey(backup.PassphraseVariable, string(ref.Name), PassphraseKey(ref))
}

// Restore returns the Job that loads the backup that the spec names from location.
func (b Backup) Restore(location backup.Location) *batchv1.Job {
	restore := b.Cloud.Spec.Restore
	pod := b.pod(location, cmp.Or(restore.Namespace, b.Cloud.Namespace), restore.SecretName)
	container := &pod.Containers[0]
	if restore.NotAfter != nil {
		container.Command = append(container.Command, "--not-after="+restore.NotAfter.UTC().Format(time.RFC3339))
	}
	if ref := service.RestorePassphrase(&b.Cloud.Spec, b.Database); ref != nil {
		passphrase := passphraseFrom(ref)
		// The backup may need none. If it does, the Job says so.
		passphrase.ValueFrom.SecretKeyRef.Optional = new(true)
		container.Env = append(container.Env, passphrase)
	}
	container.Command = append(container.Command, "restore")
	id := b.RestoreIdentity()
	return job(id, b.Database+"-restore", workload.Template(id, pod, nobody, b.Cloud.Spec.BackupPods), "")
}

func (b Backup) pod(location backup.Location, namespace string, credentials v1alpha1.ObjectName) corev1.PodSpec {
	const volume = "/backups"
	folder := path.Join(location.Path, namespace, b.Database)
	if location.Claim == "" {
		folder = backup.S3Prefix + folder
	} else {
		folder = path.Join(volume, folder)
	}
	container := corev1.Container{
		Name: BackupName, Image: b.Image, Command: []string{"openstack-backup", "--folder=" + folder, "--address=" + b.Address},
		Resources: workload.DefaultResources("50m", "128Mi", "1Gi"), TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
	for _, entry := range []string{"USER", "PASSWORD", "DATABASE"} {
		container.Env = append(container.Env, fromKey("DB_"+entry, b.Database+"-mysql", entry))
	}
	if credentials != "" && location.Claim == "" {
		container.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: string(credentials)}}}}
	}
	pod := corev1.PodSpec{Containers: []corev1.Container{container}}
	mount(&pod, "tmp", "/tmp", scratch())
	if location.Claim != "" {
		mount(&pod, "backups", volume, fromClaim(location.Claim))
	}
	return pod
}
