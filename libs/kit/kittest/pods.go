package kittest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The helpers here do by hand what the kubelet and the workload controllers would.

const addressAnnotation = "test.flotilla.dev/address"

// AddressOf returns the address that RunPod was given for pod. Servers in a test
// differ by port, since not every system has more than one loopback address.
func AddressOf(pod *corev1.Pod) string { return pod.Annotations[addressAnnotation] }

// RunPod creates a Ready pod from a workload's template, which admission thereby
// checks against the restricted Pod Security Standard. address is where the
// process that stands for it listens.
func (c *Cluster) RunPod(
	ctx context.Context, namespace, name string, template corev1.PodTemplateSpec, address string,
) *corev1.Pod {
	ginkgo.GinkgoHelper()
	template = *template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = namespace
	pod.Name = name
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, addressAnnotation, address)
	gomega.Expect(c.Create(ctx, pod)).To(gomega.Succeed())
	before := pod.DeepCopy()
	pod.Status = corev1.PodStatus{
		Phase:      corev1.PodRunning,
		PodIP:      "127.0.0.1",
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}
	gomega.Expect(c.Status().Patch(ctx, pod, client.MergeFrom(before))).To(gomega.Succeed())
	return pod
}

// RollOut gives a workload the status of a finished rollout. A DaemonSet gets that of a single node.
func (c *Cluster) RollOut(ctx context.Context, workload client.Object) {
	ginkgo.GinkgoHelper()
	gomega.Eventually(func() error {
		if err := Reload(ctx, c, workload); err != nil {
			return err
		}
		switch w := workload.(type) {
		case *appsv1.Deployment:
			n := *w.Spec.Replicas
			w.Status = appsv1.DeploymentStatus{
				ObservedGeneration: w.Generation,
				Replicas:           n,
				UpdatedReplicas:    n,
				ReadyReplicas:      n,
			}
		case *appsv1.StatefulSet:
			n := *w.Spec.Replicas
			w.Status = appsv1.StatefulSetStatus{
				ObservedGeneration: w.Generation,
				Replicas:           n,
				UpdatedReplicas:    n,
				ReadyReplicas:      n,
			}
		case *appsv1.DaemonSet:
			w.Status = appsv1.DaemonSetStatus{
				ObservedGeneration:     w.Generation,
				DesiredNumberScheduled: 1,
				UpdatedNumberScheduled: 1,
				NumberReady:            1,
			}
		default:
			return gomega.StopTrying(fmt.Sprintf("%T has no rollout", workload))
		}
		return c.Status().Update(ctx, workload)
	}).Should(gomega.Succeed())
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() string {
	ginkgo.GinkgoHelper()
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp", "127.0.0.1:0")
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}

// Server is a real server process.
type Server struct {
	// Address is where it listens.
	Address string

	process *os.Process
	exited  chan struct{}
	stopped atomic.Bool
}

// StartMemcached runs memcached at a loopback address until the end of the spec.
func StartMemcached(address string, args ...string) *Server {
	ginkgo.GinkgoHelper()
	host, port, err := net.SplitHostPort(address)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	args = append(args, "-l", host, "-p", port)
	if os.Geteuid() == 0 {
		args = append(args, "-u", "root")
	}
	return StartServer(address, Tool("bin/memcached"), args...)
}

// StartServer runs a program until the end of the spec, and waits for it to listen.
// The spec fails if the program exits by itself.
func StartServer(address, program string, args ...string) *Server {
	ginkgo.GinkgoHelper()
	command := exec.CommandContext(context.Background(), program, args...)
	command.Stdout = ginkgo.GinkgoWriter
	command.Stderr = ginkgo.GinkgoWriter
	gomega.Expect(command.Start()).To(gomega.Succeed())

	server := &Server{Address: address, process: command.Process, exited: make(chan struct{})}
	go func() {
		defer close(server.exited)
		defer ginkgo.GinkgoRecover()
		err := command.Wait()
		gomega.Expect(server.stopped.Load()).To(gomega.BeTrue(), "%s exited by itself: %v", program, err)
	}()
	ginkgo.DeferCleanup(server.Stop)
	gomega.Eventually(func() error {
		conn, err := (&net.Dialer{}).DialContext(context.Background(), "tcp", address)
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", program, err)
		}
		return conn.Close()
	}, "30s", "20ms").Should(gomega.Succeed())
	return server
}

// Kill is Stop with no chance to finish anything. It also spares the second that memcached takes to stop.
func (s *Server) Kill() {
	s.stopped.Store(true)
	// An error means that it has already gone.
	_ = s.process.Kill()
	<-s.exited
}

// Stop ends the server and waits for it.
func (s *Server) Stop() {
	s.stopped.Store(true)
	// An error means that it has already gone.
	_ = s.process.Signal(syscall.SIGTERM)
	<-s.exited
}
