package kittest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// Promtool writes files as YAML into a temporary directory, runs promtool there, and returns what it
// printed.
func Promtool(ctx context.Context, files map[string]any, args ...string) string {
	ginkgo.GinkgoHelper()
	dir := ginkgo.GinkgoT().TempDir()
	for name, content := range files {
		text, err := yaml.Marshal(content)
		gomega.Expect(err).NotTo(gomega.HaveOccurred())
		gomega.Expect(os.WriteFile(filepath.Join(dir, name), text, 0o600)).To(gomega.Succeed())
	}

	command := exec.CommandContext(ctx, Tool("bin/promtool"), args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	gomega.Expect(err).NotTo(gomega.HaveOccurred(), "promtool: %s", output)
	return string(output)
}

// promtoolFile is a file for `promtool test rules`. The types below are its parts.
type promtoolFile struct {
	RuleFiles []string       `json:"rule_files"`
	Cases     []promtoolCase `json:"tests"`
}

type promtoolCase struct {
	Name     string           `json:"name"`
	Interval string           `json:"interval"`
	Input    []promtoolSeries `json:"input_series"`
	Checks   []promtoolCheck  `json:"alert_rule_test"`
}

type promtoolSeries struct {
	Series string `json:"series"`
	Values string `json:"values"`
}

type promtoolCheck struct {
	At     string          `json:"eval_time"`
	Alert  string          `json:"alertname"`
	Firing []promtoolAlert `json:"exp_alerts"`
}

type promtoolAlert struct {
	Labels      map[string]string `json:"exp_labels"`
	Annotations map[string]string `json:"exp_annotations"`
}
