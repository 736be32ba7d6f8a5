package engine_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// listenOnLoopback listens on a free port until the end of the spec.
func listenOnLoopback() net.Listener {
	GinkgoHelper()
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)
	return listener
}

// acceptAll calls handle for each connection, until the listener is closed.
func acceptAll(listener net.Listener, handle func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		handle(conn)
	}
}

// lowFreeAddress returns an address with a port below the ephemeral range, because the specs open so many connections
// that one of them could take an ephemeral port before the server does.
func lowFreeAddress() string {
	GinkgoHelper()
	var address string
	Eventually(func() error {
		address = fmt.Sprint("127.0.0.1:", 12000+rand.IntN(8000))
		listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return listener.Close()
	}).Should(Succeed())
	return address
}

// startMemcached runs memcached until the end of the spec.
func startMemcached(args ...string) *kittest.Server {
	GinkgoHelper()
	server := kittest.StartMemcached(lowFreeAddress(), args...)
	DeferCleanup(server.Kill)
	return server
}

// refusingAddress returns an address that refuses connections. It is the local end of an open connection, so no
// other test can start listening there.
func refusingAddress() string {
	GinkgoHelper()
	conn := dial(listenOnLoopback().Addr().String())
	DeferCleanup(conn.Close)
	return conn.LocalAddr().String()
}

// backend is a real memcached. Its client is connected directly. Routers reach it through a relay, which a spec can
// disconnect or pause.
type backend struct {
	client

	server       *kittest.Server
	relayAddress string

	mutex        sync.Mutex
	disconnected bool
	relayedConns []net.Conn

	// pauseLock is locked while the relay is paused.
	pauseLock sync.RWMutex
}

func newBackend() *backend {
	GinkgoHelper()
	server := startMemcached("-t", "1", "-I", "4m")
	listener := listenOnLoopback()

	b := &backend{client: connect(server.Address), server: server, relayAddress: listener.Addr().String()}
	go acceptAll(listener, b.relay)
	return b
}

func (b *backend) relay(routerConn net.Conn) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	serverConn, err := (&net.Dialer{}).DialContext(ctx, "tcp", b.address)
	if err != nil {
		_ = routerConn.Close()
		return
	}
	b.relayedConns = append(b.relayedConns, routerConn, serverConn)
	if b.disconnected {
		_ = serverConn.Close()
	}

	copyThenClose := func(to io.Writer, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = routerConn.Close()
		_ = serverConn.Close()
	}
	go copyThenClose(routerConn, serverConn)
	go copyThenClose(pausableWriter{writer: serverConn, lock: &b.pauseLock}, routerConn)
}

// disconnect drops the routers' connections until reconnect is called. The server keeps its contents.
func (b *backend) disconnect() {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	b.disconnected = true
	for _, conn := range b.relayedConns {
		_ = conn.Close()
	}
}

func (b *backend) reconnect() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.disconnected = false
}

// pause holds back the routers' requests until resume is called, or the spec ends.
func (b *backend) pause() (resume func()) {
	b.pauseLock.Lock()
	resume = sync.OnceFunc(b.pauseLock.Unlock)
	DeferCleanup(resume)
	return resume
}

type pausableWriter struct {
	writer io.Writer
	lock   *sync.RWMutex
}

func (w pausableWriter) Write(data []byte) (int, error) {
	w.lock.RLock()
	defer w.lock.RUnlock()
	return w.writer.Write(data)
}
