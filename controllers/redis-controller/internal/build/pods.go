package build

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// user is that of the official images.
	user = 999
	// graceSeconds covers a master's wait for a successor, and its last snapshot.
	graceSeconds = 120

	runVolume   = "flotilla"
	dataVolume  = "redis-data"
	shutdownDir = "/redis-shutdown"

	shutdownVolume = "redis-shutdown-config"
	// ShutdownKey is the key of spec.shutdownConfigMap that holds the script.
	ShutdownKey = "shutdown.sh"
	// runBounded runs a script for 30 s at most. The predecessor's repeats SENTINEL FAILOVER until
	// that is accepted, which it never is, and would leave no time for the hand-over.
	runBounded = `"$0" & script=$!; (sleep 30; kill $script) >/dev/null 2>&1 & wait $script`
)

var runMount = corev1.VolumeMount{Name: runVolume, MountPath: settings.RunDir}

// Images are the images of a cluster's containers.
type Images struct {
	Redis, Sentinel, Exporter, Agent string
}

// Exporting reports whether the members have an exporter, which here is off by default.
func (c Cluster) Exporting() bool { return c.Spec.Exporter.Enabled != nil && *c.Spec.Exporter.Enabled }

// Members returns the Redis pods, of which there are more than spec.size until those
// beyond it can go.
func (c Cluster) Members(images Images, replicas int32) *appsv1.StatefulSet {
	pod := c.pod(Redis, images.Redis, images.Agent, redisPort, c.Spec.Command)
	pod.TerminationGracePeriodSeconds = new(int64(graceSeconds))
	server := &pod.Containers[0]
	// Where a custom command writes unless it says otherwise.
	server.WorkingDir = settings.DataDir
	server.Resources.Requests = c.defaultRequests()
	if c.Spec.Resources != nil && !c.Spec.Resources.Limits.Memory().IsZero() {
		// For an agent that cannot read its cgroup.
		limit := strconv.FormatInt(c.Spec.Resources.Limits.Memory().Value(), 10)
		server.Env = append(server.Env, corev1.EnvVar{Name: settings.EnvMemoryLimit, Value: limit})
	}

	claim := c.ClaimTemplate()
	if claim == nil {
		pod.Volumes = append(pod.Volumes, emptyDir(dataVolume, c.Spec.Storage.EmptyDir))
		server.VolumeMounts = append(server.VolumeMounts, corev1.VolumeMount{Name: dataVolume, MountPath: settings.DataDir})
	} else {
		server.VolumeMounts = append(server.VolumeMounts, corev1.VolumeMount{Name: claim.Name, MountPath: settings.DataDir})
	}
	if name := c.Spec.ShutdownConfigMap; name != "" {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: shutdownVolume, VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{
				LocalObjectReference: corev1.LocalObjectReference{Name: name},
				DefaultMode:          new(int32(0o755)),
				// A member that is replaced must start even if the ConfigMap has gone.
				Optional: new(true),
			},
		}})
		server.VolumeMounts = append(server.VolumeMounts, corev1.VolumeMount{Name: shutdownVolume, MountPath: shutdownDir})
		server.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{
			Exec: &corev1.ExecAction{Command: []string{"/bin/sh", "-c", runBounded, path.Join(shutdownDir, ShutdownKey)}},
		}}
	}
	if c.Exporting() {
		exporter := workload.Exporter(Exporter, images.Exporter, metricsPort, c.Spec.Exporter)
		exporter.Env = []corev1.EnvVar{
			{Name: "REDIS_ADDR", Value: "unix://" + settings.ExporterSocket},
			fieldEnv("REDIS_ALIAS", "metadata.name"),
			// Not a flag, which would keep an exporter before 1.83 from starting.
			{Name: "REDIS_EXPORTER_DISABLE_SCRAPE_ENDPOINT", Value: "true"},
		}
		exporter.VolumeMounts = []corev1.VolumeMount{runMount}
		pod.Containers = append(pod.Containers, exporter)
	}

	given := *c.Spec.Pods.DeepCopy()
	given.Tolerations = slices.Concat(given.Tolerations, c.Spec.ToleRations)
	set := c.statefulSet(Redis, c.RedisName(), c.RedisName(), replicas, pod, given)
	if claim != nil {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim}
	}
	return set
}

// Sentinels returns the Sentinel pods.
func (c Cluster) Sentinels(images Images) *appsv1.StatefulSet {
	pod := c.pod(Sentinel, images.Sentinel, images.Agent, sentinelPort, c.Spec.Sentinel.Command)
	pod.Volumes = append(pod.Volumes, emptyDir("sentinel-config-writable", nil))
	server := &pod.Containers[0]
	server.VolumeMounts = append(server.VolumeMounts, corev1.VolumeMount{Name: "sentinel-config-writable", MountPath: settings.SentinelDir})
	server.Resources = workload.DefaultResources("20m", "32Mi", "96Mi")
	return c.statefulSet(Sentinel, c.SentinelName(), c.headlessSentinelName(), c.Spec.Sentinel.Replicas, pod, c.Spec.Sentinel.Pods)
}

