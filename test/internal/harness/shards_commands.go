package harness

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/test/internal/load"
)

// secretData returns the data of a Secret, or nil if it cannot be read.
func (r *Sharded) secretData(name string) map[string][]byte {
	var secret corev1.Secret
	_ = Cluster.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: name}, &secret)
	return secret.Data
}

// tlsConfig returns how a client verifies the servers, or nil while no connection Secret asks for TLS.
func (r *Sharded) tlsConfig() *tls.Config {
	GinkgoHelper()
	secret := r.secretData("drc-connection-" + r.Name)
	config, err := load.TLSConfig(secret, string(secret["host"]))
	Expect(err).NotTo(HaveOccurred())
	return config
}

// Connect returns a client of the server in a pod, which logs in as the default user. The caller closes it.
func (r *Sharded) Connect(pod *corev1.Pod) *redis.Client {
	GinkgoHelper()
	return r.Box.connectRedis(r.tlsConfig(), pod, "", r.Password)
}

// TryAs sends one command to the server in a pod, as that user would.
func (r *Sharded) TryAs(pod *corev1.Pod, user, password string, command ...any) *redis.Cmd {
	GinkgoHelper()
	conn := r.Box.connectRedis(r.tlsConfig(), pod, user, password)
	defer conn.Close()
	return conn.Do(ctx, command...)
}

// Do sends a command that has to succeed as the default user, and returns the reply as text.
func (r *Sharded) Do(pod *corev1.Pod, command ...any) string {
	GinkgoHelper()
	reply, err := r.TryAs(pod, "", r.Password, command...).Result()
	Expect(err).NotTo(HaveOccurred(), "%v on %s", command, pod.Name)
	return fmt.Sprint(reply)
}

// TryAsController sends one command as the controller's user. It is for commands that clients may not send.
func (r *Sharded) TryAsController(pod *corev1.Pod, command ...any) *redis.Cmd {
	GinkgoHelper()
	var settings struct{ SystemPassword string }
	// Without the Secret, the login fails.
	_ = json.Unmarshal(r.secretData("drc-settings-" + r.Name)["settings.json"], &settings)
	return r.TryAs(pod, "flotilla", settings.SystemPassword, command...)
}

// TryPlain sends one command to the server in a pod, without TLS.
func (s Sandbox) TryPlain(pod *corev1.Pod, password string, command ...any) *redis.Cmd {
	conn := s.connectRedis(nil, pod, "", password)
	defer conn.Close()
	return conn.Do(ctx, command...)
}

// CLI runs the redis-cli of a pod's own image in that pod, without TLS.
func CLI(pod *corev1.Pod, password string, args ...string) (string, error) {
	const script = `exec $(command -v redis-cli || command -v valkey-cli) "$@"`
	command := []string{
		"exec", "--namespace", pod.Namespace, pod.Name, "--container", pod.Spec.Containers[0].Name,
		"--", "sh", "-c", script, "cli",
	}
	if password != "" {
		command = append(command, "--no-auth-warning", "-a", password)
	}
	return Run("kubectl", append(command, args...)...)
}

// ExpectWhole checks that `redis-cli --cluster check` finds every pod, no other node, and nothing wrong.
func (r *Sharded) ExpectWhole() {
	GinkgoHelper()
	// Ready is as old as the controller's last look, so gossip gets a moment.
	Eventually(func(g Gomega) {
		members := r.Members()
		output, err := CLI(&members[0], r.Password, "--cluster", "check", members[0].Status.PodIP+":6379")
		g.Expect(err).NotTo(HaveOccurred(), "%s", output)
		g.Expect(output).To(ContainSubstring("All 16384 slots covered"))
		g.Expect(output).NotTo(MatchRegexp(`\[ERR\]|\[WARNING\]|Could not connect`), "%s", output)
		g.Expect(strings.Count(output, "M: ")).To(BeEquivalentTo(r.Spec.MasterSize), "%s", output)
		g.Expect(strings.Count(output, "S: ")).To(Equal(int(r.Spec.MasterSize)*r.Replicas()), "%s", output)
	}).WithTimeout(10 * time.Second).WithPolling(time.Second).Should(Succeed())
}

// CountKeys returns the number of keys on each shard's master.
func (r *Sharded) CountKeys() []int {
	GinkgoHelper()
	var counts []int
	for shard := range int(r.Spec.MasterSize) {
		count, err := r.TryAs(r.Master(shard), "", r.Password, "DBSIZE").Int()
		Expect(err).NotTo(HaveOccurred())
		counts = append(counts, count)
	}
	return counts
}

// printState prints the status, each pod's view of the cluster, and the ends of the logs. What cannot be read is
// replaced by the error.
func (r *Sharded) printState() {
	kubectl := func(namespace string, args ...string) {
		output, _ := Run("kubectl", append(args, "--namespace", namespace, "--request-timeout=10s")...)
		GinkgoWriter.Printf("--- kubectl %s\n%s\n", strings.Join(args, " "), output)
	}

	if Reload(r.DistributedRedisCluster) != nil && len(r.Members()) == 0 {
		return
	}
	status, _ := json.Marshal(r.Status)
	GinkgoWriter.Printf("--- The status of %s, at generation %d\n%s\n", r.Name, r.Generation, status)
	kubectl(r.Namespace, "events", "--for", "distributedrediscluster/"+r.Name)
	kubectl(r.Namespace, "events", "--types", "Warning")
	kubectl(System, "logs", "deployment/"+Controller("redis").Release(), "--tail=40")

	for _, pod := range r.Members() {
		GinkgoWriter.Printf("--- CLUSTER NODES on %s (%s)\n%s\n", pod.Name, pod.Status.PodIP, r.askForNodes(&pod))
		kubectl(r.Namespace, "logs", pod.Name, "--container=redis", "--tail=30")
	}
}

// askForNodes logs in as the controller's user, who gets in while clients do not, or else as the default user.
func (r *Sharded) askForNodes(pod *corev1.Pod) string {
	if pod.Status.PodIP == "" {
		return "The pod has no address."
	}

	nodes, err := r.TryAsController(pod, "CLUSTER", "NODES").Text()
	if redis.IsAuthError(err) {
		nodes, err = r.TryAs(pod, "", r.Password, "CLUSTER", "NODES").Text()
	}
	if err != nil {
		return err.Error()
	}
	return nodes
}
