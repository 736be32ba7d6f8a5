package harness

import (
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// auditEvent is the part of an audit log entry that is read here.
type auditEvent struct {
	Verb       string
	RequestURI string
	ObjectRef  struct{ Namespace string }
}

// controllerWrites returns every write by a controller in a namespace so far, from the API server's audit log.
func controllerWrites(namespace string) []string {
	GinkgoHelper()
	var writes []string
	for line := range strings.Lines(OnNode(controlPlaneNode, "cat", "/var/log/kubernetes/audit.log")) {
		if !strings.HasSuffix(line, "\n") {
			// The API server is still writing this line.
			break
		}

		var event auditEvent
		Expect(json.Unmarshal([]byte(line), &event)).To(Succeed())
		if event.ObjectRef.Namespace == namespace {
			writes = append(writes, event.Verb+" "+event.RequestURI)
		}
	}
	return writes
}

// ExpectNoWrites waits until the controllers have stopped writing in a namespace, and checks that they
// write nothing there while action runs.
func ExpectNoWrites(namespace string, action func()) {
	GinkgoHelper()
	var before []string
	Eventually(func() []string {
		before = controllerWrites(namespace)
		time.Sleep(5 * time.Second)
		return controllerWrites(namespace)[len(before):]
	}).Should(BeEmpty(), "the controllers never stop writing")
	Expect(before).NotTo(BeEmpty(), "the audit log lacks the writes that created the resources")

	action()
	Expect(controllerWrites(namespace)[len(before):]).To(BeEmpty())
}
