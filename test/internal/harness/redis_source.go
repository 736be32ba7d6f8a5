package harness

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// The names of the Services of an OutsideRedis.
const (
	OldMasterService   = "old-master"
	OldSentinelService = "old-sentinel"
)

// OutsideRedis is a Redis that no controller runs. Its password is the cluster's spec.password.
type OutsideRedis struct {
	Master *corev1.Pod
	// Replica and Sentinels are set if it has Sentinels.
	Replica   *corev1.Pod
	Sentinels []*corev1.Pod
}

// Importing has the spec import an OutsideRedis, and take its Services over. The clients of StartLoad use those.
func (r *Redis) Importing(withSentinels bool) *Redis {
	GinkgoHelper()
	r.Spec.Password = "the same"
	r.Passwords = []string{r.Spec.Password}
	Create(&corev1.Secret{ObjectMeta: r.Box.Meta("old"), StringData: map[string]string{"password": r.Spec.Password}})

	r.Spec.Import = &v1beta1.Import{PasswordSecretRef: &v1beta1.SecretKey{Name: "old"}}
	r.Spec.Services.Aliases = []v1beta1.Alias{{Name: OldMasterService, Role: v1beta1.AliasMaster}}
	r.LoadOptions.MasterService = OldMasterService
	// The Services come before the cluster, because DNS remembers for 30 s that a name did not exist.
	r.createOldService(OldMasterService, 6379)
	if !withSentinels {
		r.Spec.Import.Address = OldMasterService + ":6379"
		r.LoadOptions.ServiceOnly = true
		return r
	}

	r.Spec.Import.Sentinel = &v1beta1.ImportSentinel{Address: OldSentinelService + ":26379"}
	alias := v1beta1.Alias{Name: OldSentinelService, Role: v1beta1.AliasSentinel}
	r.Spec.Services.Aliases = append(r.Spec.Services.Aliases, alias)
	r.LoadOptions.SentinelService = OldSentinelService
	r.createOldService(OldSentinelService, 26379)
	return r
}

// StartSource starts what the cluster imports, with the cluster's own image. The cluster must exist.
func (r *Redis) StartSource() OutsideRedis {
	GinkgoHelper()
	password := fmt.Sprintf("requirepass %[1]q\nmasterauth %[1]q\n", r.Spec.Password)
	source := OutsideRedis{Master: r.runOutsider("old-0", OldMasterService, 6379, password)}
	if r.Spec.Import.Sentinel == nil {
		return source
	}

	master := source.Master.Status.PodIP
	source.Replica = r.runOutsider("old-1", "replica", 6379, password+"replicaof "+master+" 6379")
	config := fmt.Sprintf("sentinel monitor mymaster %s 6379 2\nsentinel auth-pass mymaster %q\n"+
		"sentinel down-after-milliseconds mymaster 5000", master, r.Spec.Password)
	for i := range 3 {
		sentinel := r.runOutsider(fmt.Sprint(OldSentinelService, "-", i), OldSentinelService, 26379, config)
		source.Sentinels = append(source.Sentinels, sentinel)
	}
	return source
}

func (r *Redis) runOutsider(name, role string, port int32, config string) *corev1.Pod {
	GinkgoHelper()
	spec := plainServer(r.ServerImage(), port, config)
	if role == OldSentinelService {
		spec.Containers[0].Command = append(spec.Containers[0].Command, "--sentinel")
	}

	pod := r.Box.runPod(name, spec)
	Edit(pod, func() { pod.Labels["role"] = role })
	return pod
}

// plainServer returns a pod that runs an image's server with no agent.
func plainServer(image string, port int32, config string) corev1.PodSpec {
	const script = `printf 'protected-mode no\n%s\n' "$0" >/tmp/conf
exec $(command -v redis-server || command -v valkey-server) /tmp/conf "$@"`

	named := workload.Port("server", port)
	return corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:           "server",
			Image:          image,
			Command:        []string{"sh", "-ec", script, config},
			WorkingDir:     "/tmp",
			Ports:          []corev1.ContainerPort{named},
			ReadinessProbe: workload.TCPProbe(named, 1, 3),
			VolumeMounts:   []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}},
		}},
		Volumes:                       []corev1.Volume{emptyDir("tmp")},
		TerminationGracePeriodSeconds: new(int64(1)),
	}
}

func (r *Redis) createOldService(name string, port int32) {
	GinkgoHelper()
	Create(&corev1.Service{ObjectMeta: r.Box.Meta(name), Spec: corev1.ServiceSpec{
		Selector: map[string]string{"role": name},
		Ports:    []corev1.ServicePort{{Name: "tcp", Port: port, TargetPort: intstr.FromString("server")}},
	}})
}

// ConsentToTakeover annotates the Services that the spec has as aliases.
func (r *Redis) ConsentToTakeover() {
	GinkgoHelper()
	Expect(r.Spec.Services.Aliases).NotTo(BeEmpty())
	for _, alias := range r.Spec.Services.Aliases {
		r.Box.Kubectl("annotate", "service", alias.Name, v1beta1.TakeoverAnnotation+"="+r.Name)
	}
}

// CutOver asks for the cut-over, and waits until the cluster has settled and the importer is gone.
func (r *Redis) CutOver() {
	GinkgoHelper()
	r.Edit(func() { r.Spec.Import.CutOver = true })
	r.Settle()
	Eventually(r.TransferPods).WithArguments("import").Should(BeEmpty())
}
