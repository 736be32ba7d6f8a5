// Package kit_test checks that the reason constants in libs/apis agree with the tables in the docs.
// It is here because libs/apis does not depend on Ginkgo.
package kit_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const (
	apisDir = "../apis"
	docsDir = "../../docs"

	// commonFile and commonPage have the reasons that any controller can give.
	commonFile = "common/reasons.go"
	commonPage = "common.md"
)

// placeholder matches the first part of a documented reason such as <Service>Upgraded.
var placeholder = regexp.MustCompile(`<\w+>`)

// controller says where the reasons of one controller are.
type controller struct {
	// docs is its directory under docs, which has a reference.md.
	docs string
	// files are the files under libs/apis with its constants.
	files []string
}

var controllers = []controller{
	{
		docs:  "memcached",
		files: []string{"infrastructure/v1alpha1/memcached_reasons.go"},
	},
	{
		docs:  "mcrouter",
		files: []string{"infrastructure/v1alpha1/mcrouter_reasons.go"},
	},
	{
		docs:  "redis",
		files: []string{"redis/v1beta1/reasons.go", "redis/v1beta1/backup_reasons.go", "redis/v1alpha1/reasons.go"},
	},
	{
		docs:  "arango-replication",
		files: []string{"replication/v1/reasons.go"},
	},
	{
		docs:  "openstack",
		files: []string{"infrastructure/v1alpha1/openstack_reasons.go", "identity/v1alpha1/reasons.go"},
	},
}

func (c controller) page() string {
	return c.docs + "/reference.md"
}

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reasons")
}

var _ = Describe("The reasons", func() {
	for _, c := range controllers {
		Context("of "+c.docs, func() {
			It("are all documented", func() {
				// A constant can be the part of a reason that follows its placeholder.
				var documented []string
				for _, reason := range documentedReasons(c.page(), commonPage) {
					documented = append(documented, placeholder.ReplaceAllString(reason, ""))
				}
				Expect(without(declaredReasons(c.files...), documented)).To(BeEmpty(), "add these to docs/%s", c.page())
			})

			It("all have a constant", func() {
				known := slices.Concat(declaredReasons(c.files...), declaredReasons(commonFile))
				documented := slices.DeleteFunc(documentedReasons(c.page()), placeholder.MatchString)
				Expect(without(documented, known)).To(BeEmpty(), "add these to %v", c.files)
			})
		})
	}

	Context("that are shared", func() {
		It("are all documented, at least for one controller", func() {
			pages, err := fs.Glob(os.DirFS(docsDir), "*/reference.md")
			Expect(err).NotTo(HaveOccurred())
			pages = append(pages, commonPage)

			Expect(without(declaredReasons(commonFile), documentedReasons(pages...))).To(BeEmpty())
		})

		It("all have a constant", func() {
			Expect(without(documentedReasons(commonPage), declaredReasons(commonFile))).To(BeEmpty())
		})
	})

	It("are checked in every file that has some", func() {
		checked := []string{commonFile}
		for _, c := range controllers {
			checked = append(checked, c.files...)
		}

		files, err := fs.Glob(os.DirFS(apisDir), "*/*/*reasons.go")
		Expect(err).NotTo(HaveOccurred())
		Expect(without(files, checked)).To(BeEmpty(), "add these to the list of controllers")
	})
})

// without returns the items that are not among excluded.
func without(items, excluded []string) []string {
	var remaining []string
	for _, item := range items {
		if !slices.Contains(excluded, item) {
			remaining = append(remaining, item)
		}
	}
	return remaining
}

// declaredReasons returns the values of the constants whose names start with Reason.
func declaredReasons(files ...string) []string {
	GinkgoHelper()
	var reasons []string
	for _, file := range files {
		parsed, err := parser.ParseFile(token.NewFileSet(), filepath.Join(apisDir, file), nil, 0)
		Expect(err).NotTo(HaveOccurred())

		for node := range ast.Preorder(parsed) {
			constant, ok := node.(*ast.ValueSpec)
			if ok && strings.HasPrefix(constant.Names[0].Name, "Reason") {
				reasons = append(reasons, reasonOf(constant))
			}
		}
	}
	Expect(reasons).NotTo(BeEmpty(), "there are no reasons in %v", files)
	return reasons
}

// reasonOf returns the value of a constant, which must have the form ReasonReady = "Ready".
func reasonOf(constant *ast.ValueSpec) string {
	GinkgoHelper()
	name := constant.Names[0].Name
	reason := strings.TrimPrefix(name, "Reason")

	literal := HaveField("Value", strconv.Quote(reason))
	Expect(constant.Values).To(ConsistOf(literal), "%s must be %q", name, reason)
	return reason
}

// documentedReasons returns the first column of the tables under the headings Reasons and Events.
func documentedReasons(pages ...string) []string {
	GinkgoHelper()
	var reasons []string
	for _, page := range pages {
		text, err := os.ReadFile(filepath.Join(docsDir, page))
		Expect(err).NotTo(HaveOccurred())

		inSection := false
		for line := range strings.Lines(string(text)) {
			if heading, isHeading := strings.CutPrefix(line, "## "); isHeading {
				inSection = slices.Contains([]string{"Reasons", "Events"}, strings.TrimSpace(heading))
			}

			// The head of a table has no backquotes.
			row, isRow := strings.CutPrefix(line, "| `")
			reason, _, _ := strings.Cut(row, "`")
			if inSection && isRow {
				reasons = append(reasons, reason)
			}
		}
	}
	Expect(reasons).NotTo(BeEmpty(), "there are no reasons in %v", pages)
	return reasons
}
