package kittest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress() string {
	ginkgo.GinkgoHelper()
	var config net.ListenConfig
	listener, err := config.Listen(context.Background(), "tcp", "127.0.0.1:0")
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}

// Server is a real server process.
type Server struct {
	// Address is where it listens.
	Address string

	process *os.Process
	// exited is closed when the process has ended.
	exited chan struct{}
	// stopping is true once the test has asked the process to end.
	stopping atomic.Bool
}

// StartMemcached runs memcached on a loopback address until the end of the spec.
func StartMemcached(address string, args ...string) *Server {
	ginkgo.GinkgoHelper()
	host, port, err := net.SplitHostPort(address)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())

	args = append(args, "-l", host, "-p", port)
	// memcached refuses to run as root unless it is told to.
	if os.Geteuid() == 0 {
		args = append(args, "-u", "root")
	}
	return StartServer(address, Tool("bin/memcached"), args...)
}

// StartServer runs a program until the end of the spec, and waits until it listens on address.
// The spec fails if the program exits by itself.
func StartServer(address, program string, args ...string) *Server {
	ginkgo.GinkgoHelper()
	command := exec.CommandContext(context.Background(), program, args...)
	command.Stdout = ginkgo.GinkgoWriter
	command.Stderr = ginkgo.GinkgoWriter
	gomega.Expect(command.Start()).To(gomega.Succeed())

	server := &Server{Address: address, process: command.Process, exited: make(chan struct{})}
	go func() {
		defer close(server.exited)
		defer ginkgo.GinkgoRecover()

		err := command.Wait()
		gomega.Expect(server.stopping.Load()).To(gomega.BeTrue(), "%s exited by itself: %v", program, err)
	}()
	ginkgo.DeferCleanup(server.Stop)

	// A suite without a Cluster has Gomega's own short default timeout.
	gomega.Eventually(server.checkListening, eventuallyTimeout, 20*time.Millisecond).
		Should(gomega.Succeed(), "%s does not listen", program)
	return server
}

func (s *Server) checkListening() error {
	var dialer net.Dialer
	conn, err := dialer.DialContext(context.Background(), "tcp", s.Address)
	if err != nil {
		return fmt.Errorf("connecting: %w", err)
	}
	defer conn.Close()
	return nil
}

// Stop asks the server to shut down, and waits until it has.
func (s *Server) Stop() {
	s.end(syscall.SIGTERM)
}

// Kill is Stop without a chance to finish anything. It also saves the second that memcached takes to
// shut down.
func (s *Server) Kill() {
	s.end(syscall.SIGKILL)
}

func (s *Server) end(signal os.Signal) {
	s.stopping.Store(true)
	// An error means that the process has already ended.
	_ = s.process.Signal(signal)
	<-s.exited
}

// WriteFiles puts files into dir as the kubelet fills a volume: a reader never sees one half written.
func WriteFiles[T string | []byte](dir string, files map[string]T) {
	ginkgo.GinkgoHelper()
	const temporarySuffix = ".next"

	for name, content := range files {
		path := filepath.Join(dir, name)
		gomega.Expect(os.WriteFile(path+temporarySuffix, []byte(content), 0o600)).To(gomega.Succeed())
	}
	for name := range files {
		path := filepath.Join(dir, name)
		gomega.Expect(os.Rename(path+temporarySuffix, path)).To(gomega.Succeed())
	}
}
