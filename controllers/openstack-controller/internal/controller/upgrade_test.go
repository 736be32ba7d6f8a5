package controller

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// fakeNodes stands in for the workload controllers and kubelets of one service. Its pods have no
// address, and Keystone gets no pod, so the controller calls no API.
type fakeNodes struct {
	serviceName string
	// history has what was run, in order. Workloads that rolled out together are one entry.
	history  []string
	seenJobs map[string]bool
}

func newFakeNodes(serviceName string) *fakeNodes {
	return &fakeNodes{serviceName: serviceName, seenJobs: map[string]bool{}}
}

// advance finishes every Job and rollout that the controller has started.
func (n *fakeNodes) advance() {
	GinkgoHelper()
	for _, job := range jobs(n.serviceName) {
		if !n.seenJobs[job.Name] {
			n.seenJobs[job.Name] = true
			withoutDigest := job.Name[:strings.LastIndex(job.Name, "-")]
			n.history = append(n.history, n.shorten(withoutDigest))
		}
	}
	finishJobs(n.serviceName)

	var (
		deployments appsv1.DeploymentList
		sets        appsv1.DaemonSetList
	)
	ours := client.MatchingLabels{labels.Name: n.serviceName, labels.Controller: build.Name}
	Expect(cluster.List(ctx, &deployments, client.InNamespace(namespace), ours)).To(Succeed())
	Expect(cluster.List(ctx, &sets, client.InNamespace(namespace), ours)).To(Succeed())

	var rolled []string
	for _, deployment := range deployments.Items {
		if rollOut(&deployment, deployment.Status.ObservedGeneration, deployment.Spec.Template) {
			rolled = append(rolled, n.shorten(deployment.Name))
		}
	}
	for _, set := range sets.Items {
		if rollOut(&set, set.Status.ObservedGeneration, set.Spec.Template) {
			rolled = append(rolled, n.shorten(set.Name))
		}
	}
	if len(rolled) > 0 {
		slices.Sort(rolled)
		n.history = append(n.history, "roll "+strings.Join(rolled, " "))
	}
}

func (n *fakeNodes) shorten(name string) string { return strings.TrimPrefix(name, n.serviceName+"-") }

// rollOut finishes the rollout of a workload, and reports whether there was one.
func rollOut(object client.Object, observedGeneration int64, template corev1.PodTemplateSpec) bool {
	GinkgoHelper()
	if observedGeneration == object.GetGeneration() {
		return false
	}
	if observedGeneration == 0 {
		// The namespace only admits restricted pods, which an agent's are not.
		template.Spec = fetchDeployment("keystone").Spec.Template.Spec
		cluster.RunPod(ctx, namespace, object.GetName(), template, "")
	}
	cluster.RollOut(ctx, object)
	return true
}

var _ = Describe("An upgrade", func() {
	DescribeTable("goes through its steps and waves in order, although the controller stops after each",
		func(serviceName, deployment string, setImage func(*v1alpha1.OpenStackSpec), order ...string) {
			controller := runController()
			cloud := submit("keystone: {}, " + serviceName + ": {}")
			deployed("keystone")
			deployed(deployment)
			controller.ExpectNoWrites()
			nodes := newFakeNodes(serviceName)
			nodes.advance()
			nodes.history = nil

			edit(cloud, func() { setImage(&cloud.Spec) })
			for range order {
				// Once the controller stops writing, it has started all that it can without waiting.
				Eventually(controller.Take).ShouldNot(BeEmpty())
				Eventually(controller.Take).WithPolling(400 * time.Millisecond).MustPassRepeatedly(4).Should(BeEmpty())
				controller.Stop()
				nodes.advance()
				controller.Start()
			}
			Expect(nodes.history).To(Equal(order))

			awaitServiceStatus(cloud, HaveField("Image", "newer"))
			controller.ExpectNoWrites()
			nodes.advance()
			Expect(nodes.history).To(Equal(order))
		},
		Entry("of Glance", "glance", "glance", func(spec *v1alpha1.OpenStackSpec) { spec.Glance.Image = "newer" },
			"upgrade-check", "db-expand", "db-migrate", "metadefs", "roll glance", "db-contract"),
		Entry("of Nova", "nova", "nova-conductor", func(spec *v1alpha1.OpenStackSpec) { spec.Nova.Image = "newer" },
			"upgrade-check", "api-db-sync", "cells", "db-sync",
			"roll conductor", "roll compute-api console-relay metadata-api novncproxy scheduler", "roll compute",
			"roll conductor", "roll compute-api console-relay metadata-api novncproxy scheduler", "roll compute",
			"data-migrations"),
	)

	It("can go back to the old image without running its steps on the new schema", func() {
		runController()
		cloud := submit("keystone: {}, placement: {}")
		oldImage := imageOf(deployed("placement"))

		edit(cloud, func() { cloud.Spec.Placement.Image = "newer" })
		Eventually(func() string { return imageOf(deployed("placement")) }).Should(Equal("newer"))

		// Unlike deployed, fetchDeployment finishes no Job.
		edit(cloud, func() { cloud.Spec.Placement.Image = "" })
		Eventually(func() string { return imageOf(fetchDeployment("placement")) }).Should(Equal(oldImage))
	})
})
