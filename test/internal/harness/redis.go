package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Redis is a RedisCluster in a sandbox.
type Redis struct {
	*v1beta1.RedisCluster
	Box Sandbox
	// Passwords are all that the cluster has, had or will have.
	Passwords []string
}

// Redis returns a cluster, not yet created, on emptyDirs, with a member and a Sentinel for each node.
func (s Sandbox) Redis(name string) *Redis {
	cluster := &v1beta1.RedisCluster{ObjectMeta: s.Meta(name)}
	anywhere := []corev1.Toleration{{Key: "node-role.kubernetes.io/control-plane", Operator: corev1.TolerationOpExists}}
	cluster.Spec.ToleRations, cluster.Spec.Sentinel.Tolerations = anywhere, anywhere
	cluster.Spec.Storage.EmptyDir = &corev1.EmptyDirVolumeSource{}
	return &Redis{RedisCluster: cluster, Box: s}
}

// WithVolumes gives the cluster claims.
func (r *Redis) WithVolumes() *Redis {
	r.Spec.Storage.PersistentVolumeClaim = &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		},
	}
	return r
}

// Start creates the cluster, and waits until it is Ready.
func (r *Redis) Start() *Redis {
	GinkgoHelper()
	Create(r.RedisCluster)
	return r
}

// Edit changes the resource.
func (r *Redis) Edit(change func()) {
	GinkgoHelper()
	kittest.Edit(ctx, Cluster, r.RedisCluster, change)
}

// Annotate sets an annotation.
func (r *Redis) Annotate(key, value string) {
	GinkgoHelper()
	r.Edit(func() { metav1.SetMetaDataAnnotation(&r.ObjectMeta, key, value) })
}

// Roll changes the Redis pods' template.
func (r *Redis) Roll() {
	GinkgoHelper()
	r.Edit(func() { r.Spec.PodAnnotations = map[string]string{"rolled": time.Now().String()} })
}

// Await waits for a condition to have a reason, and returns its message.
func (r *Redis) Await(condition, reason string) string {
	GinkgoHelper()
	return kittest.Await(ctx, Cluster, r.RedisCluster, condition, reason).Message
}

// Settle waits until the cluster is Ready and its pods bear that out, which a status
// from before a fault would not.
func (r *Redis) Settle() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		AwaitReady(r.RedisCluster)
		pods := r.Box.PodsOf("redis")
		pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.Labels[labels.Resource] != r.Name })
		g.Expect(pods).To(HaveLen(int(r.Spec.Size + r.Spec.Sentinel.Replicas)))
		for i := range pods {
			g.Expect(workload.PodReady(&pods[i])).To(BeTrue(), "%s is not ready", pods[i].Name)
		}
	}).MustPassRepeatedly(4).Should(Succeed())
}

// Member returns the name of the member with that ordinal.
func (r *Redis) Member(ordinal int) string { return fmt.Sprint("redis-cluster-", r.Name, "-", ordinal) }

// Pods returns the pods of "redis" or "sentinel".
func (r *Redis) Pods(component string) []corev1.Pod {
	GinkgoHelper()
	return slices.DeleteFunc(Pods(r.Namespace, client.MatchingLabels{labels.Component: component}), func(pod corev1.Pod) bool {
		// The predecessor's pods have only the second.
		return cmp.Or(pod.Labels[labels.Resource], pod.Labels[labels.Name]) != r.Name
	})
}

// Routed returns the names of the pods that the master Service selects.
func (r *Redis) Routed() (names []string) {
	GinkgoHelper()
	for _, pod := range Pods(r.Namespace, client.MatchingLabels{labels.Resource: r.Name, v1beta1.RoleLabel: "master"}) {
		names = append(names, pod.Name)
	}
	return names
}

// Master returns the pod that status names.
func (r *Redis) Master() *corev1.Pod {
	GinkgoHelper()
	Expect(kittest.Reload(ctx, Cluster, r.RedisCluster)).To(Succeed())
	return r.Box.Pod(r.Status.Master)
}

