// Package conn opens every connection to a Redis server, a Sentinel or an agent, for the controller
// and the agents alike. It alone knows the transport, the logins to try and the deadlines.
// Start at [Dialer]. The commands that are sent over a connection are in package server.
package conn

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// Timeout bounds each exchange. It is short, because a frozen master delays by this much the
// discovery that another has taken over.
const Timeout = time.Second

// bufferSize is small, because the controller has connections to every server of every cluster.
const bufferSize = 4096

// ErrLoginRefused means that a server answered, but accepted none of the logins.
var ErrLoginRefused = errors.New("the server refuses the password")

// go-redis would log the failures that our callers report themselves.
func init() {
	logging.Disable()
}

// Login is a user and a password. An empty user is the default user.
type Login struct {
	User     string
	Password string
}

// Dialer connects to the members or to the Sentinels of one cluster, and to their agents.
// The zero value does not log in.
type Dialer struct {
	// logins are tried in order.
	logins []Login
	// replyTimeout, unless it is zero, replaces Timeout once the connection has logged in.
	replyTimeout time.Duration
	// tls is nil for plaintext.
	tls *tls.Config
	// singleUse keeps a Conn from connecting again after it has lost its connection.
	singleUse bool
}

// ToMembers returns the dialer for a cluster's members.
func ToMembers(s protocol.Settings) Dialer {
	return newDialer(s, s.Password)
}

// ToSentinels returns the dialer for a cluster's Sentinels.
func ToSentinels(s protocol.Settings) Dialer {
	return newDialer(s, s.SentinelPassword)
}

// ToLocalMember returns the dialer for the member in the agent's own pod. It always falls back to
// the default user, because a server that a custom command started does not have our users yet.
func ToLocalMember(s protocol.Settings) Dialer {
	s.Isolated = false
	return ToMembers(s)
}

// ToLocalSentinel is ToLocalMember for a Sentinel.
func ToLocalSentinel(s protocol.Settings) Dialer {
	s.Isolated = false
	return ToSentinels(s)
}

// newDialer gives an isolated cluster no fallback to the default user. So another cluster's server
// that has inherited an address is never taken for one of ours.
func newDialer(s protocol.Settings, clientPassword string) Dialer {
	logins := []Login{{User: protocol.SystemUser, Password: s.SystemPassword}}
	if !s.Isolated {
		logins = append(logins, Login{Password: clientPassword}, Login{})
	}

	dialer := Dialer{logins: logins}
	if s.TLS.Stage >= protocol.TLSUsed {
		return dialer.OverTLS(s.TLS)
	}
	return dialer
}

// ToOutsider returns the dialer for a server that is not ours. config is nil for plaintext. Its connections are never
// opened again, because the same name or address may lead to our own servers by then.
func ToOutsider(login Login, config *tls.Config) Dialer {
	return Dialer{logins: []Login{login}, tls: config, singleUse: true}
}

// As returns a dialer that tries only that login.
func (d Dialer) As(login Login) Dialer {
	d.logins = []Login{login}
	return d
}

// WithFallback returns a dialer that tries login right after its first choice.
func (d Dialer) WithFallback(login Login) Dialer {
	logins := d.loginsToTry()
	d.logins = slices.Concat(logins[:1], []Login{login}, logins[1:])
	return d
}

// WithReplyTimeout returns a dialer whose connections wait that long for a reply, once they have logged in.
func (d Dialer) WithReplyTimeout(timeout time.Duration) Dialer {
	d.replyTimeout = timeout
	return d
}

func (d Dialer) loginsToTry() []Login {
	if len(d.logins) == 0 {
		return []Login{{}}
	}
	return d.logins
}

// Conn is a connection to one server.
type Conn struct {
	*redis.Client
	Address string
	// Login is the one that the server accepted.
	Login Login
}

// Dial connects to a host and port, or to the path of a socket, and logs in.
func (d Dialer) Dial(ctx context.Context, address string) (Conn, error) {
	for _, login := range d.loginsToTry() {
		client := d.newClient(address, login)

		// Unlike PING, INFO is answered while the server loads its data.
		err := client.Info(ctx, "server").Err()
		if err == nil {
			if d.replyTimeout > 0 {
				client = client.WithTimeout(d.replyTimeout)
			}
			return Conn{Client: client, Address: address, Login: login}, nil
		}

		_ = client.Close()
		if !IsReply(err) || IsBusy(err) || redis.IsMaxClientsError(err) {
			// Another login would fare no better.
			return Conn{}, fmt.Errorf("connecting: %w", err)
		}
	}
	return Conn{}, ErrLoginRefused
}

// newClient returns a client that has one connection, and repeats no command.
func (d Dialer) newClient(address string, login Login) *redis.Client {
	var used atomic.Bool
	return redis.NewClient(&redis.Options{
		Addr: address,
		Dialer: func(ctx context.Context, _, address string) (net.Conn, error) {
			if used.Swap(true) && d.singleUse {
				return nil, errors.New("the connection was lost")
			}
			return d.DialSocket(ctx, address)
		},

		Username: login.User,
		Password: login.Password,

		Protocol:        2,
		DisableIdentity: true,

		PoolSize:           1,
		MaxRetries:         -1,
		DialerRetries:      1,
		DialerRetryTimeout: time.Millisecond,

		ContextTimeoutEnabled: true,
		DialTimeout:           Timeout,
		ReadTimeout:           Timeout,

		ReadBufferSize:  bufferSize,
		WriteBufferSize: bufferSize,
	})
}

// IsReply reports whether err is a server's reply, and not a failure of the connection.
func IsReply(err error) bool {
	var reply redis.Error
	return errors.As(err, &reply)
}

// IsBusy reports whether err is the reply of a server that is running a long script.
func IsBusy(err error) bool {
	return redis.HasErrorPrefix(err, "BUSY")
}

// IsLoading reports whether err is the reply of a server that is loading its data.
func IsLoading(err error) bool {
	return redis.HasErrorPrefix(err, "LOADING")
}
