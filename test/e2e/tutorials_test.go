package e2e

import (
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/test/internal/harness"
	"github.com/flotilla/flotilla/test/internal/tutorial"
)

var _ = DescribeTable("The tutorial works as written:", harness.Slow,
	func(ctx SpecContext, path string, namespaces ...string) {
		page, err := os.ReadFile(harness.Root + "docs/" + path)
		Expect(err).NotTo(HaveOccurred())
		steps, err := tutorial.Parse(string(page))
		Expect(err).NotTo(HaveOccurred())
		Expect(steps).NotTo(BeEmpty())

		// The last step deletes the namespace, but a failure stops before that, and would fail the next run too.
		DeferCleanup(func() {
			for _, namespace := range namespaces {
				if CurrentSpecReport().Failed() {
					GinkgoWriter.Println(harness.KubectlIn(namespace, "get", "flotilla,pods", "--output", "wide"))
				}
				harness.Kubectl("delete", "namespace", namespace, "--ignore-not-found", "--wait=false")
			}
		})

		// The shell inherits the variables of .cluster/env, such as KUBECONFIG and FLOTILLA_REPOSITORY.
		Expect(tutorial.Run(ctx, steps, harness.Root, GinkgoWriter)).To(Succeed())
	},
	Entry("memcached", harness.Needs(memcached, mcrouter), tutorialTimeout, "memcached/tutorial.md", "memcached-tutorial"),
	Entry("mcrouter", harness.Needs(mcrouter, memcached), tutorialTimeout, "mcrouter/tutorial.md", "mcrouter-tutorial"),
	Entry("mcrouter, replacing a fleet", harness.Needs(mcrouter, memcached), tutorialTimeout,
		"mcrouter/replacing.md", "fleet-tutorial"),
	Entry("redis", harness.Needs(redis), tutorialTimeout, "redis/tutorial.md", "redis-tutorial"),
	Entry("redis, after a disaster", harness.Needs(redis), tutorialTimeout,
		"redis/tutorials/disaster.md", "disaster-shop", "disaster-store"),
	Entry("redis, leaving Bitnami", harness.Needs(redis), tutorialTimeout,
		"redis/tutorials/bitnami.md", "bitnami-tutorial"),
	Entry("redis, leaving spotahome", harness.Needs(redis), tutorialTimeout,
		"redis/tutorials/spotahome.md", "spotahome-tutorial"),
	Entry("arango-replication", harness.Needs(arango), tutorialTimeout,
		"arango-replication/tutorial.md", "arango-tutorial"),
	// Starting a cloud takes every core.
	Entry("openstack", Serial, harness.Needs(openstack), tutorialTimeout, "openstack/tutorial.md", "openstack-tutorial"),
)

const tutorialTimeout = NodeTimeout(30 * time.Minute)
