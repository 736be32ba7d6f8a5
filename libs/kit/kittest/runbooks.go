package kittest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
)

const (
	docsURL = "https://github.com/flotilla/flotilla/blob/main/docs/"
	// alertsPage lists every alert.
	alertsPage = "alerts.md"
)

// expectRunbook checks that a rule links to a heading in the docs that has text below it, and that the
// list of alerts has the same link.
func expectRunbook(rule monitoringv1.Rule) {
	ginkgo.GinkgoHelper()
	url := rule.Annotations["runbook_url"]
	link, inDocs := strings.CutPrefix(url, docsURL)
	page, anchor, _ := strings.Cut(link, "#")
	linksToOwnHeading := inDocs && anchor == strings.ToLower(rule.Alert)
	gomega.Expect(linksToOwnHeading).To(gomega.BeTrue(), "%s has no runbook: it links to %q", rule.Alert, url)

	headingWithText := regexp.MustCompile(`(?m)^#+ ` + rule.Alert + `\n+[^#\n]`)
	hasRunbook := headingWithText.MatchString(readDoc(page))
	gomega.Expect(hasRunbook).To(gomega.BeTrue(), "%s has no runbook in docs/%s", rule.Alert, page)

	// A link to a runbook on the same page has only the anchor.
	entry := fmt.Sprintf("[%s](%s)", rule.Alert, strings.TrimPrefix(link, alertsPage))
	isListed := strings.Contains(readDoc(alertsPage), entry)
	gomega.Expect(isListed).To(gomega.BeTrue(), "docs/%s does not list %s", alertsPage, entry)
}

// readDoc returns a page of the repository's docs, which it looks for above the test's directory.
func readDoc(page string) string {
	ginkgo.GinkgoHelper()
	dir, err := os.Getwd()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	for dir != filepath.Dir(dir) {
		text, err := os.ReadFile(filepath.Join(dir, "docs", page))
		if err == nil {
			return string(text)
		}
		dir = filepath.Dir(dir)
	}

	ginkgo.Fail("there is no docs/" + page)
	return ""
}
