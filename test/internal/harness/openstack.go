package harness

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// UserPassword is the password of the users that CreateProject creates.
const UserPassword = "not-a-secret"

// pollKeystone uses a token ten times a second until the file "stop" exists, and prints each failure.
// The request needs Keystone's keys, cache and database.
const pollKeystone = `import os, time, urllib.request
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

const createProject = `import openstack, sys
name, password = sys.argv[1:]
cloud = openstack.connect()
project = cloud.get_project(name) or cloud.create_project(name, domain_id="default")
for role in ("member", "reader"):
    user = f"{name}-{role}"
    if not cloud.get_user(user):
        cloud.create_user(user, password=password, domain_id="default")
    cloud.grant_role(role, user=user, project=project.id)`

// Shell runs scripts in a pod, usually one with the openstack client and an admin's OS_* variables.
type Shell struct {
	Namespace string
	Pod       string
	// Env has assignments, separated by spaces, that override the pod's variables.
	Env string
}

// StartShell starts a pod with the openstack client and the admin's credentials for a cloud.
func (s Sandbox) StartShell(cloud *v1alpha1.OpenStack) Shell {
	GinkgoHelper()
	const name = "shell"
	admin := corev1.LocalObjectReference{Name: cloud.Name + "-admin"}
	s.runPod(name, corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:    name,
			Image:   Env("FLOTILLA_OPENSTACK_CLIENT_IMAGE"),
			EnvFrom: []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: admin}}},
			VolumeMounts: []corev1.VolumeMount{
				{Name: "tmp", MountPath: "/tmp"},
				{Name: "clouds", MountPath: "/etc/openstack"},
			},
		}},
		Volumes: []corev1.Volume{
			emptyDir("tmp"),
			{Name: "clouds", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: admin.Name}}},
		},
		TerminationGracePeriodSeconds: new(int64(1)),
	})
	return Shell{Namespace: s.Namespace, Pod: name}
}

// Run runs a script in /tmp with args as $1, $2 and so on, and returns its standard output. It has to succeed.
func (s Shell) Run(script string, args ...string) string {
	GinkgoHelper()
	if s.Env != "" {
		script = "export " + s.Env + "; " + script
	}
	kubectlArgs := []string{
		"exec", "--namespace", s.Namespace, s.Pod, "--",
		"timeout", "300", "sh", "-ec", "cd /tmp; " + script, "sh",
	}

	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "kubectl", append(kubectlArgs, args...)...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	Expect(err).NotTo(HaveOccurred(), "%s: %s%s", script, stdout, &stderr)
	return strings.TrimSpace(string(stdout))
}

// RunFailing runs a script that has to fail, and returns its standard output and standard error.
func (s Shell) RunFailing(script string, args ...string) string {
	GinkgoHelper()
	return s.Run("if ("+script+") 2>&1; then exit 1; fi", args...)
}

// Python is Run for a Python program.
func (s Shell) Python(program string, args ...string) string {
	GinkgoHelper()
	return s.Run(`python3 -c "$@"`, append([]string{program}, args...)...)
}

// CreateProject creates a project, and the users <name>-member and <name>-reader with only that role in it.
// It returns a shell for each user. s has to be the admin's.
func (s Shell) CreateProject(name string) (member, reader Shell) {
	GinkgoHelper()
	s.Python(createProject, name, UserPassword)
	return s.asUser(name, name+"-member"), s.asUser(name, name+"-reader")
}

func (s Shell) asUser(project, user string) Shell {
	s.Env = fmt.Sprintf("OS_PROJECT_NAME=%s OS_USERNAME=%s OS_PASSWORD=%s", project, user, UserPassword)
	return s
}

// ExpectKeystoneAnswers checks that no request to Keystone fails while action runs.
func (s Shell) ExpectKeystoneAnswers(action func()) {
	GinkgoHelper()
	s.Run(`rm -f stop
		export TOKEN=$(openstack token issue -f value -c id) SSL_CERT_FILE=$OS_CACERT
		python3 -uc "$1" >answers 2>&1 &`, pollKeystone)
	defer s.Run("touch stop")

	action()

	answers := s.Run("touch stop; until grep -q requests answers; do sleep 1; done; cat answers")
	GinkgoWriter.Println(answers)
	Expect(answers).To(MatchRegexp(`^[1-9]\d+ requests$`))
}

// AnyNode lets a pod run on the control plane's node, which is the third that a highly available cloud needs.
var AnyNode = []corev1.Toleration{{Key: "node-role.kubernetes.io/control-plane", Operator: corev1.TolerationOpExists}}

// AwaitCloud is AwaitReady with the long timeout that schema migrations need.
func AwaitCloud(cloud *v1alpha1.OpenStack) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(Reload(cloud)).To(Succeed())
		g.Expect(cloud.Status.Conditions).To(ContainElement(And(
			HaveField("Type", "Ready"),
			HaveField("Reason", "Ready"),
			HaveField("ObservedGeneration", cloud.Generation),
		)))
	}).WithTimeout(25 * time.Minute).WithPolling(time.Second).Should(Succeed())
}

// AdminPassword returns the password of a cloud's admin.
func AdminPassword(cloud *v1alpha1.OpenStack) string {
	GinkgoHelper()
	return string(Fetch[corev1.Secret](cloud.Namespace, cloud.Name+"-admin").Data["OS_PASSWORD"])
}

// SQL runs a statement as root on a cloud's own MariaDB server.
func SQL(namespace, statement string) string {
	GinkgoHelper()
	password := Fetch[corev1.Secret](namespace, "mariadb").Data["password"]
	return KubectlIn(namespace, "exec", "mariadb-0", "--container", "mariadb", "--",
		"env", "MYSQL_PWD="+string(password), "mariadb", "--host=127.0.0.1", "--user=root",
		"--ssl", "--skip-ssl-verify-server-cert", "--execute", statement)
}
