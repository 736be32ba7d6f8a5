package build

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/podspec"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Backup names the container that runs redis-backup, and its image in status.
const Backup = "backup"

const (
	// transferCPU is less than a member requests, so that on a busy node the clients come first.
	transferCPU = "10m"
	storePath   = "/backups"
	// claimLabel is on the pods that keep backups on the same claim.
	claimLabel = "flotilla.dev/backup-claim"
	// secretsAnnotation replaces a pod when a Secret in its environment changes.
	secretsAnnotation = "flotilla.dev/secret-versions"
)

// Store is a place for backups whose URL has been parsed.
type Store struct {
	v1alpha1.Store
	location backup.Location
}

// ParseStore returns an error that continues a sentence which starts with the name of the URL's field.
func ParseStore(store v1alpha1.Store) (Store, error) {
	location, err := backup.ParseLocation(string(store.URL))
	return Store{Store: store, location: location}, err
}

// Root returns the folder at the store's URL, as redis-backup takes it.
func (s Store) Root() string {
	return s.folder()
}

// FolderOf returns the folder with the backups of a cluster.
func (s Store) FolderOf(namespace, cluster string) string {
	return s.folder(namespace, "redis-"+cluster)
}

func (s Store) folder(names ...string) string {
	inner := path.Join(s.location.Path, path.Join(names...))
	if s.location.Claim == "" {
		return backup.S3Prefix + inner
	}
	return path.Join(storePath, inner)
}

// Secrets returns the keys that a pod reads from Secrets for the store. A key is "" where any will do.
func (s Store) Secrets() []v1beta1.SecretKey {
	var keys []v1beta1.SecretKey
	if s.SecretName != "" && s.location.Claim == "" {
		keys = append(keys, v1beta1.SecretKey{Name: string(s.SecretName)})
	}
	if ref := s.PassphraseSecretRef; ref != nil {
		keys = append(keys, v1beta1.SecretKey{Name: string(ref.Name), Key: ref.Key})
	}
	return keys
}

// Series returns the word that marks the cluster's backups. It is another once the cluster has lost its data.
func (c Cluster) Series() string {
	lostAt := int64(0)
	if c.Status.DataLostAt != nil {
		lostAt = c.Status.DataLostAt.Unix()
	}
	return digest(fmt.Sprint(c.UID, lostAt))
}

func digest(text string) string {
	return fmt.Sprintf("%.5x", sha256.Sum256([]byte(text)))
}

// Transfer is the work of one pod that runs redis-backup.
type Transfer struct {
	// Command is one of those in package protocol. It also names the pod's component.
	Command string
	Task    protocol.Task
	// Store is zero for an import.
	Store Store
	Image string
	// SecretVersions changes when one of the Secrets for the work does.
	SecretVersions string
}

// TaskVariable returns the variable that tells the pod what to do.
func (t Transfer) TaskVariable() corev1.EnvVar {
	t.Task.Encrypted = t.Store.PassphraseSecretRef != nil
	text, _ := json.Marshal(t.Task) // Strings, numbers and times from the API server always encode.

	// Kubernetes would expand $(NAME) in the value.
	return corev1.EnvVar{Name: protocol.EnvTask, Value: strings.ReplaceAll(string(text), "$", `\u0024`)}
}

// TransferIdentity labels the pod of one of redis-backup's commands. parent is the resource that it belongs to.
func TransferIdentity(parent metav1.Object, command string) labels.Identity {
	return labels.Identity{Controller: Redis, Parent: parent, Selector: map[string]string{
		labels.Name:       Redis,
		labels.Instance:   parent.GetName(),
		labels.Component:  command,
		labels.Controller: Redis,
	}}
}

// TransferName names the Deployment of a command.
func (c Cluster) TransferName(command string) string { return "redis-" + command + "-" + c.Name }

// TransferDeployment returns the Deployment that archives, restores or imports.
func (c Cluster) TransferDeployment(transfer Transfer) *appsv1.Deployment {
	pod := c.transferPod(transfer)
	pod.Containers[0].Ports = []corev1.ContainerPort{
		redisPort,
		workload.Port(Agent, protocol.RedisPort+protocol.AgentPortOffset),
	}
	if transfer.Command == protocol.CommandImport {
		addSource(&pod, c.Spec.Import)
	}

	identity := TransferIdentity(c, transfer.Command)
	template := c.transferTemplate(identity, pod, transfer.Store, c.Spec.BackupPods)
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, secretsAnnotation, transfer.SecretVersions)

	return &appsv1.Deployment{
		ObjectMeta: identity.Meta(c.TransferName(transfer.Command)),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)),
			Selector: identity.LabelSelector(),
			// The next archiver goes on from where the last one ended.
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
			Template: template,
		},
	}
}

