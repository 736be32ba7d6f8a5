package harness

import (
	"encoding/json"
	"io"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/test/internal/load"
)

// SecretDelay is how long the clients of StartLoad take at most to pick up a changed connection Secret. They take
// at least half as long.
const SecretDelay = 3 * time.Second

// StartLoad starts clients that write to the cluster. stop ends them, and returns what they saw.
func (r *Redis) StartLoad() (stop func() load.Result) {
	GinkgoHelper()
	stopClient := startClient[load.Result](r.loadClient(), "redis", "write", r.Name+"."+r.Namespace)

	return func() load.Result {
		GinkgoHelper()
		result := stopClient()
		GinkgoWriter.Printf("%+v\n", result)
		return result
	}
}

// StartCounting starts a client that keeps incrementing a counter through the master Service. stop ends it.
func (r *Redis) StartCounting() (stop func() load.Count) {
	GinkgoHelper()
	return startClient[load.Count](r.loadClient(), "redis", "count", "redis-master-"+r.Name+":6379")
}

// loadClient says where test-client runs, and how it connects.
type loadClient struct {
	box      Sandbox
	settings load.Settings
	// secret is the connection Secret to follow. It may be nil.
	secret *corev1.Secret
}

func (r *Redis) loadClient() loadClient {
	GinkgoHelper()
	c := loadClient{box: r.Box, settings: r.LoadOptions}
	c.settings.Passwords = r.Passwords
	if r.LoadUser != "" {
		c.secret = r.ConnectionSecret(r.LoadUser)
		c.settings.Secret = c.secret.Data
	}
	return c
}

func startClient[Result any](c loadClient, args ...string) (stop func() Result) {
	GinkgoHelper()
	return startCommand[Result](c.box.Client(args...), c.sendSettings)
}

// sendSettings sends the settings, with each version of the connection Secret, until input is closed. It repeats
// them even if nothing changes, because kubectl exec fails a minute after its last input.
func (c loadClient) sendSettings(input io.Writer) {
	encoder := json.NewEncoder(input)
	for encoder.Encode(c.settings) == nil {
		var current corev1.Secret
		if c.secret != nil && Cluster.Get(ctx, client.ObjectKeyFromObject(c.secret), &current) == nil {
			c.settings.Secret = current.Data
		}
		time.Sleep(SecretDelay / 2)
	}
}

// UnderLoad runs action while clients write, and returns what they saw.
func (r *Redis) UnderLoad(action func()) load.Result {
	GinkgoHelper()
	stop := r.StartLoad()
	action()
	return stop()
}

// ExpectNoLostWrites runs action while clients write, lets the cluster settle, and checks that the master
// has every write that was acknowledged.
func (r *Redis) ExpectNoLostWrites(action func()) {
	GinkgoHelper()
	result := r.UnderLoad(func() {
		action()
		r.Settle()
	})
	Expect(result.Lost).To(BeZero(), "acknowledged writes were lost")
	Expect(result.FailedLogins).To(BeZero(), "clients could not log in with the connection Secret")
}

// AwaitOverlap waits until the overlap of a password or a CA has begun and ended, and the cluster has settled.
func (r *Redis) AwaitOverlap() {
	GinkgoHelper()
	overlapEnd := func() (*metav1.Time, error) {
		err := Reload(r.RedisCluster)
		return r.Status.OverlapEndsAt, err
	}
	Eventually(overlapEnd).ShouldNot(BeNil())
	Eventually(overlapEnd).Should(BeNil())
	r.Settle()
}
