// Package charts checks what the charts and kustomizations render, with no cluster. The specs are in charts_test.go.
package charts

import (
	"context"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Charts")
}

// manifests are YAML documents by kind.
type manifests map[string][]string

// chart is the chart in a controller's folder under deploy/.
type chart struct {
	folder string
}

func (c chart) name() string {
	return filepath.Base(c.folder)
}

// template runs `helm template` for the namespace "ops".
func (c chart) template(args ...string) (string, error) {
	helmArgs := []string{
		"template", c.name(), c.folder + "/chart",
		"--namespace", "ops",
		"--api-versions", "monitoring.coreos.com/v1/PodMonitor",
	}
	return runTool("bin/helm", append(helmArgs, args...)...)
}

// render returns the chart's objects, except its CRDs, with some values set.
func (c chart) render(settings ...string) manifests {
	GinkgoHelper()
	return parse(c.template("--set", "crds.enabled=false,"+strings.Join(settings, ",")))
}

// refusal returns what Helm says to arguments that it has to refuse.
func (c chart) refusal(args ...string) string {
	GinkgoHelper()
	output, err := c.template(args...)
	Expect(err).To(HaveOccurred(), "Helm accepted %q", args)
	return output
}

func runTool(tool string, args ...string) (string, error) {
	output, err := exec.CommandContext(context.Background(), kittest.Tool(tool), args...).CombinedOutput()
	return string(output), err
}

// parse splits the output of a tool that has to succeed.
func parse(output string, err error) manifests {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred(), output)

	found := manifests{}
	for document := range strings.SplitSeq(output, "\n---\n") {
		var meta metav1.TypeMeta
		Expect(yaml.Unmarshal([]byte(document), &meta)).To(Succeed())
		if meta.Kind != "" {
			found[meta.Kind] = append(found[meta.Kind], document)
		}
	}
	return found
}

// decode returns the objects whose kind is the name of T. It is strict, so a misplaced field fails the spec.
func decode[T any](m manifests) []T {
	GinkgoHelper()
	documents := m[reflect.TypeFor[T]().Name()]
	objects := make([]T, len(documents))
	for i, document := range documents {
		Expect(yaml.UnmarshalStrict([]byte(document), &objects[i])).To(Succeed())
	}
	return objects
}

func podTemplate(m manifests) corev1.PodTemplateSpec {
	GinkgoHelper()
	return decode[appsv1.Deployment](m)[0].Spec.Template
}
