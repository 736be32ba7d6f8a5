package harness

import (
	"bytes"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// Shell is a pod with the openstack client and an admin's variables.
type Shell struct {
	Namespace, Pod string
	// Env, if set, is an assignment that overrides one of them.
	Env string
}

// Shell starts one for cloud.
func (s Sandbox) Shell(cloud *v1alpha1.OpenStack) Shell {
	GinkgoHelper()
	const name = "shell"
	s.run(name, corev1.PodSpec{
		Containers: []corev1.Container{{
			Name: name, Image: Env("FLOTILLA_OPENSTACK_CLIENT_IMAGE"),
			EnvFrom:      []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: cloud.Name + "-admin"}}}},
			VolumeMounts: []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}, {Name: "clouds", MountPath: "/etc/admin"}},
		}},
		Volumes: []corev1.Volume{
			{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
			{Name: "clouds", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: cloud.Name + "-admin"}}},
		},
		TerminationGracePeriodSeconds: new(int64(1)),
	})
	return Shell{Namespace: s.Namespace, Pod: name}
}

// Run runs a script that has to succeed, with args as $1 and on, and returns its standard output.
func (s Shell) Run(script string, args ...string) string {
	GinkgoHelper()
	if s.Env != "" {
		script = "export " + s.Env + "; " + script
	}
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, "kubectl",
		append([]string{"exec", "--namespace", s.Namespace, s.Pod, "--", "timeout", "300", "sh", "-ec", "cd /tmp; " + script, "sh"}, args...)...)
	command.Stderr = &complaints
	output, err := command.Output()
	Expect(err).NotTo(HaveOccurred(), "%s: %s%s", script, output, &complaints)
	return strings.TrimSpace(string(output))
}

// Sink starts an HTTP server. It returns its address, and what reads the requests so far.
func (s Sandbox) Sink() (address string, received func() string) {
	GinkgoHelper()
	pod := s.pod("sink", corev1.Container{Name: "sink", Image: Env("FLOTILLA_TEST_CLIENT_IMAGE"), Args: []string{"http", "sink", ":8080"}})
	return pod.Status.PodIP + ":8080", func() string { return Do("kubectl", "logs", "--namespace", s.Namespace, pod.Name) }
}

// askForever validates a token ten times a second, which takes Keystone's keys, cache and database.
const askForever = `import os, time, urllib.request
token, asked = os.environ["TOKEN"], 0
request = urllib.request.Request(os.environ["OS_AUTH_URL"] + "/auth/projects", headers={"X-Auth-Token": token})
while not os.path.exists("stop"):
    try:
        urllib.request.urlopen(request, timeout=30).read()
    except Exception as error:
        print(time.strftime("%T"), error)
    asked += 1
    time.sleep(0.1)
print(asked, "requests")`

// ExpectKeystoneAnswers checks that no request to Keystone fails while action runs.
func (s Shell) ExpectKeystoneAnswers(action func()) {
	GinkgoHelper()
	s.Run(`rm -f stop; export TOKEN=$(openstack token issue -f value -c id); python3 -uc "$1" >answers 2>&1 &`, askForever)
	defer s.Run("touch stop")
	action()
	answers := s.Run("touch stop; until grep -q requests answers; do sleep 1; done; cat answers")
	GinkgoWriter.Println(answers)
	Expect(answers).To(MatchRegexp(`^[1-9]\d+ requests$`))
}

// Image names one of the images that are built here, such as "openstack-nova:next".
func Image(name string) string { return Env("FLOTILLA_REPOSITORY") + "/" + name }

// AwaitCloud is AwaitReady with the patience that schema steps need.
func AwaitCloud(cloud *v1alpha1.OpenStack) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(kittest.Reload(ctx, Cluster, cloud)).To(Succeed())
		g.Expect(cloud.Status.Conditions).To(ContainElement(And(
			HaveField("Type", "Ready"), HaveField("Reason", "Ready"), HaveField("ObservedGeneration", cloud.Generation))))
	}).WithTimeout(25 * time.Minute).WithPolling(time.Second).Should(Succeed())
}

// SQL runs a statement as the admin of a cloud's own database server.
func SQL(namespace, statement string) string {
	GinkgoHelper()
	root := kittest.Fetch[corev1.Secret](ctx, Cluster, namespace, "mariadb")
	return Do("kubectl", "exec", "--namespace", namespace, "mariadb-0", "--container", "mariadb", "--",
		"env", "MYSQL_PWD="+string(root.Data["password"]), "mariadb", "--host=127.0.0.1", "--user=root", "--execute", statement)
}