// pod returns a pod whose server runs under the agent. Nothing in it depends on the
// settings or passwords, so changing those restarts nothing.
func (c Cluster) pod(name, image, agentImage string, port corev1.ContainerPort, command []string) corev1.PodSpec {
	agentPort := workload.Port(Agent, port.ContainerPort+settings.AgentOffset)
	probe := func(path string, period, failures int32) *corev1.Probe {
		return &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString(agentPort.Name)}},
			PeriodSeconds: period, TimeoutSeconds: 5, FailureThreshold: failures,
		}
	}
	live := probe("/live", 15, 8)
	// On an overloaded node, the agent itself is slow to answer.
	live.TimeoutSeconds = live.PeriodSeconds
	// A server that has hung for two minutes hands nothing over.
	live.TerminationGracePeriodSeconds = new(int64(5))
	return corev1.PodSpec{
		InitContainers: []corev1.Container{{
			Name: Agent, Image: agentImage, Args: []string{"install"}, VolumeMounts: []corev1.VolumeMount{runMount},
		}},
		Containers: []corev1.Container{{
			Name:    name,
			Image:   image,
			Command: []string{path.Join(settings.RunDir, "redis-agent"), name},
			Args:    command,
			Ports:   []corev1.ContainerPort{port, agentPort},
			Env: []corev1.EnvVar{
				fieldEnv(settings.EnvPodIP, "status.podIP"),
				fieldEnv(settings.EnvPodName, "metadata.name"),
				{Name: settings.EnvSentinels, Value: c.headlessSentinelName() + "." + c.Namespace + ".svc"},
				// So that the pods roll for a later agent even where its image keeps its tag.
				{Name: settings.EnvProtocol, Value: strconv.Itoa(settings.Protocol)},
			},
			VolumeMounts:   []corev1.VolumeMount{runMount, {Name: "flotilla-settings", MountPath: settings.Dir, ReadOnly: true}},
			ReadinessProbe: probe("/ready", 1, 3),
			LivenessProbe:  live,
		}},
		Volumes: []corev1.Volume{
			emptyDir(runVolume, nil),
			{Name: "flotilla-settings", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: c.SecretName()}}},
		},
	}
}

func (c Cluster) statefulSet(component, name, service string, replicas int32, pod corev1.PodSpec, given v1beta1.Pods) *appsv1.StatefulSet {
	id := c.Identity(component)
	given.PodAnnotations = labels.Merge(given.Annotations, given.PodAnnotations)
	// Users' network policies and monitors may select by the predecessor's labels.
	earlier := map[string]string{labels.ManagedBy: Predecessor}
	if owner := c.Namespace + "_" + c.Name; len(owner) <= validation.LabelValueMaxLength {
		earlier[v1beta1.GroupVersion.String()] = owner
	}
	given.PodLabels = labels.Merge(earlier, given.PodLabels)
	delete(given.PodLabels, v1beta1.RoleLabel)

	template := workload.Template(id, pod, user, given.PodSettings)
	if len(given.TopologySpreadConstraints) == 0 {
		keepApart(&template.Spec, id)
	}
	// The server's resources cost the pod nothing more, and keep its class of service.
	template.Spec.InitContainers[0].Resources = template.Spec.Containers[0].Resources

	return &appsv1.StatefulSet{
		ObjectMeta: id.Meta(name),
		Spec: appsv1.StatefulSetSpec{
			Replicas:    &replicas,
			ServiceName: service,
			Selector:    id.LabelSelector(),
			// A member is ready only once there is a master, and choosing one needs all members.
			PodManagementPolicy: appsv1.ParallelPodManagement,
			// The controller replaces pods, by role and not by ordinal.
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
			Template:       template,
		},
	}
}

// HasAgent reports whether a pod is ours, and not the predecessor's.
func HasAgent(pod corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.InitContainers, func(c corev1.Container) bool { return c.Name == Agent })
}

// ShutdownConfigMap returns the ConfigMap whose script a member runs, or "".
func ShutdownConfigMap(pod corev1.PodSpec) string {
	for _, volume := range pod.Volumes {
		if volume.Name == shutdownVolume && volume.ConfigMap != nil {
			return volume.ConfigMap.Name
		}
	}
	return ""
}

func emptyDir(name string, given *corev1.EmptyDirVolumeSource) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: cmp.Or(given.DeepCopy(), &corev1.EmptyDirVolumeSource{})}}
}

func fieldEnv(name, field string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}}}
}
