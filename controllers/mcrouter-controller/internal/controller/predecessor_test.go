package controller

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = It("Installs over openstack-operator's CRD, and runs what that stored", func() {
	old := kittest.Start(cluster.Scheme())
	old.InstallOverLegacyCRD(ctx, generated+"crds/mcrouters.yaml",
		`{metadata: {namespace: default, name: edge}, spec: {route: PoolRoute|default, pools: {default: {servers: ["a:11211"]}}}, status: {phase: ""}}`,
		`{metadata: {namespace: default, name: portless}, spec: {route: PoolRoute|default, pools: {default: {servers: [a]}}}}`)
	running := old.Run(ctx, App(), "default", generated+"role.yaml")

	kittest.Await(ctx, old, kittest.Fetch[v1alpha1.Mcrouter](ctx, old, "default", "edge"), common.Reconciling, "RoutersNotReady")
	portless := kittest.Fetch[v1alpha1.Mcrouter](ctx, old, "default", "portless")
	Expect(kittest.Await(ctx, old, portless, common.Stalled, "InvalidSpec").Message).To(ContainSubstring("servers"))
	running.ExpectNoWrites()
})
