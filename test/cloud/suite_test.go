// Package cloud tests the cloud of all thirteen services that `make cloud` leaves.
package cloud

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

const (
	openstack = harness.Controller("openstack")
	namespace = "cloud"
)

var (
	ctx   = context.Background()
	shell = harness.Shell{Namespace: namespace, Pod: "client"}
	cloud = &v1alpha1.OpenStack{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "cloud"}}
)

func TestSuite(t *testing.T) { harness.Run(t, "Whole cloud") }

var _ = BeforeEach(func() { harness.AwaitCloud(cloud) })

func edit(change func()) { GinkgoHelper(); kittest.Edit(ctx, harness.Cluster, cloud, change) }

func pods(selector client.MatchingLabels) []corev1.Pod {
	return workload.NotTerminating(harness.Pods(namespace, selector, client.MatchingFields{"status.phase": "Running"}))
}

// inside runs a script in the pod of a workload.
func inside(workload, script string, args ...string) string {
	GinkgoHelper()
	found := pods(client.MatchingLabels{labels.Instance: workload})
	Expect(found).NotTo(BeEmpty(), workload)
	return harness.Shell{Namespace: namespace, Pod: found[0].Name}.Run(script, args...)
}

// boot makes a server that lasts until the end of the spec, and returns its ID once it is ACTIVE.
func boot(options string) string {
	GinkgoHelper()
	id := shell.Run("openstack server create --wait --flavor tiny -f value -c id " + options + " trial")
	DeferCleanup(func() { shell.Run(`openstack server delete --wait "$1"`, id) })
	Expect(shell.Run(`openstack server show -f value -c status "$1"`, id)).To(Equal("ACTIVE"))
	return id
}
