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
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// nodes stands in for the workload controllers and kubelets of one service. Its pods have no
// address, and Keystone gets none, so that the controller asks no API.
type nodes struct {
	service string
	// done holds what was run, in order, with each batch of rollouts as one entry.
	done []string
	seen map[string]bool
}

// advance finishes every Job and rollout that the controller has started.
func (n *nodes) advance() {
	GinkgoHelper()
	for _, job := range jobs(n.service) {
		if !n.seen[job.Name] {
			n.seen[job.Name] = true
			n.done = append(n.done, strings.TrimPrefix(job.Name[:strings.LastIndex(job.Name, "-")], n.service+"-"))
		}
	}
	finishJobs(n.service)

	var (
		deployments appsv1.DeploymentList
		sets        appsv1.DaemonSetList
		rolled      []string
	)
	roll := func(workload client.Object, observed int64, template corev1.PodTemplateSpec) {
		if observed == workload.GetGeneration() {
			return
		}
		if observed == 0 {
			// The namespace admits restricted pods only.
			template.Spec = kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "keystone").Spec.Template.Spec
			cluster.RunPod(ctx, namespace, workload.GetName(), template, "")
		}
		cluster.RollOut(ctx, workload)
		rolled = append(rolled, strings.TrimPrefix(workload.GetName(), n.service+"-"))
	}
	ours := []client.ListOption{client.InNamespace(namespace), client.MatchingLabels{labels.Name: n.service, labels.Controller: build.Name}}
	Expect(cluster.List(ctx, &deployments, ours...)).To(Succeed())
	Expect(cluster.List(ctx, &sets, ours...)).To(Succeed())
	for _, each := range deployments.Items {
		roll(&each, each.Status.ObservedGeneration, each.Spec.Template)
	}
	for _, each := range sets.Items {
		roll(&each, each.Status.ObservedGeneration, each.Spec.Template)
	}
	if slices.Sort(rolled); rolled != nil {
		n.done = append(n.done, "roll "+strings.Join(rolled, " "))
	}
}

var _ = DescribeTable("A new image goes through its steps and waves in order, though the controller stops after each",
	func(name, main string, setImage func(*v1alpha1.OpenStackSpec), order ...string) {
		controller := cluster.Run(ctx, App(noEnv), namespace, role)
		cloud := submit("keystone: {}, " + name + ": {}")
		deployed("keystone")
		deployed(main)
		n := &nodes{service: name, seen: map[string]bool{}}
		controller.ExpectNoWrites()
		n.advance()
		n.done = nil

		kittest.Edit(ctx, cluster, cloud, func() { setImage(&cloud.Spec) })
		for range order {
			// Once it is quiet, it has started all that it would without waiting.
			Eventually(controller.Take).ShouldNot(BeEmpty())
			Eventually(controller.Take).WithPolling(400 * time.Millisecond).MustPassRepeatedly(4).Should(BeEmpty())
			controller.Stop()
			n.advance()
			controller.Start()
		}
		Expect(n.done).To(Equal(order))
		Eventually(func() ([]v1alpha1.ServiceStatus, error) {
			err := kittest.Reload(ctx, cluster, cloud)
			return cloud.Status.Services, err
		}).Should(ContainElement(HaveField("Image", "newer")))
		controller.ExpectNoWrites()
		n.advance()
		Expect(n.done).To(Equal(order))
	},
	Entry("of Glance", "glance", "glance", func(spec *v1alpha1.OpenStackSpec) { spec.Glance.Image = "newer" },
		"upgrade-check", "db-expand", "db-migrate", "metadefs", "roll glance", "db-contract"),
	Entry("of Nova", "nova", "nova-conductor", func(spec *v1alpha1.OpenStackSpec) { spec.Nova.Image = "newer" },
		"upgrade-check", "api-db-sync", "cells", "db-sync",
		"roll conductor", "roll compute-api console-relay metadata-api novncproxy scheduler", "roll compute",
		"roll conductor", "roll compute-api console-relay metadata-api novncproxy scheduler", "roll compute", "data-migrations"),
)

var _ = It("goes back to the old image without running its steps on the new schema", func() {
	cluster.Run(ctx, App(noEnv), namespace, role)
	cloud := submit("keystone: {}, placement: {}")
	image := func() string { return deployed("placement").Spec.Template.Spec.Containers[0].Image }
	old := image()
	kittest.Edit(ctx, cluster, cloud, func() { cloud.Spec.Placement.Image = "newer" })
	Eventually(image).Should(Equal("newer"))
	kittest.Edit(ctx, cluster, cloud, func() { cloud.Spec.Placement.Image = "" })
	Eventually(func() string {
		return kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, "placement").Spec.Template.Spec.Containers[0].Image
	}).Should(Equal(old))
})
