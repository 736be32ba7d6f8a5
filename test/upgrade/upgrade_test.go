// Package upgrade takes a cluster from an earlier commit to the working tree, and back.
package upgrade

import (
	"context"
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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// settle is longer than any controller takes to look at a resource again.
const settle = 20 * time.Second

var ctx = context.Background()

func TestSuite(t *testing.T) { harness.Run(t, "Upgrade") }

// workloads identifies the processes of the long-running pods of some controllers.
func workloads(controllers ...harness.Controller) []string {
	return harness.Lives(slices.DeleteFunc(harness.Pods("", client.HasLabels{labels.Controller}), func(pod corev1.Pod) bool {
		theirs := slices.Contains(controllers, harness.Controller(pod.Labels[labels.Controller]))
		return !theirs || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
	}))
}

// replacesPods reports whether the changelog has announced new pods for a controller since the earlier commit.
func replacesPods(controller harness.Controller) bool {
	GinkgoHelper()
	count := func(root string) int {
		text, err := os.ReadFile(filepath.Join(root, "CHANGELOG.md"))
		Expect(err).To(Or(Succeed(), MatchError(fs.ErrNotExist)))
		return strings.Count(string(text), fmt.Sprintf("Upgrading %s-controller replaces pods", controller))
	}
	return count(harness.Root) > count(harness.Env("FLOTILLA_EARLIER"))
}

// affectedBy lists the controllers whose pods can change with one: its own, and those of the resources that it makes.
var affectedBy = map[harness.Controller][]harness.Controller{
	"memcached": {"mcrouter"},
	"mcrouter":  {"memcached"},
	"openstack": {"memcached", "mcrouter"},
}

var _ = It("Upgrading one controller at a time, and rolling back, loses nothing, and replaces only announced pods", func() {
	box := harness.NewSandbox()
	var controllers []harness.Controller
	var checks []func()
	for name := range strings.FieldsSeq(harness.Env("FLOTILLA_CONTROLLERS")) {
		By("storing data with " + name)
		Expect(stores).To(HaveKey(name))
		controllers = append(controllers, harness.Controller(name))
		checks = append(checks, stores[name](box))
	}
	expectWholeAfter := func(controller harness.Controller, change func()) {
		GinkgoHelper()
		untouched := controllers
		if replacesPods(controller) {
			untouched = slices.DeleteFunc(slices.Clone(controllers), func(other harness.Controller) bool {
				return other == controller || slices.Contains(affectedBy[controller], other)
			})
		}
		lives := workloads(untouched...)
		change()
		Eventually(func(g Gomega) {
			before := workloads(controllers...)
			g.Consistently(func() []string { return workloads(controllers...) }, settle, time.Second).Should(ConsistOf(before))
		}, 15*time.Minute).Should(Succeed(), "pods are still being replaced")
		for _, check := range checks {
			check()
		}
		Expect(workloads(untouched...)).To(ConsistOf(lives))
	}

	for _, controller := range controllers {
		By(fmt.Sprint("upgrading ", controller))
		before := surface(controller, harness.Env("FLOTILLA_EARLIER"))
		expectWholeAfter(controller, func() { controller.Install() })
		Eventually(func() []string {
			after := surface(controller, harness.Root)
			return slices.DeleteFunc(slices.Clone(before), func(name string) bool { return slices.Contains(after, name) })
		}, time.Minute, 5*time.Second).Should(BeEmpty(), "these are gone")
		AddReportEntry(string(controller), fmt.Sprint(len(before), " fields, flags, values and metrics are kept"))
	}
	// In reverse, since a controller may by now ask its peers for what only their later version has.
	for _, controller := range slices.Backward(controllers) {
		By(fmt.Sprint("rolling back ", controller))
		expectWholeAfter(controller, controller.RollBack)
	}
})
