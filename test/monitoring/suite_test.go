// Package monitoring tests what deploy/ gives to Prometheus, Grafana and Argo CD, with no cluster.
// chart_test.go covers the alerts, dashboards_test.go the dashboards, and argocd_test.go the health checks.
package monitoring

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const deploy = "../../deploy/"

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "monitoring")
}

// glob returns the paths under deploy/ that match a pattern. There has to be at least one.
func glob(pattern string) []string {
	GinkgoHelper()
	paths, err := filepath.Glob(deploy + pattern)
	Expect(err).NotTo(HaveOccurred())
	Expect(paths).NotTo(BeEmpty())
	return paths
}
