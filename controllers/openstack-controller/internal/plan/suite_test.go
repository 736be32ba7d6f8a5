package plan_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "plan")
}

// The parts of a spec that asks for every service.
const (
	basicServices   = "placement: {}, glance: {}, barbican: {}, heat: {}, horizon: {}"
	computeServices = "neutron: {}, nova: {}, cinder: {}, magnum: {}, ceilometer: {}, chronyd: {}, libvirtd_exporter: {}"
	wholeCloud      = "keystone: {}, " + basicServices + ", " + computeServices
)

// newCloud returns a valid cloud from the inside of its spec's braces.
func newCloud(spec string) *v1alpha1.OpenStack {
	GinkgoHelper()
	cloud := &v1alpha1.OpenStack{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "cloud"}}
	Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &cloud.Spec)).To(Succeed())
	Expect(service.Validate(&cloud.Spec)).To(BeEmpty())
	return cloud
}

func description(name string) *service.Service {
	GinkgoHelper()
	at := slices.IndexFunc(service.All, func(s *service.Service) bool { return s.Name == name })
	Expect(at).To(BeNumerically(">=", 0), name)
	return service.All[at]
}

// newBuilder returns the builder of a service, without an image or credentials.
func newBuilder(spec, name string) build.Service {
	GinkgoHelper()
	return build.NewService(newCloud(spec), description(name))
}

// newService returns a service that has its credentials, and nothing else yet.
func newService(spec, name string) *plan.Service {
	GinkgoHelper()
	return plan.WithPlaceholders(newCloud(spec), description(name))
}

// planned returns the objects of one type in the plan for a new cloud, by name.
func planned[T client.Object](spec string) map[string]T {
	GinkgoHelper()
	found := map[string]T{}
	for _, object := range plan.Preview(newCloud(spec)) {
		if typed, ok := object.(T); ok {
			found[object.GetName()] = typed
		}
	}
	return found
}

// plannedFile returns a file from the planned Secret whose name starts with prefix.
func plannedFile(spec, prefix, file string) string {
	GinkgoHelper()
	for name, secret := range planned[*corev1.Secret](spec) {
		if strings.HasPrefix(name, prefix) {
			return string(secret.Data[file])
		}
	}
	return ""
}

func deploymentPod(spec, name string) corev1.PodSpec {
	GinkgoHelper()
	return planned[*appsv1.Deployment](spec)[name].Spec.Template.Spec
}

func agentPod(spec, name string) corev1.PodSpec {
	GinkgoHelper()
	return planned[*appsv1.DaemonSet](spec)[name].Spec.Template.Spec
}

// reasonOf returns the reason that a condition gets from err, or "" for nil.
func reasonOf(err error) string {
	if err == nil {
		return ""
	}
	reason, _ := new(reconciler.Pass).ReportError(err)
	return reason
}