// Replica returns a pod that status does not name as master.
func (r *Redis) Replica() *corev1.Pod {
	GinkgoHelper()
	if r.Master().Name == r.Member(0) {
		return r.Box.Pod(r.Member(1))
	}
	return r.Box.Pod(r.Member(0))
}

// SwitchTo makes a member master by the annotation.
func (r *Redis) SwitchTo(member string) {
	GinkgoHelper()
	for _, value := range []string{"", member} {
		r.Annotate(v1beta1.SwitchoverAnnotation, value)
		Eventually(func() (string, error) {
			err := kittest.Reload(ctx, Cluster, r.RedisCluster)
			return r.Status.Switchover, err
		}).Should(Equal(value))
	}
	r.Settle()
	Expect(r.Status.Master).To(Equal(member))
}

// Try sends one command to the server in a pod, as a client with that password would.
func (r *Redis) Try(pod *corev1.Pod, password string, command ...any) *redis.Cmd {
	return r.send(pod, "", password, command...)
}

// DoAsController sends a command that clients may not, and that has to succeed.
func (r *Redis) DoAsController(pod *corev1.Pod, command ...any) {
	GinkgoHelper()
	var settings struct{ SystemPassword string }
	Expect(json.Unmarshal(kittest.Fetch[corev1.Secret](ctx, Cluster, r.Namespace, "redis-settings-"+r.Name).Data["settings.json"], &settings)).To(Succeed())
	Expect(r.send(pod, "flotilla", settings.SystemPassword, command...).Err()).To(Succeed(), "%v on %s", command, pod.Name)
}

func (r *Redis) send(pod *corev1.Pod, user, password string, command ...any) *redis.Cmd {
	port := map[string]string{"redis": "6379", "sentinel": "26379"}[pod.Labels[labels.Component]]
	conn := redis.NewClient(&redis.Options{
		Addr: net.JoinHostPort(pod.Status.PodIP, port), Username: user, Password: password, Protocol: 2, DisableIdentity: true, MaxRetries: -1, ReadTimeout: 20 * time.Second,
		Dialer: func(_ context.Context, _, address string) (net.Conn, error) { return r.Box.Dial(address) },
	})
	defer conn.Close()
	return conn.Do(ctx, command...)
}

// Do is Try with spec.password, for a command that has to succeed. It prints the reply.
func (r *Redis) Do(pod *corev1.Pod, command ...any) string {
	GinkgoHelper()
	password := r.Spec.Password
	if pod.Labels[labels.Component] == "sentinel" {
		password = ""
	}
	reply, err := r.Try(pod, password, command...).Result()
	Expect(err).NotTo(HaveOccurred(), "%v on %s", command, pod.Name)
	return fmt.Sprint(reply)
}

// Info returns the lines of a server's INFO that start with one of prefixes.
func (r *Redis) Info(pod *corev1.Pod, prefixes ...string) (lines []string) {
	GinkgoHelper()
	for line := range strings.Lines(r.Do(pod, "INFO", "all")) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) }) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// digest covers the strings and the sizes of the sets, which is all that tests write.
const digest = `local keys, sum = redis.call('KEYS', '*'), ''
table.sort(keys)
for _, key in ipairs(keys) do
  local read = redis.call('TYPE', key).ok == 'set' and 'SCARD' or 'GET'
  sum = redis.sha1hex(sum .. key .. redis.call(read, key))
end
return #keys .. ' keys ' .. sum`

// Data checks that there is one master and that all members hold the same, and returns a digest of that.
func (r *Redis) Data() (data string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		var masters, digests []string
		for _, pod := range r.Pods("redis") {
			role, err := r.Try(&pod, r.Spec.Password, "ROLE").Slice()
			g.Expect(err).NotTo(HaveOccurred())
			if role[0] == "master" {
				masters = append(masters, pod.Name)
			}
			data, err = r.Try(&pod, r.Spec.Password, "EVAL", digest, 0).Text()
			g.Expect(err).NotTo(HaveOccurred())
			digests = append(digests, data)
		}
		g.Expect(masters).To(And(HaveLen(1), Equal(r.Routed())))
		g.Expect(digests).To(HaveEach(data))
	}).Should(Succeed())
	return data
}
