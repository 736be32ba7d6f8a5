package harness

import (
	"bufio"
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/test/internal/load"
)

// StartLoad starts clients that write to the cluster. stop ends them, and returns what they saw.
func (r *Redis) StartLoad() (stop func() load.Result) {
	GinkgoHelper()
	command := r.Box.Client("redis", "write", strings.Join(append([]string{r.Name}, r.Passwords...), ","))
	input, err := command.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	// For a spec that fails before it calls stop.
	DeferCleanup(func() { _ = input.Close() })
	pipe, err := command.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(command.Start()).To(Succeed())
	output := bufio.NewReader(pipe)
	giveUp := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	Expect(output.ReadString('\n')).To(Equal("writing\n"))
	giveUp.Stop()

	return func() (result load.Result) {
		GinkgoHelper()
		Expect(input.Close()).To(Succeed())
		Expect(json.NewDecoder(output).Decode(&result)).To(Succeed())
		Expect(command.Wait()).To(Succeed())
		GinkgoWriter.Printf("%+v\n", result)
		return result
	}
}

// UnderLoad runs action while clients write, and returns what they saw.
func (r *Redis) UnderLoad(action func()) load.Result {
	GinkgoHelper()
	stop := r.StartLoad()
	action()
	return stop()
}

// Lossless is UnderLoad for an action that must lose nothing. It lets the cluster settle.
func (r *Redis) Lossless(action func()) {
	GinkgoHelper()
	Expect(r.UnderLoad(func() {
		action()
		r.Settle()
	}).Lost).To(BeZero(), "acknowledged writes were lost")
}
