package harness

import (
	"io"
	"net"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Instant is the polling interval for what is timed.
const Instant = 25 * time.Millisecond

const clientPod = "client"

// Sandbox is a restricted namespace with a pod that clients run in.
type Sandbox struct {
	Namespace string
}

// current is the sandbox to describe when a spec fails.
var current *Sandbox

var _ = JustAfterEach(func() {
	if current == nil || !CurrentSpecReport().Failed() {
		return
	}
	for _, args := range [][]string{
		{"get", "flotilla,pods", "--output", "wide"},
		{"logs", "--selector", labels.Controller, "--prefix", "--tail=10"},
	} {
		output, _ := Try("kubectl", append(args, "--namespace", current.Namespace)...)
		GinkgoWriter.Println(output)
	}
})

// NewSandbox makes a sandbox that lasts until the end of the current node.
func NewSandbox() Sandbox {
	GinkgoHelper()
	sandbox := Sandbox{kittest.Namespace(ctx, Cluster)}
	current = &sandbox
	DeferCleanup(func() {
		current = nil
		Expect(Cluster.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: sandbox.Namespace}})).To(Succeed())
	})

	sandbox.pod(clientPod, corev1.Container{
		Name:  clientPod,
		Image: Env("FLOTILLA_TEST_CLIENT_IMAGE"),
		// The clients share a node with the API server. With no request they would stand still while it
		// is busy, and report that as a gap in the service.
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m")},
		},
	})
	return sandbox
}

// pod runs a container until it is Ready.
func (s Sandbox) pod(name string, container corev1.Container) *corev1.Pod {
	GinkgoHelper()
	// Out of the way of what tests do to the workers.
	return s.run(name, corev1.PodSpec{Containers: []corev1.Container{container}, NodeName: "flotilla-control-plane"})
}

func (s Sandbox) run(name string, spec corev1.PodSpec) *corev1.Pod {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: s.Meta(name)}
	pod.Labels = map[string]string{"run": name}
	pod.Spec = workload.Template(labels.Identity{Parent: pod}, spec, 65532, common.PodSettings{}).Spec
	// Refused until the namespace has its ServiceAccount.
	Eventually(func() error { return Cluster.Create(ctx, pod) }).Should(Succeed())
	return AwaitSuccessor(&corev1.Pod{ObjectMeta: s.Meta(name)})
}

// Meta names an object in the sandbox.
func (s Sandbox) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Namespace, Name: name}
}

// Pod waits for a pod to exist, and returns it.
func (s Sandbox) Pod(name string) *corev1.Pod {
	GinkgoHelper()
	return kittest.Fetch[corev1.Pod](ctx, Cluster, s.Namespace, name)
}

// PodsOf returns the pods of one controller.
func (s Sandbox) PodsOf(controller Controller) []corev1.Pod {
	GinkgoHelper()
	return Pods(s.Namespace, client.MatchingLabels{labels.Controller: string(controller)})
}

// Client returns a command that runs test-client in the sandbox.
func (s Sandbox) Client(args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "kubectl",
		append([]string{"exec", "--stdin", "--namespace", s.Namespace, clientPod, "--", "/test-client"}, args...)...)
	command.Stderr = GinkgoWriter
	return command
}

// Dial opens one connection from within the sandbox.
func (s Sandbox) Dial(address string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	command := s.Client("dial", address)
	command.Stdout = theirs
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	// Either end learns of a failure by finding the connection closed.
	go func() {
		_, _ = io.Copy(input, theirs)
		_ = input.Close()
	}()
	go func() {
		_ = command.Wait()
		_ = theirs.Close()
	}()
	return ours, nil
}

// Create creates a resource and waits until it is Ready.
func Create(resource common.Resource) {
	GinkgoHelper()
	Expect(Cluster.Create(ctx, resource)).To(Succeed())
	AwaitReady(resource)
}

// AwaitReady waits until the current generation of resource is Ready.
func AwaitReady(resource common.Resource) {
	GinkgoHelper()
	kittest.Await(ctx, Cluster, resource, common.Ready, "Ready")
}
