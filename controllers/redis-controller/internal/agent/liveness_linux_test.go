package agent

import (
	"fmt"
	"io"
	"os"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("A silent server counts as alive while it works, also under a shell, but not once it hangs", func() {
	// The shell stands for the agent. Its child never answers, and never rests.
	pidFile := GinkgoT().TempDir() + "/pid"
	const script = `sh -c 'echo $$ >"$0"; while :; do :; done' "$0" >/dev/null 2>&1; :`
	shell, err := startProcess(io.Discard, "sh", "-c", script, pidFile)
	Expect(err).NotTo(HaveOccurred())

	var server int
	Eventually(func() error {
		text, _ := os.ReadFile(pidFile)
		_, err := fmt.Sscanln(string(text), &server)
		return err
	}, "30s").Should(Succeed())
	DeferCleanup(syscall.Kill, server, syscall.SIGKILL)

	Expect(hasWorkingDescendant(shell.Pid)).To(BeTrue())
	Expect(hasWorkingDescendant(os.Getpid())).To(BeTrue())
	Expect(syscall.Kill(server, syscall.SIGSTOP)).To(Succeed())
	Eventually(hasWorkingDescendant, "30s").WithArguments(shell.Pid).Should(BeFalse())
})
