package harness

import (
	"bufio"
	"bytes"
	"os/exec"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StartApplication runs a command in a pod that mounts a user's connection Secret, and gives it the folder. The
// command writes until stop is called, which returns how many writes it made by each route.
func (r *Redis) StartApplication(name, image, user string, command ...string) (stop func() int) {
	GinkgoHelper()
	const folder = "/bindings/redis"
	secret := &corev1.SecretVolumeSource{SecretName: r.ConnectionSecret(user).Name}
	r.Box.runPod(name, corev1.PodSpec{
		NodeName:                      controlPlaneNode,
		TerminationGracePeriodSeconds: new(int64(1)),
		Volumes:                       []corev1.Volume{{Name: "redis", VolumeSource: corev1.VolumeSource{Secret: secret}}},
		Containers: []corev1.Container{{
			Name:         name,
			Image:        image,
			VolumeMounts: []corev1.VolumeMount{{Name: "redis", MountPath: folder}},
		}},
	})

	args := append([]string{"exec", "--stdin", "--namespace", r.Namespace, name, "--"}, command...)
	running := exec.CommandContext(ctx, "kubectl", append(args, folder)...)
	running.Stderr = GinkgoWriter
	input, err := running.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { _ = input.Close() })
	pipe, err := running.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	output := bufio.NewReader(pipe)

	Expect(running.Start()).To(Succeed())
	Expect(output.ReadString('\n')).To(Equal("writing\n"), name)

	return func() int {
		GinkgoHelper()
		Expect(input.Close()).To(Succeed())
		line, err := output.ReadString('\n')
		Expect(err).NotTo(HaveOccurred(), name)
		Expect(running.Wait()).To(Succeed())

		count, err := strconv.Atoi(strings.TrimSpace(line))
		Expect(err).NotTo(HaveOccurred())
		return count
	}
}

// CaptureTraffic records the Redis traffic of every pod on a node, at the pods' interfaces, until stop is called.
func CaptureTraffic(node string) (stop func() []byte) {
	GinkgoHelper()
	// This namespace admits a pod in the node's network.
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, GenerateName: "capture-"},
		Spec: corev1.PodSpec{
			NodeName:                      node,
			HostNetwork:                   true,
			TerminationGracePeriodSeconds: new(int64(1)),
			Containers: []corev1.Container{{
				Name:            "capture",
				Image:           Image("redis-clients:dev"),
				SecurityContext: &corev1.SecurityContext{RunAsUser: new(int64(0))},
			}},
		},
	}
	Create(pod)
	DeferCleanup(func() { Delete(pod) })
	Sandbox{Namespace: pod.Namespace}.AwaitPodReady(pod.Name)

	// The script ends tcpdump when its input ends.
	const script = `tcpdump -i any -U -w - 'tcp portrange 6379-6380 or tcp portrange 26379-26380' & cat; kill $!; wait`
	running := exec.CommandContext(ctx,
		"kubectl", "exec", "--stdin", "--namespace", pod.Namespace, pod.Name, "--", "sh", "-c", script)
	var captured bytes.Buffer
	running.Stdout = &captured
	input, err := running.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { _ = input.Close() })
	messages, err := running.StderrPipe()
	Expect(err).NotTo(HaveOccurred())

	Expect(running.Start()).To(Succeed())
	Eventually(bufio.NewReader(messages).ReadString).WithArguments(byte('\n')).Should(ContainSubstring("listening on"))

	return func() []byte {
		GinkgoHelper()
		Expect(input.Close()).To(Succeed())
		Expect(running.Wait()).To(Succeed())
		return captured.Bytes()
	}
}
