package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("Installs over openstack-operator's CRD, and runs what that stored", func() {
	old := kittest.Start(cluster.Scheme(), routerCRD)
	old.InstallOverLegacyCRD(ctx, generated+"crds/memcacheds.yaml",
		`{metadata: {namespace: default, name: keystone}, spec: {megabytes: 128, nodeSelector: {role: master}, tolerations: [{key: master}]}, status: {}}`,
		`{metadata: {namespace: default, name: tiny}, spec: {megabytes: 1}}`)
	running := old.Run(ctx, App(), "default", generated+"role.yaml")

	kittest.Await(ctx, old, kittest.Fetch[v1alpha1.Memcached](ctx, old, "default", "keystone"), common.Reconciling, "ShardsNotReady")
	Expect(kittest.Fetch[appsv1.StatefulSet](ctx, old, "default", "memcached-keystone").Spec).To(And(
		HaveField("Replicas", HaveValue(BeEquivalentTo(2))), HaveField("Template.Spec.NodeSelector", HaveKey("role"))))
	tiny := kittest.Fetch[v1alpha1.Memcached](ctx, old, "default", "tiny")
	Expect(kittest.Await(ctx, old, tiny, common.Stalled, "InvalidSpec").Message).To(ContainSubstring("megabytes"))
	running.ExpectNoWrites()
})
