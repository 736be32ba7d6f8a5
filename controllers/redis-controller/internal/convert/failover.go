package convert

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// failover is a RedisFailover, with the fields of both operators. Each is omitzero, because to them a zero value
// is the same as none.
type failover struct {
	metav1.TypeMeta `json:",inline"`

	Metadata metav1.ObjectMeta `json:"metadata,omitzero"`
	Spec     failoverSpec      `json:"spec,omitzero"`
	Status   json.RawMessage   `json:"status,omitzero"`
}

type failoverSpec struct {
	Auth           authFields       `json:"auth,omitzero"`
	BootstrapNode  *bootstrapFields `json:"bootstrapNode,omitzero"`
	Engine         string           `json:"engine,omitzero"`
	LabelWhitelist []string         `json:"labelWhitelist,omitzero"`
	Redis          redisFields      `json:"redis,omitzero"`
	Sentinel       sentinelFields   `json:"sentinel,omitzero"`
}

type authFields struct {
	SecretPath string `json:"secretPath,omitzero"`
}

type bootstrapFields struct {
	AllowSentinels bool   `json:"allowSentinels,omitzero"`
	Host           string `json:"host,omitzero"`
	// Port is text in the CRD, but a number in some manifests.
	Port json.RawMessage `json:"port,omitzero"`
}

// podFields are those that spec.redis and spec.sentinel both have.
type podFields struct {
	Affinity                   *corev1.Affinity                  `json:"affinity,omitzero"`
	Command                    []string                          `json:"command,omitzero"`
	ContainerSecurityContext   *corev1.SecurityContext           `json:"containerSecurityContext,omitzero"`
	CustomConfig               []string                          `json:"customConfig,omitzero"`
	CustomLivenessProbe        *corev1.Probe                     `json:"customLivenessProbe,omitzero"`
	CustomReadinessProbe       *corev1.Probe                     `json:"customReadinessProbe,omitzero"`
	CustomStartupProbe         *corev1.Probe                     `json:"customStartupProbe,omitzero"`
	DisablePodDisruptionBudget bool                              `json:"disablePodDisruptionBudget,omitzero"`
	DNSPolicy                  string                            `json:"dnsPolicy,omitzero"`
	Exporter                   exporterFields                    `json:"exporter,omitzero"`
	ExtraContainers            []corev1.Container                `json:"extraContainers,omitzero"`
	ExtraVolumeMounts          []corev1.VolumeMount              `json:"extraVolumeMounts,omitzero"`
	ExtraVolumes               []corev1.Volume                   `json:"extraVolumes,omitzero"`
	HostNetwork                bool                              `json:"hostNetwork,omitzero"`
	Image                      string                            `json:"image,omitzero"`
	ImagePullPolicy            corev1.PullPolicy                 `json:"imagePullPolicy,omitzero"`
	ImagePullSecrets           []corev1.LocalObjectReference     `json:"imagePullSecrets,omitzero"`
	InitContainers             []corev1.Container                `json:"initContainers,omitzero"`
	NodeSelector               map[string]string                 `json:"nodeSelector,omitzero"`
	PodAnnotations             map[string]string                 `json:"podAnnotations,omitzero"`
	PriorityClassName          string                            `json:"priorityClassName,omitzero"`
	Replicas                   int32                             `json:"replicas,omitzero"`
	Resources                  corev1.ResourceRequirements       `json:"resources,omitzero"`
	SecurityContext            *corev1.PodSecurityContext        `json:"securityContext,omitzero"`
	ServiceAccountName         string                            `json:"serviceAccountName,omitzero"`
	ServiceAnnotations         map[string]string                 `json:"serviceAnnotations,omitzero"`
	StartupConfigMap           string                            `json:"startupConfigMap,omitzero"`
	Tolerations                []corev1.Toleration               `json:"tolerations,omitzero"`
	TopologySpreadConstraints  []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitzero"`
}

type redisFields struct {
	podFields

	CustomCommandRenames     []commandRename `json:"customCommandRenames,omitzero"`
	DisableMasterRollout     bool            `json:"disableMasterRollout,omitzero"`
	Port                     uint16          `json:"port,omitzero"`
	PreventMasterEviction    bool            `json:"preventMasterEviction,omitzero"`
	ReservedPodMemoryPercent int32           `json:"reservedPodMemoryPercent,omitzero"`
	ShutdownConfigMap        string          `json:"shutdownConfigMap,omitzero"`
	Storage                  storageFields   `json:"storage,omitzero"`
	TerminationGracePeriod   int64           `json:"terminationGracePeriod,omitzero"`
}

type sentinelFields struct {
	podFields

	ConfigCopy      configCopyFields `json:"configCopy,omitzero"`
	DisableMyMaster bool             `json:"disableMyMaster,omitzero"`
}

type configCopyFields struct {
	ContainerSecurityContext *corev1.SecurityContext `json:"containerSecurityContext,omitzero"`
}

type commandRename struct {
	From string `json:"from,omitzero"`
	To   string `json:"to,omitzero"`
}

type exporterFields struct {
	Args                     []string                    `json:"args,omitzero"`
	ContainerSecurityContext *corev1.SecurityContext     `json:"containerSecurityContext,omitzero"`
	Enabled                  bool                        `json:"enabled,omitzero"`
	Env                      []corev1.EnvVar             `json:"env,omitzero"`
	Image                    string                      `json:"image,omitzero"`
	ImagePullPolicy          corev1.PullPolicy           `json:"imagePullPolicy,omitzero"`
	Resources                corev1.ResourceRequirements `json:"resources,omitzero"`
}

type storageFields struct {
	EmptyDir              *corev1.EmptyDirVolumeSource  `json:"emptyDir,omitzero"`
	KeepAfterDeletion     bool                          `json:"keepAfterDeletion,omitzero"`
	PersistentVolumeClaim *corev1.PersistentVolumeClaim `json:"persistentVolumeClaim,omitzero"`
}
