package build

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/podspec"
	"github.com/flotilla/flotilla/libs/kit/release"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// BackupName names the image and the container that back up and restore, and labels their pods.
	BackupName = "backup"

	backupVolumePath = "/backups"
	backupKeysPath   = "/etc/keys"
)

// DefaultBackupImage returns the image with the controller's own release of openstack-backup.
func DefaultBackupImage() string { return release.Image("openstack-backup") }

// Backup builds the CronJob that backs up one database, and the Job that restores it.
type Backup struct {
	Cloud    *v1alpha1.OpenStack
	Image    string
	Database service.Database
	// Address is the host and port of the database's server.
	Address string
	// VerifiesServer says that the server has a certificate from the cloud's authority.
	VerifiesServer bool
	// Epoch is that of the database in status. Each epoch has its own series of backups.
	Epoch int32
}

// CronJobName returns the name of the CronJob.
func (b Backup) CronJobName() string { return b.Database.Name + "-backup" }

// CronJobIdentity labels the CronJob and its pods.
func (b Backup) CronJobIdentity() labels.Identity {
	return Identity(b.Cloud, BackupName, b.CronJobName())
}

// RestoreIdentity labels the Job that restores.
func (b Backup) RestoreIdentity() labels.Identity {
	return Identity(b.Cloud, BackupName, b.Database.Name+"-restore")
}

// CronJob returns the CronJob. If settings have a passphrase, the backup is encrypted and includes
// the Secrets named in keySecrets.
func (b Backup) CronJob(settings service.BackupSettings, keySecrets []string) *batchv1.CronJob {
	pod := b.pod(settings.Location, b.Cloud.Namespace, settings.Credentials)
	main := &pod.Containers[0]
	main.Command = append(main.Command,
		"--cloud="+Digest(b.Cloud.UID, b.Epoch),
		fmt.Sprintf("--keep=%d", settings.Keep),
	)
	main.Env = append(main.Env,
		corev1.EnvVar{Name: backup.CronJobVariable, Value: b.CronJobName()},
		podspec.EnvFromField(backup.JobVariable, "metadata.labels['"+batchv1.JobNameLabel+"']"),
	)

	if settings.Passphrase != nil {
		main.Env = append(main.Env, passphraseVariable(settings.Passphrase))
	}
	if settings.Passphrase != nil && len(keySecrets) > 0 {
		main.Command = append(main.Command, "--keys="+backupKeysPath)
		for _, name := range keySecrets {
			podspec.Mount(&pod, name, path.Join(backupKeysPath, name), podspec.SecretVolume(name))
		}
	}
	main.Command = append(main.Command, "save")

	id := b.CronJobIdentity()
	template := workload.Template(id, pod, nobody, b.Cloud.Spec.BackupPods)
	built := cronJob(id.Meta(b.CronJobName()), settings.Schedule.Text, template, backup.MaxDuration)
	built.Spec.TimeZone = new("Etc/UTC")
	return built
}

// RestoreJob returns the Job that loads the backup that spec.restore names. passphrase can be nil.
func (b Backup) RestoreJob(location backup.Location, passphrase *v1alpha1.SecretKey) *batchv1.Job {
	restore := b.Cloud.Spec.Restore
	pod := b.pod(location, cmp.Or(restore.Namespace, b.Cloud.Namespace), restore.SecretName)
	main := &pod.Containers[0]

	if restore.NotAfter != nil {
		main.Command = append(main.Command, "--not-after="+restore.NotAfter.UTC().Format(time.RFC3339))
	}
	if passphrase != nil {
		// The backup may not be encrypted. If it is, the Job fails with a message that says so.
		variable := passphraseVariable(passphrase)
		variable.ValueFrom.SecretKeyRef.Optional = new(true)
		main.Env = append(main.Env, variable)
	}
	main.Command = append(main.Command, "restore")

	id := b.RestoreIdentity()
	template := workload.Template(id, pod, nobody, b.Cloud.Spec.BackupPods)
	return Job(id, b.Database.Name+"-restore", template, "")
}

// pod returns what both have in common. namespace is that of the cloud whose backups they are.
func (b Backup) pod(location backup.Location, namespace string, credentials v1alpha1.ObjectName) corev1.PodSpec {
	onClaim := location.Claim != ""
	folder := path.Join(location.Path, namespace, b.Database.Name)
	if onClaim {
		folder = path.Join(backupVolumePath, folder)
	} else {
		folder = backup.S3Prefix + folder
	}

	login := b.Database.LoginSecret()
	main := corev1.Container{
		Name:    BackupName,
		Image:   b.Image,
		Command: []string{"openstack-backup", "--folder=" + folder, "--address=" + b.Address},
		Env: []corev1.EnvVar{
			podspec.EnvFromSecret("DB_USER", login, "USER"),
			podspec.EnvFromSecret("DB_PASSWORD", login, "PASSWORD"),
			podspec.EnvFromSecret("DB_DATABASE", login, "DATABASE"),
		},
		Resources:                workload.DefaultResources("50m", "128Mi", "1Gi"),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
	if credentials != "" && !onClaim {
		secret := corev1.LocalObjectReference{Name: string(credentials)}
		main.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: secret}}}
	}

	pod := corev1.PodSpec{Containers: []corev1.Container{main}}
	podspec.Mount(&pod, "tmp", "/tmp", podspec.EmptyDir())
	if b.VerifiesServer {
		mountAuthority(&pod)
		addEnv(&pod, "DB_CA_FILE", service.AuthorityFile)
	}
	if onClaim {
		podspec.Mount(&pod, "backups", backupVolumePath, podspec.ClaimVolume(location.Claim))
	}
	return pod
}

// PassphraseKey returns the key of a passphrase in its Secret.
func PassphraseKey(ref *v1alpha1.SecretKey) string { return cmp.Or(ref.Key, "passphrase") }

func passphraseVariable(ref *v1alpha1.SecretKey) corev1.EnvVar {
	return podspec.EnvFromSecret(backup.PassphraseVariable, string(ref.Name), PassphraseKey(ref))
}

// AsksForEncryption reports whether pod comes from a CronJob that wants an encrypted dump.
func AsksForEncryption(pod corev1.PodSpec) bool {
	variables := workload.Container(pod, BackupName).Env
	has := func(name string) bool {
		return slices.ContainsFunc(variables, func(variable corev1.EnvVar) bool { return variable.Name == name })
	}
	// The pods of the first release have a passphrase too, but only for the keys. They lack the other variable.
	return has(backup.PassphraseVariable) && has(backup.CronJobVariable)
}
