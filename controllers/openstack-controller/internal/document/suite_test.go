package document_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "document")
}

// config is a valid configuration of the predecessor.
const config = `keystone:
glance:
  mysql: {size: 5Gi}
  ingress:
    host: images.example.com
heat:
  nodeSelector: {role: "control"}
  settings:
    DEFAULT: {debug: true, max_stacks_per_tenant: 200}
`

// resourceHeader is the first three lines of an OpenStack resource.
const resourceHeader = `apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: OpenStack
metadata: {name: cloud}
`

// inConfigMap puts text in the predecessor's ConfigMap, where it starts at line 6.
func inConfigMap(text string) string {
	const header = `apiVersion: v1
kind: ConfigMap
metadata: {name: operator-config}
data:
  operator-config.yaml: |
`
	return header + indent(text, 4)
}

func indent(text string, spaces int) string {
	var indented strings.Builder
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		indented.WriteString(strings.Repeat(" ", spaces) + line + "\n")
	}
	return indented.String()
}

// parse reads a valid file with one cloud.
func parse(text string) document.Parsed {
	GinkgoHelper()
	clouds, err := document.FromFile(strings.NewReader(text))
	Expect(err).NotTo(HaveOccurred())
	Expect(clouds).To(HaveLen(1))
	return clouds[0]
}