func (c Cluster) transferPod(transfer Transfer) corev1.PodSpec {
	pod := corev1.PodSpec{Containers: []corev1.Container{{
		Name:      Backup,
		Image:     transfer.Image,
		Command:   []string{"redis-backup", transfer.Command},
		Env:       []corev1.EnvVar{transfer.TaskVariable()},
		Resources: workload.DefaultResources(transferCPU, "64Mi", "256Mi"),
	}}}
	podspec.Mount(&pod, children.SettingsVolume, protocol.SettingsDir, podspec.SecretVolume(c.SettingsName()))
	podspec.Mount(&pod, "tmp", "/tmp", podspec.EmptyDir())
	addStore(&pod, transfer.Store)
	return pod
}

func addStore(pod *corev1.PodSpec, store Store) {
	if claim := store.location.Claim; claim != "" {
		podspec.Mount(pod, "backups", storePath, podspec.ClaimVolume(claim))
	}

	main := &pod.Containers[0]
	if store.SecretName != "" && store.location.Claim == "" {
		secret := corev1.LocalObjectReference{Name: string(store.SecretName)}
		main.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: secret}}}
	}
	if store.Endpoint != "" {
		main.Env = append(main.Env, corev1.EnvVar{Name: "S3_ENDPOINT", Value: store.Endpoint})
	}
	if ref := store.PassphraseSecretRef; ref != nil {
		main.Env = append(main.Env, podspec.EnvFromSecret(backup.PassphraseVariable, string(ref.Name), ref.Key))
	}
}

func addSource(pod *corev1.PodSpec, source *v1beta1.Import) {
	if source.TLS != nil && source.TLS.SecretName != "" {
		podspec.Mount(pod, "source-tls", protocol.SourceTLSDir, podspec.SecretVolume(string(source.TLS.SecretName)))
	}

	main := &pod.Containers[0]
	if ref := source.PasswordSecretRef; ref != nil {
		main.Env = append(main.Env, podspec.EnvFromSecret(protocol.EnvSourcePassword, ref.Name, ref.Key))
	}
	if source.Sentinel != nil && source.Sentinel.PasswordSecretRef != nil {
		ref := source.Sentinel.PasswordSecretRef
		main.Env = append(main.Env, podspec.EnvFromSecret(protocol.EnvSentinelPassword, ref.Name, ref.Key))
	}
}

// transferTemplate lets the pod run wherever the members can, unless given says otherwise.
func (c Cluster) transferTemplate(
	identity labels.Identity, pod corev1.PodSpec, store Store, given common.PodSettings,
) corev1.PodTemplateSpec {
	if given.ImagePullSecrets == nil {
		given.ImagePullSecrets = c.Spec.ImagePullSecrets
	}
	if given.NodeSelector == nil {
		given.NodeSelector = c.Spec.NodeSelector
	}
	if given.Tolerations == nil {
		given.Tolerations = slices.Concat(c.Spec.Tolerations, c.Spec.ToleRations)
	}
	given.SecurityContext = cmp.Or(given.SecurityContext, c.Spec.SecurityContext)
	given.ContainerSecurityContext = cmp.Or(given.ContainerSecurityContext, c.Spec.ContainerSecurityContext)
	// The Job of a backup belongs to the RedisClusterBackup, which has no labels for pods.
	given.PodLabels = labels.Merge(c.Identity(Redis).Common(), given.PodLabels)

	if claim := store.location.Claim; claim != "" {
		shared := map[string]string{claimLabel: digest(claim)}
		given.PodLabels = labels.Merge(given.PodLabels, shared)
		pod.Affinity = onOneNode(shared)
	}
	return workload.Template(identity, pod, children.UserID, given)
}

// onOneNode keeps the pods with some labels together, because most volumes can be mounted on only one node at a time.
func onOneNode(podLabels map[string]string) *corev1.Affinity {
	return &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			LabelSelector: &metav1.LabelSelector{MatchLabels: podLabels},
			TopologyKey:   corev1.LabelHostname,
		}},
	}}
}
