// Package redistest runs real servers on loopback, for the specs of the packages that move data.
// FLOTILLA_REDIS_SERVER can name another server's binary.
package redistest

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// Timeout only ends a spec that has failed.
const Timeout = 60 * time.Second

// Settings are those of the cluster that the servers belong to.
var Settings = protocol.Settings{SystemPassword: "system", Isolated: true}

// Server is a running server.
type Server struct {
	*kittest.Server
	Client *redis.Client
	// Dir has its files.
	Dir string
}

// Program returns the path of the server under test.
func Program() string {
	return cmp.Or(os.Getenv("FLOTILLA_REDIS_SERVER"), kittest.Tool("bin/redis-server"))
}

// IsVersion6 reports whether the servers are Redis 6, which has no functions.
func IsVersion6() bool {
	GinkgoHelper()
	output, err := exec.CommandContext(context.Background(), Program(), "--version").Output()
	Expect(err).NotTo(HaveOccurred())
	return strings.Contains(string(output), "v=6.")
}

// Start runs an empty master with the users of a member, and more lines for its configuration.
func Start(lines ...string) *Server {
	GinkgoHelper()
	return start(kittest.FreeAddress(), append(memberConfig(), lines...))
}

func memberConfig() []string {
	GinkgoHelper()
	config := []string{
		`save ""`,
		"repl-diskless-sync yes",
		"repl-diskless-sync-delay 0",
		// This stands in for the Sentinels' messages, by which a replica knows that its master is alive.
		"repl-ping-replica-period 1",
		"repl-backlog-size 64mb",
		"user flotilla on >" + Settings.SystemPassword + " ~* &* +@all",
		"user flotilla-replica on >" + Settings.PasswordOf(protocol.ReplicaUser) + " +ping +replconf +psync",
		"masteruser flotilla-replica",
		"masterauth " + Settings.PasswordOf(protocol.ReplicaUser),
	}
	if !IsVersion6() {
		config = append(config, "enable-debug-command yes", "shutdown-timeout 0")
	}
	return config
}

// StartSentinel runs a Sentinel that monitors master as "mymaster", and can fail over alone.
func StartSentinel(master *Server) *Server {
	GinkgoHelper()
	return start(kittest.FreeAddress(), []string{
		"sentinel monitor mymaster " + strings.Replace(master.Address, ":", " ", 1) + " 1",
		"sentinel down-after-milliseconds mymaster 1000",
	}, "--sentinel")
}

func start(address string, config []string, args ...string) *Server {
	GinkgoHelper()
	_, port := conn.SplitAddress(address)
	dir := GinkgoT().TempDir()

	file := filepath.Join(dir, "redis.conf")
	text := fmt.Sprintf("bind 127.0.0.1\nport %s\ndir %s\n%s\n", port, dir, strings.Join(config, "\n"))
	Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())

	running := kittest.StartServer(address, Program(), append([]string{file}, args...)...)
	client := redis.NewClient(&redis.Options{Addr: address, Protocol: 2, ReadTimeout: Timeout, DisableIdentity: true})
	DeferCleanup(client.Close)
	return &Server{Server: running, Client: client, Dir: dir}
}

// Do sends a command that has to succeed, and returns the reply as text.
func (s *Server) Do(command ...any) string {
	GinkgoHelper()
	reply, err := s.Client.Do(context.Background(), command...).Result()
	Expect(err).NotTo(HaveOccurred(), "%.80v", command)
	return fmt.Sprint(reply)
}

// Info returns the server's INFO.
func (s *Server) Info() replication.Info {
	GinkgoHelper()
	return replication.ParseInfo(s.Do("INFO"))
}

// Digest returns the server's own hash of all its keys, values and expiries.
func (s *Server) Digest() string {
	GinkgoHelper()
	return s.Do("DEBUG", "DIGEST")
}

// Follow makes the server a replica of an address.
func (s *Server) Follow(address string) {
	GinkgoHelper()
	host, port := conn.SplitAddress(address)
	s.Do("REPLICAOF", host, port)
}

