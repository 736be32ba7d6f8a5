package bench

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// kubelet runs the real agent and server of Redis pods, each by pod.sh. It restarts nothing, and probes nothing.
type kubelet struct {
	*server
	// dir has a folder for each Secret and for each pod.
	dir string
	// processGroups has the ID of each pod's processes, by the pod's name.
	processGroups map[string]int
}

func (s *server) startKubelet() *kubelet {
	GinkgoHelper()
	k := &kubelet{server: s, dir: GinkgoT().TempDir(), processGroups: map[string]int{}}

	ctx, cancel := context.WithCancel(ctx)
	watcher := must(client.NewWithWatch(s.Config, client.Options{}))
	secrets := must(watcher.Watch(ctx, &corev1.SecretList{}, client.InNamespace(namespace)))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer GinkgoRecover()
		for event := range secrets.ResultChan() {
			if secret, isSecret := event.Object.(*corev1.Secret); isSecret {
				k.writeSecret(secret)
			}
		}
	}()
	DeferCleanup(func() {
		cancel()
		<-stopped
	})
	return k
}

func (k *kubelet) secretDir(name string) string {
	return filepath.Join(k.dir, "secrets", name)
}

// writeSecret replaces each file in one step.
func (k *kubelet) writeSecret(secret *corev1.Secret) {
	dir := k.secretDir(secret.Name)
	Expect(os.MkdirAll(dir, 0o700)).To(Succeed())
	for name, content := range secret.Data {
		next := filepath.Join(dir, "next")
		Expect(os.WriteFile(next, content, 0o600)).To(Succeed())
		Expect(os.Rename(next, filepath.Join(dir, name))).To(Succeed())
	}
}

// run creates and starts the pods of a StatefulSet.
func (k *kubelet) run(set *appsv1.StatefulSet) {
	GinkgoHelper()
	for ordinal := range *set.Spec.Replicas {
		name := fmt.Sprintf("%s-%d", set.Name, ordinal)
		number := len(k.processGroups)
		address := net.IPv4(192, 168, byte(number/250), byte(1+number%250)).String()

		k.createPod(name, set.Spec.Template, address)
		k.publishAddress(set.Spec.Template.Labels, address)
		k.startContainer(name, address, set.Spec.Template.Spec)
	}
	k.RollOut(ctx, set)
}

// publishAddress adds a pod's address to the names of the Services that select it.
func (k *kubelet) publishAddress(podLabels labels.Set, address string) {
	GinkgoHelper()
	const instance = "app.kubernetes.io/instance"
	var services corev1.ServiceList
	Expect(k.List(ctx, &services, client.MatchingLabels{instance: podLabels[instance]})).To(Succeed())

	for _, service := range services.Items {
		if labels.SelectorFromSet(service.Spec.Selector).Matches(podLabels) {
			addHost(service.Name+"."+namespace+".svc", address)
		}
	}
}

// startContainer starts a pod's first container.
func (k *kubelet) startContainer(name, address string, pod corev1.PodSpec) {
	GinkgoHelper()
	container := pod.Containers[0]
	root := filepath.Join(k.dir, "pods", name)
	Expect(os.MkdirAll(filepath.Join(root, "tmp"), 0o700)).To(Succeed())

	args := []string{address, root}
	for _, shared := range []string{"/usr", "/lib", "/lib64", "/dev", "/proc", "/etc/hosts", kittest.Tool("")} {
		if _, err := os.Stat(shared); err == nil {
			args = append(args, shared+":"+shared)
		}
	}
	for _, mount := range container.VolumeMounts {
		Expect(os.MkdirAll(root+mount.MountPath, 0o700)).To(Succeed())
		for _, volume := range pod.Volumes {
			if volume.Name == mount.Name && volume.Secret != nil {
				secret := k.secretDir(volume.Secret.SecretName)
				Eventually(secret).Should(BeADirectory())
				args = append(args, secret+":"+mount.MountPath)
			}
		}
	}
	// This takes the place of the init container.
	args = append(args, harness.Root+"bin/redis-agent:"+container.Command[0], "--")

	command := exec.CommandContext(ctx, "./pod.sh", append(args, container.Command...)...)
	command.Env = environmentOf(container, name, address)
	command.Stderr = GinkgoWriter
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
	Expect(command.Start()).To(Succeed())

	k.processGroups[name] = command.Process.Pid
	DeferCleanup(func() {
		k.signal(name, syscall.SIGKILL)
		_ = command.Wait() // It reports the signal.
	})
}

func environmentOf(container corev1.Container, pod, address string) []string {
	fields := map[string]string{"metadata.name": pod, "status.podIP": address}
	environment := []string{"PATH=" + kittest.Tool("redis-newest/bin") + ":/usr/sbin:/usr/bin"}
	for _, variable := range container.Env {
		if variable.ValueFrom != nil {
			variable.Value = fields[variable.ValueFrom.FieldRef.FieldPath]
		}
		environment = append(environment, variable.Name+"="+variable.Value)
	}
	return environment
}

// signal sends a signal to all processes of a pod.
func (k *kubelet) signal(pod string, signal syscall.Signal) {
	GinkgoHelper()
	Expect(syscall.Kill(-k.processGroups[pod], signal)).To(Succeed())
}
