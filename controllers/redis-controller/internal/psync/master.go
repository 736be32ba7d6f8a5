package psync

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// loginTimeout ends the connection of a client that does not log in.
const loginTimeout = 10 * time.Second

// Request is a replica's PSYNC.
type Request struct {
	// From is the position that the replica has.
	From Position
	// ValkeyVersion is the version that it has named, if any.
	ValkeyVersion string
	// Host is its IP address.
	Host string
}

// Master poses as a master to the members of a cluster. It admits them as the real master would, by the cluster's
// passwords and TLS.
type Master struct {
	// Settings returns the cluster's current settings.
	Settings func() protocol.Settings
	// Sync answers a replica's PSYNC. The link is closed when it returns.
	Sync func(context.Context, *Link, Request)
	// Control, unless it is nil, answers any other command of protocol.SystemUser.
	Control func(ctx context.Context, command string) (string, error)
}

// Serve accepts connections until ctx ends.
func (m Master) Serve(ctx context.Context, listener net.Listener) error {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		socket, err := listener.Accept()
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The listener was closed on purpose.
		}
		if err != nil {
			return fmt.Errorf("accepting a connection: %w", err)
		}
		go m.serve(ctx, socket)
	}
}

func (m Master) serve(ctx context.Context, socket net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	dropStranger := time.AfterFunc(loginTimeout, cancel)

	settings := m.Settings()
	accepted, err := conn.Accept(ctx, socket, func() *tls.Config { return ServerTLS(settings) })
	if err != nil || (settings.TLS.Stage == protocol.TLSRequired && !accepted.IsTLS) {
		return
	}
	link := NewLink(accepted)

	user, err := awaitLogin(link, settings)
	if err != nil {
		return
	}
	dropStranger.Stop()

	if user == protocol.SystemUser && m.Control != nil {
		m.serveController(ctx, link)
		return
	}
	request, err := awaitRequest(link)
	if err == nil {
		request.Host, _ = conn.SplitAddress(socket.RemoteAddr().String())
		m.Sync(ctx, link, request)
	}
}

// ServerTLS returns what a pod presents in place of a member. It is nil while TLS is off.
func ServerTLS(settings protocol.Settings) *tls.Config {
	if settings.TLS.Stage == protocol.TLSOff {
		return nil
	}
	config, _ := conn.ServerConfig(settings.TLS) // The controller has checked the credentials.
	return config
}

// awaitLogin returns the name of the user who has logged in.
func awaitLogin(link *Link, settings protocol.Settings) (string, error) {
	passwords := map[string][]string{
		protocol.ReplicaUser: settings.AcceptedPasswords(protocol.ReplicaUser),
		protocol.SystemUser:  {settings.SystemPassword},
	}

	for {
		words, err := conn.ReadCommand(link.Input)
		if err != nil {
			return "", err
		}

		isLogin := len(words) == 3 && strings.EqualFold(words[0], "AUTH")
		if isLogin && slices.ContainsFunc(passwords[words[1]], isEqualTo(words[2])) {
			return words[1], link.Reply("OK", nil)
		}
		// A replica begins with PING, and goes on after this reply.
		if err := link.Reply("", errors.New("NOAUTH Authentication required")); err != nil {
			return "", err
		}
	}
}

func isEqualTo(given string) func(string) bool {
	return func(password string) bool { return subtle.ConstantTimeCompare([]byte(password), []byte(given)) == 1 }
}

// awaitRequest agrees to all options, up to PSYNC.
func awaitRequest(link *Link) (Request, error) {
	var request Request
	for {
		words, err := conn.ReadCommand(link.Input)
		if err != nil {
			return Request{}, err
		}

		if len(words) >= 3 && strings.EqualFold(words[0], "PSYNC") {
			next, _ := strconv.ParseInt(words[2], 10, 64) // Any other text gets a full sync.
			request.From = Position{ID: words[1], Offset: next - 1}
			return request, nil
		}
		if len(words) == 3 && strings.EqualFold(words[1], "version") {
			request.ValkeyVersion = words[2]
		}
		if err := link.Reply("OK", nil); err != nil {
			return Request{}, err
		}
	}
}

func (m Master) serveController(ctx context.Context, link *Link) {
	for {
		words, err := conn.ReadCommand(link.Input)
		if err != nil {
			return
		}
		if link.Reply(m.Control(ctx, words[0])) != nil {
			return
		}
	}
}

// AwaitAcknowledgement returns the next offset that a replica acknowledges. The first shows that it has loaded the
// snapshot. Until then it sends empty lines, and for each of those stillLoading is called.
func (l *Link) AwaitAcknowledgement(stillLoading func()) (int64, error) {
	for {
		next, err := l.Input.Peek(1)
		if err != nil {
			return 0, fmt.Errorf("waiting for the replica: %w", err)
		}
		if next[0] == '\n' {
			_, _ = l.Input.Discard(1) // What was peeked can always be discarded.
			stillLoading()
			continue
		}

		words, err := conn.ReadCommand(l.Input)
		if err != nil {
			return 0, err
		}
		if len(words) >= 3 && strings.EqualFold(words[1], "ACK") {
			offset, _ := strconv.ParseInt(words[2], 10, 64) // Any other text acknowledges nothing.
			return offset, nil
		}
	}
}