// CatchUp waits until the server has what master has now.
func (s *Server) CatchUp(master *Server) {
	GinkgoHelper()
	Eventually(s.Info, Timeout).Should(HaveKeyWithValue("master_link_status", "up"))
	info := master.Info()
	s.AwaitPosition(func() protocol.Position { return psync.Position{ID: info.ID(), Offset: info.Offset()}.ForReport() })
}

// AwaitPosition waits until the server has reached a position.
func (s *Server) AwaitPosition(position func() protocol.Position) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		target := position()
		info := s.Info()
		g.Expect(info.ID()).To(Equal(target.ID()))
		g.Expect(info.Offset()).To(BeNumerically(">=", target.Offset))
	}, Timeout, 20*time.Millisecond).Should(Succeed())
}

// FillWithEveryType writes a key of each type, with and without an expiry, to several databases.
func (s *Server) FillWithEveryType(prefix string) {
	GinkgoHelper()
	ctx := context.Background()
	connection := s.Client.Conn()
	defer connection.Close()

	for _, database := range []int{3, 15, 0} {
		commands := [][]any{
			{"SELECT", database},
			{"SET", prefix + "text", "a\r\n*1\r\n$4\r\nPING\r\n\x00\xff"},
			{"SET", prefix + "expiring", 1, "EX", 3600},
			{"SETRANGE", prefix + "large", 300000, "x"},
			{"RPUSH", prefix + "list", "a", "b"},
			{"SADD", prefix + "set", 1, "b"},
			{"ZADD", prefix + "sorted", 1.5, "a"},
			{"HSET", prefix + "hash", "a", "b"},
			{"PFADD", prefix + "hyperloglog", "a"},
			{"XADD", prefix + "stream", "*", "a", "b"},
			{"XGROUP", "CREATE", prefix + "stream", "group", 0},
			{"EVAL", "redis.call('INCR', KEYS[1]) return redis.call('INCR', KEYS[1])", 1, prefix + "counter"},
		}
		for _, command := range commands {
			Expect(connection.Do(ctx, command...).Err()).To(Succeed(), "%v", command)
		}
	}
}

// ClusterOf returns a cluster of some servers.
func ClusterOf(servers ...*Server) transfer.Cluster {
	settings := Settings
	settings.Members = len(servers)
	var addresses []string
	for _, server := range servers {
		addresses = append(addresses, server.Address)
	}

	return transfer.Cluster{
		Settings:  func() protocol.Settings { return settings },
		Addresses: func(context.Context) []string { return addresses },
	}
}

// Serve runs master until the end of the spec, and returns its address.
func Serve(master psync.Master) string {
	GinkgoHelper()
	var config net.ListenConfig
	listener, err := config.Listen(context.Background(), "tcp", conn.LocalAddress(0))
	Expect(err).NotTo(HaveOccurred())

	master.Settings = func() protocol.Settings { return Settings }
	Run(func(ctx context.Context) { Expect(master.Serve(ctx, listener)).To(Succeed()) })
	return listener.Addr().String()
}

// Run calls run in the background. stop, or the end of the spec, ends its context and waits for it to return.
func Run(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	returned := make(chan struct{})
	go func() {
		defer GinkgoRecover()
		defer close(returned)
		run(ctx)
	}()

	stop = func() {
		cancel()
		<-returned
	}
	DeferCleanup(stop)
	return stop
}

// KeepWriting increments a counter on a server until stop is called or a write fails. stop returns the last value
// that was acknowledged.
func (s *Server) KeepWriting(key string) (stop func() int64) {
	var acknowledged int64
	end := Run(func(ctx context.Context) {
		for ctx.Err() == nil {
			value, err := s.Client.Incr(context.WithoutCancel(ctx), key).Result()
			if err != nil {
				return
			}
			acknowledged = value
			time.Sleep(200 * time.Microsecond)
		}
	})

	return func() int64 {
		end()
		return acknowledged
	}
}
