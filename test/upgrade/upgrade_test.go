// Package upgrade takes a cluster from an earlier commit to the working tree, one controller at a time, and back.
// test/cluster/upgrade-test.sh installs the earlier commit first.
//
// The one spec is in upgrade_test.go. It checks that data stays (data_test.go and cloud_test.go), and that no field,
// flag, chart value or metric goes (surface_test.go).
package upgrade

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// settleTime is longer than any controller takes to reconcile a resource again.
const settleTime = 20 * time.Second

// affectedBy lists, for a controller, the others whose pods can change with it because they serve the same resource.
var affectedBy = map[harness.Controller][]harness.Controller{
	"memcached": {"mcrouter"},
	"mcrouter":  {"memcached"},
	"openstack": {"memcached", "mcrouter"},
}

func TestSuite(t *testing.T) {
	harness.RunSuite(t, "Upgrade")
}

func installedControllers() []harness.Controller {
	GinkgoHelper()
	var controllers []harness.Controller
	for name := range strings.FieldsSeq(harness.Env("FLOTILLA_CONTROLLERS")) {
		controllers = append(controllers, harness.Controller(name))
	}
	return controllers
}

// workloadContainers identifies the containers of the long-running pods that some controllers manage.
func workloadContainers(controllers []harness.Controller) []string {
	GinkgoHelper()
	var pods []corev1.Pod
	for _, pod := range harness.Pods(metav1.NamespaceAll, client.HasLabels{labels.Controller}) {
		manager := harness.Controller(pod.Labels[labels.Controller])
		if slices.Contains(controllers, manager) && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
			pods = append(pods, pod)
		}
	}
	return harness.ContainerIDs(pods)
}

// awaitStablePods waits until no container of those controllers has been replaced for settleTime.
func awaitStablePods(controllers []harness.Controller) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		before := workloadContainers(controllers)
		g.Consistently(workloadContainers, settleTime, time.Second).WithArguments(controllers).Should(ConsistOf(before))
	}, 15*time.Minute).Should(Succeed(), "pods are still being replaced")
}

// announcesNewPods reports whether the changelog has announced new pods for a controller since the earlier commit.
func announcesNewPods(controller harness.Controller) bool {
	GinkgoHelper()
	announcements := func(root string) int {
		text, err := os.ReadFile(filepath.Join(root, "CHANGELOG.md"))
		Expect(err).To(Or(Succeed(), MatchError(fs.ErrNotExist)))
		return strings.Count(string(text), "Upgrading "+controller.Release()+" replaces pods")
	}
	return announcements(harness.Root) > announcements(harness.Env("FLOTILLA_EARLIER"))
}

// unaffectedBy returns the controllers whose pods have to keep running when one controller changes version.
func unaffectedBy(changed harness.Controller) []harness.Controller {
	GinkgoHelper()
	if !announcesNewPods(changed) {
		return installedControllers()
	}

	return slices.DeleteFunc(installedControllers(), func(other harness.Controller) bool {
		return other == changed || slices.Contains(affectedBy[changed], other)
	})
}

var _ = It("Upgrading one controller at a time, and rolling back, loses nothing, and replaces only announced pods",
	upgradeAndRollBack)

func upgradeAndRollBack() {
	box := harness.NewSandbox()
	controllers := installedControllers()

	var cloud keptCloud
	stores := map[harness.Controller]storeData{
		"memcached":          storeInCache,
		"mcrouter":           storeThroughRouter,
		"redis":              storeInRedis,
		"arango-replication": recordSyncmasterCalls,
		"openstack":          cloud.store,
	}

	var dataChecks []func()
	for _, controller := range controllers {
		By(fmt.Sprint("storing data with ", controller))
		Expect(stores).To(HaveKey(controller))
		dataChecks = append(dataChecks, stores[controller](box))
	}

	expectNothingLost := func(controller harness.Controller, changeVersion func()) {
		GinkgoHelper()
		unaffected := unaffectedBy(controller)
		containers := workloadContainers(unaffected)

		changeVersion()
		awaitStablePods(controllers)

		for _, check := range dataChecks {
			check()
		}
		Expect(workloadContainers(unaffected)).To(ConsistOf(containers))
	}

	for _, controller := range controllers {
		By(fmt.Sprint("upgrading ", controller))
		before := surface(controller, harness.Env("FLOTILLA_EARLIER"))
		expectNothingLost(controller, func() { controller.Install() })

		Eventually(func() []string {
			after := surface(controller, harness.Root)
			return slices.DeleteFunc(slices.Clone(before), func(name string) bool { return slices.Contains(after, name) })
		}, time.Minute, 5*time.Second).Should(BeEmpty(), "these are gone")
		AddReportEntry(string(controller), fmt.Sprint(len(before), " fields, flags, values and metrics are kept"))
	}

	if slices.Contains(controllers, "memcached") && slices.Contains(controllers, "mcrouter") {
		By("returning the cache to hashing Jump, as the changelog says to do before a rollback")
		expectNothingLost("memcached", func() { returnCacheToJump(box) })
	}

	// The order is reversed, because an upgraded controller may ask its peers for what only their later version has.
	for _, controller := range slices.Backward(controllers) {
		By(fmt.Sprint("rolling back ", controller))
		expectNothingLost(controller, controller.RollBack)
	}

	// This comes last, because no rollback is possible after it.
	if slices.Contains(controllers, "openstack") {
		By("upgrading again, and making the cloud highly available")
		for _, controller := range controllers {
			controller.Install()
		}
		cloud.makeHighlyAvailable()
		for _, check := range dataChecks {
			check()
		}

		By("restoring the earlier commit's backup")
		cloud.expectRestorable()
	}
}
