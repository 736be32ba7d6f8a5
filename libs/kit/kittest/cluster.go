// Package kittest helps Ginkgo suites test a controller on a real API server.
package kittest

import (
	"cmp"
	"context"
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

// Cluster is an API server and etcd. Nothing runs pods or collects garbage there.
type Cluster struct {
	// Client is an administrator's, and has no cache.
	client.Client
	Config *rest.Config

	env *envtest.Environment
}

// Start starts a cluster that lasts until the end of the current node or suite.
// crds are files or folders.
func Start(scheme *runtime.Scheme, crds ...string) *Cluster {
	ginkgo.GinkgoHelper()
	log.SetLogger(ginkgo.GinkgoLogr)
	// Generous, since these bound failures and are no speed targets.
	gomega.SetDefaultEventuallyTimeout(30 * time.Second)
	gomega.SetDefaultEventuallyPollingInterval(50 * time.Millisecond)

	env := &envtest.Environment{
		BinaryAssetsDirectory:    Tool("envtest"),
		CRDDirectoryPaths:        crds,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: time.Minute},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: 3 * time.Minute,
		UseExistingCluster:       new(false),
	}
	// Left to itself the server looks for a default route, which a sealed machine lacks.
	env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set(
		"endpoint-reconciler-type", "none",
	)
	// As on OpenShift: changing an object's owners takes the right to delete it.
	env.ControlPlane.GetAPIServer().Configure().Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	config, err := env.Start()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	ginkgo.DeferCleanup(env.Stop)

	admin, err := client.New(config, client.Options{Scheme: scheme})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return &Cluster{Client: admin, Config: config, env: env}
}

// Tool returns the path of something that `make tools` installs, such as
// "monitoring-crds" or "bin/memcached".
func Tool(name string) string {
	ginkgo.GinkgoHelper()
	path := filepath.Join(
		cmp.Or(os.Getenv("FLOTILLA_CACHE"), filepath.Join(os.Getenv("HOME"), ".cache", "flotilla")), name,
	)
	gomega.Expect(path).To(gomega.BeAnExistingFile(), "run `make tools` first")
	return path
}

// InstallCRDs installs the CRDs in a file or folder, and returns what removes them.
func (c *Cluster) InstallCRDs(path string) (remove func()) {
	ginkgo.GinkgoHelper()
	options := envtest.CRDInstallOptions{Paths: []string{path}, ErrorIfPathMissing: true, MaxTime: time.Minute}
	gomega.Expect(envtest.InstallCRDs(c.Config, options)).Error().NotTo(gomega.HaveOccurred())
	return func() {
		ginkgo.GinkgoHelper()
		gomega.Expect(envtest.UninstallCRDs(c.Config, options)).To(gomega.Succeed())
	}
}

// Submit creates a resource from the YAML of its spec, as kubectl would: with
// values that the Go types cannot hold, and with unknown fields refused.
func (c *Cluster) Submit(ctx context.Context, kind schema.GroupVersionKind, namespace, name, spec string) error {
	ginkgo.GinkgoHelper()
	object := &unstructured.Unstructured{}
	gomega.Expect(yaml.Unmarshal([]byte("spec: "+spec), &object.Object)).To(gomega.Succeed())
	object.SetGroupVersionKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return c.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict))
}

// Namespace creates a namespace that enforces the restricted Pod Security Standard.
func Namespace(ctx context.Context, cluster client.Client) string {
	ginkgo.GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	gomega.Expect(cluster.Create(ctx, namespace)).To(gomega.Succeed())
	return namespace.Name
}
