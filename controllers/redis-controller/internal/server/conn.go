// Package server observes and commands Redis servers and Sentinels, for the controller
// and the agents alike. It uses the old names of commands, which every version knows.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// Timeout bounds each exchange. It is short, because a frozen master delays by
// this much the news that another has taken over.
const Timeout = time.Second

// ErrRefused means that a server answered, but took none of the logins.
var ErrRefused = errors.New("the server refuses the password")

// Callers report failures themselves.
func init() { logging.Disable() }

// Login is a user and password. An empty user is the default one.
type Login struct{ User, Password string }

// Logins returns the logins to try on the servers of a cluster. password is that of
// their clients. An isolated cluster has no fallback, so a neighbour that has
// inherited an address is never taken for a member.
func Logins(s settings.Settings, password string) []Login {
	logins := []Login{{settings.SystemUser, s.SystemPassword}}
	if !s.Isolated {
		logins = append(logins, Login{Password: password}, Login{})
	}
	return logins
}

// Conn is a connection to one server.
type Conn struct {
	*redis.Client
	Address string
	// Login is the one that the server took.
	Login Login
}

// Dial connects to a host and port, or to the path of a socket.
func Dial(ctx context.Context, address string, logins []Login) (*Conn, error) {
	for _, login := range logins {
		client := redis.NewClient(&redis.Options{
			Addr: address, Username: login.User, Password: login.Password,
			Protocol: 2, DisableIdentity: true, ContextTimeoutEnabled: true,
			PoolSize: 1, MaxRetries: -1, DialerRetries: 1, DialerRetryTimeout: time.Millisecond,
			DialTimeout: Timeout, ReadTimeout: Timeout, ReadBufferSize: 4096, WriteBufferSize: 4096,
		})
		// INFO, since it is answered while loading too.
		err := client.Info(ctx, "server").Err()
		if err == nil {
			return &Conn{Client: client, Address: address, Login: login}, nil
		}
		_ = client.Close()
		if !IsReply(err) || redis.HasErrorPrefix(err, "BUSY") || redis.IsMaxClientsError(err) {
			return nil, err
		}
	}
	return nil, ErrRefused
}

// IsReply reports whether err came from the server, and not from the way there.
func IsReply(err error) bool {
	var reply redis.Error
	return errors.As(err, &reply)
}

// With runs use on a new connection.
func With(ctx context.Context, address string, logins []Login, use func(*Conn) error) error {
	conn, err := Dial(ctx, address, logins)
	if err == nil {
		defer conn.Close()
		err = use(conn)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	return nil
}

// Each calls ask for all items at once, so that hung servers share one deadline.
func Each[In, Out any](items []In, ask func(In) Out) []Out {
	answers := make([]Out, len(items))
	var asking sync.WaitGroup
	for i, item := range items {
		asking.Go(func() { answers[i] = ask(item) })
	}
	asking.Wait()
	return answers
}

// Address joins a host and port.
func Address(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

func split(address string) (host, port string) {
	host, port, _ = net.SplitHostPort(address) // The server refuses the empty result.
	return host, port
}

// Info holds the fields of INFO.
type Info map[string]string

// Info returns the server's default INFO sections.
func (c *Conn) Info(ctx context.Context) (Info, error) {
	text, err := c.Client.Info(ctx).Result()
	return parseInfo(text), err
}

func parseInfo(text string) Info {
	info := Info{}
	for line := range strings.Lines(text) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), ":"); found {
			info[name] = value
		}
	}
	return info
}

// Int returns a numeric field, or 0 for one that this version lacks.
func (i Info) Int(name string) int64 {
	number, _ := strconv.ParseInt(i[name], 10, 64)
	return number
}

// Errors returns how many replies have had that error code. Before 6.2 it is always 0.
func (i Info) Errors(code string) int64 { return i.pairs("errorstat_" + code).Int("count") }

// pairs reads a field of the form "a=1,b=2".
func (i Info) pairs(name string) Info {
	pairs := Info{}
	for pair := range strings.SplitSeq(i[name], ",") {
		key, value, _ := strings.Cut(pair, "=")
		pairs[key] = value
	}
	return pairs
}
