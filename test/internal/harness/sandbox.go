package harness

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"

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

const (
	clientPod   = "client"
	nonRootUser = 65532
)

// Sandbox is a namespace with a generated name that enforces the restricted Pod Security Standard.
// It has a pod in which test/cmd/test-client runs.
type Sandbox struct {
	Namespace string
}

// latestNamespace is the namespace whose state is printed when a spec fails.
var latestNamespace string

var _ = JustAfterEach(func() {
	if latestNamespace == "" || !CurrentSpecReport().Failed() {
		return
	}

	commands := [][]string{
		{"get", "flotilla,pods", "--output", "wide"},
		{"logs", "--selector", labels.Controller, "--prefix", "--tail=10"},
	}
	for _, args := range commands {
		// If kubectl fails, its output says why.
		output, _ := Run("kubectl", append(args, "--namespace", latestNamespace)...)
		GinkgoWriter.Println(output)
	}
})

// NewSandbox creates a sandbox. It is deleted after the spec, or after the container if called from BeforeAll.
// Its clients run on the control plane's node, which specs never drain or pause.
func NewSandbox() Sandbox {
	GinkgoHelper()
	return NewSandboxOn(controlPlaneNode)
}

// NewSandboxOn is NewSandbox with the clients on another node.
func NewSandboxOn(clientNode string) Sandbox {
	GinkgoHelper()
	sandbox := Sandbox{Namespace: kittest.Namespace(ctx, Cluster)}
	latestNamespace = sandbox.Namespace
	DeferCleanup(func() {
		latestNamespace = ""
		Delete(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: sandbox.Namespace}})
	})

	if os.Getenv("FLOTILLA_STRICT") != "" {
		sandbox.Kubectl("apply", "--filename", Root+".cluster/policies.yaml")
	}

	clients := corev1.Container{
		Name:  clientPod,
		Image: Env("FLOTILLA_TEST_CLIENT_IMAGE"),
		// With no request, the clients would get no CPU while the API server is busy, and report that as a gap
		// in the service.
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m")},
		},
	}
	sandbox.runPod(clientPod, corev1.PodSpec{Containers: []corev1.Container{clients}, NodeName: clientNode})
	return sandbox
}

// runOnControlPlane is runPod for one container, on the node that specs never drain or pause.
func (s Sandbox) runOnControlPlane(container corev1.Container) *corev1.Pod {
	GinkgoHelper()
	return s.runPod(container.Name, corev1.PodSpec{
		Containers: []corev1.Container{container},
		NodeName:   controlPlaneNode,
	})
}

// RunImage starts a pod that runs an image's own command.
func (s Sandbox) RunImage(name, image string) {
	GinkgoHelper()
	s.runPod(name, corev1.PodSpec{
		Containers:                    []corev1.Container{{Name: name, Image: image}},
		NodeName:                      controlPlaneNode,
		TerminationGracePeriodSeconds: new(int64(1)),
	})
}

// runPod creates a pod with a restricted security context, and returns it once it is Ready.
func (s Sandbox) runPod(name string, spec corev1.PodSpec) *corev1.Pod {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: s.Meta(name)}
	pod.Labels = map[string]string{"run": name}
	pod.Spec = workload.Template(labels.Identity{Parent: pod}, spec, nonRootUser, common.PodSettings{}).Spec

	// The API server refuses pods until the namespace has its ServiceAccount.
	Eventually(func() error { return Cluster.Create(ctx, pod) }).Should(Succeed())
	return s.AwaitPodReady(name)
}

func emptyDir(name string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}
}

// ConfigMapVolume returns a volume that holds a ConfigMap.
func ConfigMapVolume(name, configMap string) corev1.Volume {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{ConfigMap: source}}
}

// Meta names an object in the sandbox.
func (s Sandbox) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Namespace, Name: name}
}

// Kubectl runs a kubectl command in the sandbox's namespace. It has to succeed.
func (s Sandbox) Kubectl(args ...string) string {
	GinkgoHelper()
	return KubectlIn(s.Namespace, args...)
}

// Pod waits for a pod to exist, and returns it.
func (s Sandbox) Pod(name string) *corev1.Pod {
	GinkgoHelper()
	return Fetch[corev1.Pod](s.Namespace, name)
}

// AwaitPodReady waits for a pod to exist and be Ready, and returns it.
func (s Sandbox) AwaitPodReady(name string) *corev1.Pod {
	GinkgoHelper()
	// Every real pod replaces one that has no UID.
	return AwaitReplacement(&corev1.Pod{ObjectMeta: s.Meta(name)})
}

// PodsOf returns the pods that one controller manages in the sandbox.
func (s Sandbox) PodsOf(controller Controller) []corev1.Pod {
	GinkgoHelper()
	return Pods(s.Namespace, client.MatchingLabels{labels.Controller: string(controller)})
}

// Claims returns the sandbox's PersistentVolumeClaims.
func (s Sandbox) Claims() []corev1.PersistentVolumeClaim {
	GinkgoHelper()
	var claims corev1.PersistentVolumeClaimList
	Expect(Cluster.List(ctx, &claims, client.InNamespace(s.Namespace))).To(Succeed())
	return claims.Items
}

// Client returns a command that runs test-client in the sandbox.
func (s Sandbox) Client(args ...string) *exec.Cmd {
	kubectlArgs := []string{"exec", "--stdin", "--namespace", s.Namespace, clientPod, "--", "/test-client"}
	command := exec.CommandContext(ctx, "kubectl", append(kubectlArgs, args...)...)
	command.Stderr = GinkgoWriter
	return command
}

// Dial opens a TCP connection from the sandbox's client pod. If that fails, the connection is found closed.
func (s Sandbox) Dial(address string) (net.Conn, error) {
	local, remote := net.Pipe()
	command := s.Client("dial", address)
	command.Stdout = remote

	input, err := command.StdinPipe()
	if err != nil {
		return nil, fmt.Errorf("dialling %s: %w", address, err)
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("dialling %s: %w", address, err)
	}

	go func() {
		_, _ = io.Copy(input, remote)
		_ = input.Close()
	}()
	go func() {
		_ = command.Wait()
		_ = remote.Close()
	}()
	return local, nil
}

// Transport returns an HTTP transport that connects from the sandbox's client pod.
func (s Sandbox) Transport() *http.Transport {
	transport := &http.Transport{
		DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
			return s.Dial(address)
		},
	}
	DeferCleanup(transport.CloseIdleConnections)
	return transport
}

// StartHTTPSink starts an HTTP server. It returns the address, and a function that reads the requests so far.
func (s Sandbox) StartHTTPSink() (address string, received func() string) {
	GinkgoHelper()
	pod := s.runOnControlPlane(corev1.Container{
		Name:  "sink",
		Image: Env("FLOTILLA_TEST_CLIENT_IMAGE"),
		Args:  []string{"http", "sink", ":8080"},
	})
	return pod.Status.PodIP + ":8080", func() string { return s.Kubectl("logs", pod.Name) }
}
