package dbagent

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func listen(serve func(net.Conn)) string {
	GinkgoHelper()
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)
	go accept(listener, serve)
	return listener.Addr().String()
}

// testMember is a router in front of a server that greets with its name, and answers each line once it may.
type testMember struct {
	*router
	clientAddress, ownAddress string
	mayAnswer                 chan struct{}
}

func newTestMember(name string) testMember {
	member := testMember{mayAnswer: make(chan struct{})}
	member.router = &router{serverAddress: listen(func(conn net.Conn) {
		defer conn.Close()
		fmt.Fprintln(conn, name)
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			member.mayAnswer <- struct{}{}
			<-member.mayAnswer
			fmt.Fprintln(conn, lines.Text())
		}
	})}
	member.clientAddress = listen(member.passToWriter)
	member.ownAddress = listen(member.passToServer)
	return member
}

func (m testMember) connect() *bufio.ReadWriter {
	GinkgoHelper()
	conn, err := dial(m.clientAddress)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	return bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
}

var _ = Describe("A client of any member", func() {
	var a, b testMember
	BeforeEach(func() {
		a, b = newTestMember("a"), newTestMember("b")
		a.route(a.ownAddress, true)
		b.route(a.ownAddress, false)
	})

	It("reaches the writer, and is disconnected when that is replaced", func() {
		client := b.connect()
		Expect(client.ReadString('\n')).To(Equal("a\n"))

		b.route(b.ownAddress, true)
		Expect(client.ReadString('\n')).Error().To(MatchError(io.EOF))
		Expect(b.connect().ReadString('\n')).To(Equal("b\n"))
	})

	It("gets its answer during a handover, and a new one waits for the next writer", func() {
		busy := b.connect()
		Expect(busy.ReadString('\n')).To(Equal("a\n"))
		fmt.Fprintln(busy, "commit")
		Expect(busy.Flush()).To(Succeed())
		<-a.mayAnswer

		finished := make(chan struct{})
		go func() {
			defer close(finished)
			a.finishWrites()
		}()
		Consistently(finished, 2*idleTime).ShouldNot(BeClosed())
		waiting := b.connect()

		a.mayAnswer <- struct{}{}
		Expect(busy.ReadString('\n')).To(Equal("commit\n"))
		Eventually(finished, time.Minute).Should(BeClosed())

		b.route(b.ownAddress, true)
		Expect(waiting.ReadString('\n')).To(Equal("b\n"))
	})
})
