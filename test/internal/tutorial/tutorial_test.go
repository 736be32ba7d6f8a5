package tutorial

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Tutorial")
}

// parseLines parses a page in which ~~~ stands for a fence.
func parseLines(lines ...string) ([]Step, error) {
	return Parse(strings.ReplaceAll(strings.Join(lines, "\n"), "~~~", fence))
}

var _ = Describe("Parse", func() {
	It("returns the sh blocks in order, and no others", func() {
		Expect(parseLines(
			"~~~console", "$ make up", "~~~",
			"~~~sh", "one", "", "  two", "~~~",
			"~~~yaml", "key: value", "~~~",
			"~~~sh", "three", "~~~",
		)).To(Equal([]Step{{Line: 4, Script: "one\n\n  two"}, {Line: 12, Script: "three"}}))
	})

	DescribeTable("takes a text block as the expected output",
		func(want string, between ...string) {
			page := "~~~sh\nrun\n~~~\n" + strings.Join(between, "\n") + "\n~~~text\na\nb\n~~~"
			Expect(parseLines(page)).To(ConsistOf(HaveField("Want", want)))
		},
		Entry("after blank lines", "a\nb", "", " "),
		Entry("but not after prose", "", "", "Later, you may see:", ""),
		Entry("but not after another block", "", "~~~console", "$ ls", "~~~"),
	)

	It("refuses a block that is not closed", func() {
		Expect(parseLines("", "~~~sh", "run")).Error().To(MatchError("line 2: the code block is not closed"))
	})

	It("refuses an indented block", func() {
		Expect(parseLines("1. Run:", "   ~~~sh", "   run", "   ~~~")).Error().To(MatchError(HavePrefix("line 2:")))
	})

	It("finds valid bash, and some expected output, in each tutorial of the docs", func(ctx SpecContext) {
		paths, err := filepath.Glob("../../../docs/*/tutorial.md")
		Expect(err).NotTo(HaveOccurred())
		Expect(paths).NotTo(BeEmpty())

		for _, path := range paths {
			page, err := os.ReadFile(path)
			Expect(err).NotTo(HaveOccurred())
			steps, err := Parse(string(page))
			Expect(err).NotTo(HaveOccurred(), path)
			Expect(steps).To(ContainElement(HaveField("Want", Not(BeEmpty()))), path)

			for _, step := range steps {
				output, err := exec.CommandContext(ctx, "bash", "-n", "-c", step.Script).CombinedOutput()
				Expect(err).NotTo(HaveOccurred(), "%s:%d: %s", path, step.Line, output)
			}
		}
	})
})

var _ = Describe("Run", func() {
	It("runs all steps in one shell, in the given folder", func(ctx SpecContext) {
		dir := GinkgoT().TempDir()
		steps := []Step{
			{Script: "name=world\ngreet() { echo \"hello $name\"; }"},
			{Script: "cat >file <<END\n$(greet)\nEND"},
			{Script: "cat"},
			{Script: "printf 'no newline'", Want: "no newline"},
			{Script: "cat file; echo warning >&2", Want: "hello world\nwarning"},
		}
		Expect(Run(ctx, steps, dir, GinkgoWriter)).To(Succeed())
		Expect(filepath.Join(dir, "file")).To(BeARegularFile())
	})

	DescribeTable("names the step that goes wrong",
		func(ctx SpecContext, script, want, message string) {
			steps := []Step{
				{Line: 1, Script: "echo first"},
				{Line: 5, Script: script, Want: want},
				{Line: 9, Script: "echo last"},
			}
			Expect(Run(ctx, steps, GinkgoT().TempDir(), GinkgoWriter)).To(MatchError(ContainSubstring(message)))
		},
		Entry("when a command fails", "false\ntrue", "", "running the block at line 5"),
		Entry("when part of a pipeline fails", "false | cat", "", "running the block at line 5"),
		Entry("when a variable is not set", "echo $never_set", "", "running the block at line 5"),
		Entry("when only an earlier step printed the text", "true", "first", "the block at line 5 printed"),
		Entry("when only a later step prints the text", "true", "last", "the block at line 5 printed"),
		Entry("when it ends the shell", "exit 0", "", "exited before the block at line 9"),
	)
})
