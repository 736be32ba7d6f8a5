package kittest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"
)

// These are generous, because they only decide how long a failing spec takes.
const (
	eventuallyTimeout = 30 * time.Second
	crdInstallTimeout = time.Minute
	startTimeout      = 3 * time.Minute
)

// Cluster is an API server and its etcd. Nothing in it runs pods or collects garbage.
type Cluster struct {
	// Client has an administrator's rights, and no cache.
	client.Client
	Config *rest.Config

	env *envtest.Environment
}

// Start starts a cluster with the CRDs in those files or directories. It lasts until the end of the
// spec or, if it is started in BeforeSuite, of the suite. Start also sets the defaults of Eventually.
func Start(scheme *runtime.Scheme, crds ...string) *Cluster {
	ginkgo.GinkgoHelper()
	log.SetLogger(ginkgo.GinkgoLogr)
	gomega.SetDefaultEventuallyTimeout(eventuallyTimeout)
	gomega.SetDefaultEventuallyPollingInterval(50 * time.Millisecond)

	env := &envtest.Environment{
		BinaryAssetsDirectory:    Tool("envtest"),
		CRDDirectoryPaths:        crds,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: crdInstallTimeout},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: startTimeout,
		UseExistingCluster:       new(false),
	}

	flags := env.ControlPlane.GetAPIServer().Configure()
	// Without these two, the server looks for a default route, which a machine without a network lacks.
	flags.Set("advertise-address", "127.0.0.1")
	flags.Set("endpoint-reconciler-type", "none")
	// As on OpenShift, changing the owners of an object needs the right to delete it.
	flags.Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")

	// This comes first, because Start leaves the servers running if a CRD then fails to install.
	ginkgo.DeferCleanup(env.Stop)
	config, err := env.Start()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	admin, err := client.New(config, client.Options{Scheme: scheme})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return &Cluster{Client: admin, Config: config, env: env}
}

// Tool returns the path of something that `make tools` installs, such as "monitoring-crds" or
// "bin/memcached".
func Tool(name string) string {
	ginkgo.GinkgoHelper()
	dir := os.Getenv("FLOTILLA_CACHE")
	if dir == "" {
		dir = filepath.Join(os.Getenv("HOME"), ".cache", "flotilla")
	}

	path := filepath.Join(dir, name)
	gomega.Expect(path).To(gomega.BeAnExistingFile(), "run `make tools` first")
	return path
}

// InstallCRDs installs the CRDs in a file or directory, and returns a function that removes them.
func (c *Cluster) InstallCRDs(path string) (remove func()) {
	ginkgo.GinkgoHelper()
	options := envtest.CRDInstallOptions{Paths: []string{path}, ErrorIfPathMissing: true, MaxTime: crdInstallTimeout}
	_, err := envtest.InstallCRDs(c.Config, options)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	return func() {
		ginkgo.GinkgoHelper()
		gomega.Expect(envtest.UninstallCRDs(c.Config, options)).To(gomega.Succeed())
	}
}

// Submit creates a resource from the YAML of its spec, and returns the API server's error. As with
// kubectl, the spec can have values that the Go types cannot hold, and unknown fields are refused.
func (c *Cluster) Submit(ctx context.Context, kind schema.GroupVersionKind, namespace, name, spec string) error {
	ginkgo.GinkgoHelper()
	object := parseObject("spec: " + spec)
	object.SetGroupVersionKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)

	if err := c.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
		return fmt.Errorf("submitting: %w", err)
	}
	return nil
}

// parseObject reads YAML, which does not need an apiVersion or a kind.
func parseObject(text string) *unstructured.Unstructured {
	ginkgo.GinkgoHelper()
	object := &unstructured.Unstructured{}
	gomega.Expect(yaml.Unmarshal([]byte(text), &object.Object)).To(gomega.Succeed())
	return object
}

// Namespace creates a namespace that enforces the restricted Pod Security Standard, and returns its name.
func Namespace(ctx context.Context, cluster client.Client) string {
	ginkgo.GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	gomega.Expect(cluster.Create(ctx, namespace)).To(gomega.Succeed())
	return namespace.Name
}
