package convert

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "convert")
}

const (
	header = "apiVersion: databases.spotahome.com/v1\nkind: RedisFailover\n"
	carts  = header + "metadata: {name: carts, namespace: shop}\n"
	// password is in every secret of these tests.
	password = "hunter2"
)

type result struct {
	status         int
	stdout, stderr string
}

// runOn runs the command with input as its standard input, and checks that it prints no secret.
func runOn(input string, args ...string) result {
	GinkgoHelper()
	var stdout, stderr strings.Builder
	status := Command(append([]string{"convert"}, args...), strings.NewReader(input), &stdout, &stderr)
	Expect(stdout.String() + stderr.String()).NotTo(ContainSubstring(password))
	return result{status: status, stdout: stdout.String(), stderr: stderr.String()}
}

func (r result) cluster() v1beta1.RedisCluster {
	GinkgoHelper()
	Expect(r.status).To(Equal(exitOK), r.stderr)
	var cluster v1beta1.RedisCluster
	Expect(yaml.UnmarshalStrict([]byte(r.stdout), &cluster)).To(Succeed())
	return cluster
}

func withSpec(spec string) result {
	GinkgoHelper()
	return runOn(carts + "spec: " + spec)
}

func sample(name string) string {
	GinkgoHelper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}
