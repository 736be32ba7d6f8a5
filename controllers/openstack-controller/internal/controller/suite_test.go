package controller

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "controller")
}

const (
	deploy    = "../../../../deploy/"
	crds      = deploy + "openstack-controller/chart/generated/crds"
	role      = deploy + "openstack-controller/chart/generated/role.yaml"
	cacheCRDs = deploy + "memcached-controller/chart/generated/crds"
)

var (
	ctx     = context.Background()
	cluster *kittest.Cluster
	// namespace is new for each spec.
	namespace string
	// root is the admin of a real MySQL server, which the clouds here use as their external database.
	root = database.Account{User: "root", Password: `a$b'c@/% #\`}
)

var _ = BeforeSuite(func() {
	scheme, err := App(noEnv).Scheme()
	Expect(err).NotTo(HaveOccurred())
	cluster = kittest.Start(scheme, crds, kittest.Tool("monitoring-crds"), cacheCRDs)
	startMySQL()
})

var _ = BeforeEach(func() { namespace = kittest.Namespace(ctx, cluster) })

func startMySQL() {
	GinkgoHelper()
	folder := GinkgoT().TempDir()
	mysqld := kittest.Tool("bin/mysqld")
	options := []string{
		"--no-defaults",
		"--datadir=" + filepath.Join(folder, "data"),
		"--skip-log-bin",
		"--performance-schema=OFF",
		"--mysqlx=OFF",
	}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	output, err := exec.CommandContext(ctx, mysqld, append(options, "--initialize-insecure")...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)

	const setPassword = `ALTER USER root@localhost IDENTIFIED BY 'a$b\'c@/% #\\';` + "\n"
	script := filepath.Join(folder, "init.sql")
	Expect(os.WriteFile(script, []byte(setPassword), 0o600)).To(Succeed())

	root.Address = kittest.FreeAddress()
	host, port, _ := net.SplitHostPort(root.Address)
	options = append(options, "--bind-address="+host, "--port="+port, "--socket=mysqld.sock", "--init-file="+script)
	kittest.StartServer(root.Address, mysqld, options...)
	Eventually(func() error {
		_, err := root.Inspect(ctx)
		return err
	}).Should(Succeed())
}

func noEnv(string) string { return "" }

// runController runs the controller with its own role, in the spec's namespace, until the spec ends.
func runController() *kittest.Controller {
	GinkgoHelper()
	return cluster.Run(ctx, App(noEnv), namespace, role)
}

// startAsAdmin runs the controller with the rights of config until running ends. It returns a function
// that waits for it to stop.
func startAsAdmin(running context.Context, config *rest.Config, getenv func(string) string, args ...string) func() {
	args = append(args, "--metrics-bind-address=0", "--health-probe-bind-address=0")
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer GinkgoRecover()
		err := App(getenv).Run(running, config, args...)
		if running.Err() == nil {
			Expect(err).NotTo(HaveOccurred())
		}
	}()
	return func() { <-done }
}

// runAsAdmin is startAsAdmin until the spec ends.
func runAsAdmin(config *rest.Config, getenv func(string) string, args ...string) {
	running, stop := context.WithCancel(ctx)
	DeferCleanup(startAsAdmin(running, config, getenv, args...))
	DeferCleanup(stop)
}
