package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// applyTestdata applies a manifest, with its variables filled in.
func applyTestdata(box harness.Sandbox, name string, variables map[string]string) {
	GinkgoHelper()
	text, err := os.ReadFile(harness.Root + "test/e2e/testdata/" + name)
	Expect(err).NotTo(HaveOccurred())

	path := filepath.Join(GinkgoT().TempDir(), name)
	manifest := os.Expand(string(text), func(variable string) string { return variables[variable] })
	Expect(os.WriteFile(path, []byte(manifest), 0o600)).To(Succeed())
	box.Kubectl("apply", "--filename", path)
}

// expectShardMetrics checks that the exporters have every metric that the alerts and the dashboard name.
func expectShardMetrics(r *harness.Sharded) {
	GinkgoHelper()
	alerts := r.Box.Kubectl("get", "prometheusrules", "--output", "jsonpath={..expr}")
	Expect(alerts).To(ContainSubstring("redis_cluster_"))
	panels := strings.Join(readDashboard(redis.Release(), r.Namespace, r.Name).Queries(), " ")

	metrics := scrapePod(*r.Master(0), 9100) + scrapePod(*r.Replica(0), 9100)
	for _, name := range regexp.MustCompile(`redis_\w+`).FindAllString(alerts+" "+panels, -1) {
		Expect(regexp.MustCompile(`(?m)^`+name+`[{ ]`).MatchString(metrics)).To(BeTrue(), "no metric %s", name)
	}
}

var _ = Describe(shardedRedis, harness.Slow, harness.Needs(redis), func() {
	It("runs manifests for the predecessor, and exports what the alerts and the dashboard name", func() {
		box, _ := sandboxWithBucket()
		variables := map[string]string{
			"IMAGE":     redisImage(redis8Image),
			"NAMESPACE": box.Namespace,
			"ENDPOINT":  string(harness.Fetch[corev1.Secret](box.Namespace, harness.BackupSecret).Data["S3_ENDPOINT"]),
		}

		r := box.Sharded("carts")
		applyTestdata(box, "sharded-cluster.yaml", variables)
		r.Settle()
		r.ExpectWhole()
		Expect(r.Status.Summary).To(Equal(redisv1alpha1.SummaryHealthy))
		Expect(r.Do(r.Replica(2), "CONFIG", "GET", "hash-max-ziplist-entries")).To(ContainSubstring("256"))
		Expect(strings.Fields(box.Kubectl("get", "statefulsets,services", "--output=name"))).To(ContainElements(
			"statefulset.apps/drc-carts-0", "statefulset.apps/drc-carts-2", "service/carts-svc", "service/carts-svc-2"))
		r.Clients().Fill(shardData)
		expectShardMetrics(r)

		By("backing up and restoring")
		restored := box.Sharded("carts-restored")
		applyTestdata(box, "sharded-restore.yaml", variables)
		restored.Settle()
		restored.Clients().ExpectData(shardData)
	})
})
