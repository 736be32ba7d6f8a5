package agent

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "agent")
}

// Every spec starts in an empty container, with no memory limit and no modules, whichever ran before it.
var _ = BeforeEach(func() {
	// The path must be short, because it holds a socket.
	trialDir = "/tmp"
	cgroupRoot = GinkgoT().TempDir()
	moduleDirs = []string{GinkgoT().TempDir()}
})
