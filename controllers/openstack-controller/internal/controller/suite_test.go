package controller

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "controller")
}

const (
	deploy = "../../../../deploy/"
	crds   = deploy + "openstack-controller/chart/generated/crds"
	role   = deploy + "openstack-controller/chart/generated/role.yaml"
)

var (
	ctx       = context.Background()
	cluster   *kittest.Cluster
	namespace string
	// root is the admin of a real MySQL server, which is the outside database of the clouds here.
	root = database.Account{User: "root", Password: `a$b'c@/% #\`}
)

func noEnv(string) string { return "" }

var _ = BeforeSuite(func() {
	scheme, err := App(noEnv).Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, crds, kittest.Tool("monitoring-crds"), deploy+"memcached-controller/chart/generated/crds")

	folder, mysqld := GinkgoT().TempDir(), kittest.Tool("bin/mysqld")
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(folder, "data"), "--skip-log-bin", "--performance-schema=OFF", "--mysqlx=OFF"}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	output, err := exec.CommandContext(ctx, mysqld, append(options, "--initialize-insecure")...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	script := filepath.Join(folder, "init.sql")
	Expect(os.WriteFile(script, []byte(`ALTER USER root@localhost IDENTIFIED BY 'a$b\'c@/% #\\';`+"\n"), 0o600)).To(Succeed())
	root.Address = kittest.FreeAddress()
	host, port, _ := net.SplitHostPort(root.Address)
	kittest.StartServer(root.Address, mysqld, append(options, "--bind-address="+host, "--port="+port, "--socket=mysqld.sock", "--init-file="+script)...)
	Eventually(func() error { _, err := root.Inspect(ctx); return err }).Should(Succeed())
})

var _ = BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }

func createSecret(name string, entries map[string]string) *corev1.Secret {
	GinkgoHelper()
	created := &corev1.Secret{ObjectMeta: named(name), StringData: entries}
	Expect(cluster.Create(ctx, created)).To(Succeed())
	return created
}

func secret(name string) *corev1.Secret {
	GinkgoHelper()
	return kittest.Fetch[corev1.Secret](ctx, cluster, namespace, name)
}

// submit creates a cloud on the outside server from the inside of its spec's braces.
func submit(spec string) *v1alpha1.OpenStack {
	GinkgoHelper()
	login := &corev1.Secret{ObjectMeta: named("root"), StringData: map[string]string{"username": root.User, "password": root.Password}}
	Expect(client.IgnoreAlreadyExists(cluster.Create(ctx, login))).To(Succeed())
	host, port, _ := net.SplitHostPort(root.Address)
	spec = fmt.Sprintf("{%s, database: {external: {host: %s, port: %s, adminSecretName: root}}}", spec, host, port)
	Expect(cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("OpenStack"), namespace, "cloud", spec)).To(Succeed())
	return kittest.Fetch[v1alpha1.OpenStack](ctx, cluster, namespace, "cloud")
}

// accountOf returns the login that a service was given.
func accountOf(service string) database.Account {
	GinkgoHelper()
	entries := build.Entries(secret(service + "-mysql"))
	return database.Account{Address: root.Address, User: entries["USER"], Password: entries["PASSWORD"], Database: entries["DATABASE"]}
}

func jobs(prefix string) []batchv1.Job {
	GinkgoHelper()
	var list batchv1.JobList
	Expect(cluster.List(ctx, &list, client.InNamespace(namespace))).To(Succeed())
	return slices.DeleteFunc(list.Items, func(job batchv1.Job) bool { return !strings.HasPrefix(job.Name, prefix) })
}

// finishJobs marks the Jobs with that prefix as done, as their controller would.
func finishJobs(prefix string) {
	GinkgoHelper()
	for _, job := range jobs(prefix) {
		done := job.DeepCopy()
		done.Status.Succeeded = 1
		Expect(client.IgnoreNotFound(cluster.Status().Patch(ctx, done, client.MergeFrom(&job)))).To(Succeed())
	}
}

// start runs the controller as an administrator until running ends, and returns what waits for that.
func start(running context.Context, config *rest.Config, getenv func(string) string, args ...string) (wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer GinkgoRecover()
		if err := App(getenv).Run(running, config, append(args, "--metrics-bind-address=0", "--health-probe-bind-address=0")...); running.Err() == nil {
			Expect(err).NotTo(HaveOccurred())
		}
	}()
	return func() { <-done }
}
