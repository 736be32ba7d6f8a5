// Package front lets the agent listen on a server's port, and relay each connection. That is for what the server
// cannot do itself: serve plaintext and TLS on one port, give host names to Sentinel's clients, and pass the clients
// of a former master on to the new one. Start at [Listen].
package front

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const (
	// bufferSize is small, because each connection has two, within the server's memory limit.
	bufferSize = 8 << 10
	// acceptRetryInterval is the pause after a failure such as a lack of file descriptors.
	acceptRetryInterval = 100 * time.Millisecond
)

// Config says which clients are served, and by whom.
type Config struct {
	// TLS is nil while TLS is off.
	TLS            *tls.Config
	AllowPlaintext bool
	// Dial opens the connection that a client is relayed to.
	Dial func(ctx context.Context, client Client) (net.Conn, error)
	// HostNameOf, if it is set, replaces the IP addresses in the replies to applications that use TLS.
	HostNameOf func(ip string) string
}

// Client describes a connection to the front.
type Client struct {
	IP    string
	IsTLS bool
	// OwnUser is the user that it logs in as with its first command, if that is one of ours. It is only a claim,
	// which decides where the connection goes. The server checks the password.
	OwnUser string
}

// Front relays the connections to one port.
type Front struct {
	listener net.Listener
	config   atomic.Pointer[Config]

	mutex sync.Mutex
	// clients is nil once the front is closed.
	clients map[net.Conn]Client
}

// Listen opens the port at an address, and serves it until Close is called.
func Listen(ctx context.Context, address string, config Config) (*Front, error) {
	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("opening the server's port: %w", err)
	}

	f := &Front{listener: listener, clients: map[net.Conn]Client{}}
	f.Configure(config)
	go f.serve(context.WithoutCancel(ctx))
	return f, nil
}

// Configure changes how new connections are served.
func (f *Front) Configure(config Config) {
	f.config.Store(&config)
}

// Close frees the port, and closes every connection.
func (f *Front) Close() {
	_ = f.listener.Close()

	f.mutex.Lock()
	defer f.mutex.Unlock()
	for socket := range f.clients {
		_ = socket.Close()
	}
	f.clients = nil
}

// Disconnect closes the connections that match.
func (f *Front) Disconnect(matches func(Client) bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for socket, client := range f.clients {
		if matches(client) {
			_ = socket.Close()
		}
	}
}

// IPsOf returns where the connections of one of our users come from. The server sees only the relay.
func (f *Front) IPsOf(ownUser string) []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()

	var ips []string
	for _, client := range f.clients {
		if client.OwnUser == ownUser {
			ips = append(ips, client.IP)
		}
	}
	return ips
}

func (f *Front) serve(ctx context.Context) {
	for {
		socket, err := f.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			log.Print("Accepting a connection: ", err)
			time.Sleep(acceptRetryInterval)
			continue
		}
		go f.relay(ctx, socket)
	}
}

// relay closes the client's connection after any failure, as the server would.
func (f *Front) relay(ctx context.Context, socket net.Conn) {
	defer f.drop(socket)
	ip, _ := conn.SplitAddress(socket.RemoteAddr().String())
	if !f.track(socket, Client{IP: ip}) {
		return
	}

	accepted, err := conn.Accept(ctx, socket, func() *tls.Config { return f.config.Load().TLS })
	if err != nil {
		return
	}
	defer accepted.Close()
	firstCommand, err := accepted.Peek()
	if err != nil {
		return
	}

	client := Client{IP: ip, IsTLS: accepted.IsTLS, OwnUser: ownUserIn(firstCommand)}
	config := f.config.Load()
	if !client.IsTLS && !config.AllowPlaintext {
		_, _ = io.WriteString(accepted, "-ERR this server accepts only TLS\r\n")
		return
	}
	if !f.track(socket, client) {
		return
	}

	server, err := config.Dial(ctx, client)
	if err != nil {
		return
	}
	defer server.Close()

	go func() {
		copyStream(server, accepted)
		_ = server.Close()
	}()
	if config.HostNameOf != nil && client.IsTLS && client.OwnUser == "" {
		copyWithHostNames(accepted, server, config.HostNameOf)
	} else {
		copyStream(accepted, server)
	}
}

// track records a connection, and reports whether the front is still open.
func (f *Front) track(socket net.Conn, client Client) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.clients == nil {
		return false
	}
	f.clients[socket] = client
	return true
}

func (f *Front) drop(socket net.Conn) {
	_ = socket.Close()

	f.mutex.Lock()
	defer f.mutex.Unlock()
	delete(f.clients, socket)
}

// copyStream copies until either side fails or ends.
func copyStream(to io.Writer, from io.Reader) {
	// The wrappers hide the methods with which io would use a larger buffer of its own.
	_, _ = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, bufferSize))
}

// ownUserIn returns the user that a connection's first command logs in as, if it is one of ours.
func ownUserIn(command []byte) string {
	// The lines of a command alternate between lengths and words. The longest login is HELLO 3 AUTH user password.
	const maxLines = 11
	lines := bytes.SplitN(command, []byte("\r\n"), maxLines+1)

	for i := 2; i+4 < len(lines); i += 2 {
		isLogin := bytes.EqualFold(lines[i], []byte("AUTH"))
		user := string(lines[i+2])
		hasPassword := bytes.HasPrefix(lines[i+3], []byte("$"))
		if isLogin && hasPassword && protocol.IsOwnUser(user) {
			return user
		}
	}
	return ""
}
