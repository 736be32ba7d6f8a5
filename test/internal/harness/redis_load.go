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
	nameAndPasswords := append([]string{r.Name}, r.Passwords...)
	command := r.Box.Client("redis", "write", strings.Join(nameAndPasswords, ","))

	input, err := command.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	// The spec may fail before it calls stop.
	DeferCleanup(func() { _ = input.Close() })

	pipe, err := command.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	output := bufio.NewReader(pipe)

	Expect(command.Start()).To(Succeed())
	timeout := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	Expect(output.ReadString('\n')).To(Equal("writing\n"))
	timeout.Stop()

	return func() load.Result {
		GinkgoHelper()
		Expect(input.Close()).To(Succeed())

		var result load.Result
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

// ExpectNoLostWrites runs action while clients write, lets the cluster settle, and checks that the master
// has every write that was acknowledged.
func (r *Redis) ExpectNoLostWrites(action func()) {
	GinkgoHelper()
	result := r.UnderLoad(func() {
		action()
		r.Settle()
	})
	Expect(result.Lost).To(BeZero(), "acknowledged writes were lost")
}
