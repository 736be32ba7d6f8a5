package cli_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/cli"
)

func run(input string, args ...string) (status int, stdout, stderr string) {
	var out, diagnostics strings.Builder
	status = cli.Run(args, strings.NewReader(input), &out, &diagnostics)
	return status, out.String(), diagnostics.String()
}

var _ = Describe("The commands", func() {
	It("accept every example", func() {
		files, err := filepath.Glob("../../../../deploy/openstack-controller/examples/*.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(files).NotTo(BeEmpty())

		for _, file := range files {
			status, stdout, stderr := run("", "validate", file)
			Expect(stderr).To(BeEmpty())
			Expect(status).To(BeZero())
			Expect(stdout).To(ContainSubstring("is valid, and runs keystone"))
		}
	})

	It("render the same every time, with placeholders for secrets", func() {
		const text = "keystone: {sentryDSN: 'https://key@sentry.example.com/1'}\nbarbican: {}\nnova: {}"
		status, stdout, stderr := run(text, "render", "-")
		Expect(status).To(BeZero())
		Expect(stderr).To(BeEmpty())
		Expect(stdout).To(ContainSubstring("kind: Deployment"))
		Expect(stdout).To(ContainSubstring("kek = PLACEHOLDER"))
		Expect(stdout).NotTo(ContainSubstring("key@sentry"))

		_, again, _ := run(text, "render", "-")
		Expect(again).To(Equal(stdout))
	})

	DescribeTable("print only the cause of a failure",
		func(input string, args []string, want int, message string) {
			status, stdout, stderr := run(input, args...)
			Expect(status).To(Equal(want))
			Expect(stdout).To(BeEmpty())
			Expect(stderr).To(ContainSubstring(message))
		},
		Entry("a bad file", "keystne: {}", []string{"render", "-"}, 1, "-: line 1: unknown key"),
		Entry("a missing file", "", []string{"validate", "absent.yaml"}, 1, "absent.yaml: no such file"),
		Entry("a folder", "", []string{"validate", "."}, 1, "is a directory"),
		Entry("no file", "", []string{"validate"}, 2, "validate FILE"),
		Entry("an unknown command", "", []string{"check", "-"}, 2, "validate FILE"),
	)
})
