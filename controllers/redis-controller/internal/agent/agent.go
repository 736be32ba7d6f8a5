// Package agent runs one Redis server or Sentinel in its pod. It starts the server safely, keeps it
// on the current settings, and hands the master's role over before the pod stops.
//
// This package does the I/O. Package core decides what a member does, package shardcore does that for a sharded
// cluster, and package guard runs the fence. Start at [Run], and go on to member.go, shard.go or sentinel.go.
package agent

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/front"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// Run runs the agent. The first argument is one of the commands in package protocol, and any others
// are the server's command line.
func Run(args []string) error {
	log.SetPrefix("redis-agent: ")
	log.SetFlags(log.LstdFlags | log.Lmicroseconds | log.Lmsgprefix)

	usage := errors.New("give one of install, redis, shard, sentinel and scratch")
	if len(args) == 0 {
		return usage
	}

	switch args[0] {
	case protocol.CommandInstall:
		return install()
	case protocol.CommandRedis:
		return supervise(args[1:], runMember)
	case protocol.CommandShard:
		return supervise(args[1:], runShard)
	case protocol.CommandSentinel:
		return supervise(args[1:], runSentinel)
	case protocol.CommandScratch:
		return supervise(nil, runScratch)
	default:
		return usage
	}
}

// install copies the agent from its own image to where the server's container finds it.
func install() error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("finding the agent's binary: %w", err)
	}
	return copyFile(self, protocol.AgentBinary, 0o755)
}

// supervise calls run with a context that ends when the pod is being stopped.
func supervise(command []string, run func(stopping context.Context, a *agent) error) error {
	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	program, err := findProgram(stopping)
	if err != nil {
		return err
	}

	a := &agent{
		program:     program,
		command:     command,
		ip:          os.Getenv(protocol.EnvPodIP),
		settingsDir: protocol.SettingsDir,
		runDir:      protocol.RunDir,
	}
	if err := a.reloadSettings(); err != nil {
		return err
	}
	return run(stopping, a)
}

// agent is what the agents of a member and of a Sentinel have in common.
type agent struct {
	program program
	// command replaces the server's command line, unless it is empty.
	command []string
	ip      string
	// settingsDir holds the file that the controller writes.
	settingsDir string
	// runDir holds the files that the agent writes for the server.
	runDir string
	// listenAddress is where clients connect, and localAddress is where the agent does.
	listenAddress string
	localAddress  string

	settings protocol.Settings
	// revision is what to acknowledge once the settings are in force.
	revision string
	// frontTLS is nil while TLS is off.
	frontTLS *tls.Config
	tlsCheck tlsCheck
	// front is nil while the server listens on its port itself.
	front atomic.Pointer[front.Front]

	client *server.Client
	// lastLogin is the last that worked. The server accepts it until it is given a new password.
	lastLogin conn.Login
	// knownSentinels are the addresses that DNS last gave.
	knownSentinels []string
	undone         protocol.Undone

	// The HTTP handlers read the remaining fields.
	report atomic.Pointer[protocol.Report]
	ready  atomic.Bool
	// preparing is true while the agent works on the volume, and there is no server to probe.
	preparing atomic.Bool
	// reportTLS follows the settings.
	reportTLS atomic.Pointer[tls.Config]
}

// setAddresses is given the server's port. Only a server with a custom command has no socket for the agent.
func (a *agent) setAddresses(port int) {
	a.listenAddress = conn.Address("", port)
	a.localAddress = protocol.ServerSocket
	if a.hasCustomCommand() {
		a.localAddress = conn.LocalAddress(port)
	}
}

func (a *agent) hasCustomCommand() bool {
	return len(a.command) > 0
}

// reloadSettings reads the settings file, and adopts it if it has changed.
func (a *agent) reloadSettings() error {
	text, err := os.ReadFile(filepath.Join(a.settingsDir, protocol.SettingsFile))
	if err != nil {
		return fmt.Errorf("reading the settings: %w", err)
	}
	if strings.HasSuffix(a.revision, protocol.Revision(text)) {
		return nil
	}
	return a.adoptSettings(text)
}

// adoptSettings takes on the content of the settings file. From the settings of a later release it
// applies what it knows, such as a new password, but it does not acknowledge them.
func (a *agent) adoptSettings(text []byte) error {
	settings, understood, err := protocol.Decode(text)
	if err != nil {
		return err
	}

	if settings.Protocol == 0 {
		// The controller has been rolled back to a release that does not send these fields.
		// The pods that it makes have a default maxmemory only if it gave them one.
		startedUncapped := a.revision == "" && os.Getenv(protocol.EnvMaxMemory) == ""
		settings.Uncapped = a.settings.Uncapped || startedUncapped
		settings.Members = a.settings.Members
		settings.Sentinels = a.settings.Sentinels
	}

	if err := a.adoptTLS(settings.TLS); err != nil {
		return err
	}
	a.settings = settings
	a.revision = protocol.Revision(text)
	if !understood {
		log.Print("Some settings are from a later release, and need its agent")
		a.revision = "part-of-" + a.revision
	}
	return nil
}

// adoptTLS prepares what the agent's own listeners present.
func (a *agent) adoptTLS(settings protocol.TLS) error {
	if settings.Stage == protocol.TLSOff {
		a.frontTLS = nil
		a.reportTLS.Store(nil)
		return nil
	}

	config, err := conn.ServerConfig(settings)
	if err != nil {
		return err
	}
	a.frontTLS = config
	// A report holds no secret, and has to reach a controller whose certificate has expired.
	a.reportTLS.Store(&tls.Config{Certificates: config.Certificates})
	return nil
}

// connect returns the server's INFO, and leaves a working connection in a.client.
func (a *agent) connect(ctx context.Context, dialer conn.Dialer) (replication.Info, error) {
	if a.client != nil {
		info, err := a.client.Info(ctx)
		if err == nil || conn.IsBusy(err) {
			return info, err
		}
		_ = a.client.Close()
		a.client = nil
	}

	client, err := server.Dial(ctx, dialer.WithFallback(a.lastLogin), a.localAddress)
	if err != nil {
		return nil, err
	}
	a.client = client
	a.lastLogin = client.Login
	return client.Info(ctx)
}

// refreshSentinels returns the Sentinels' addresses, which are the last known ones if DNS is down.
func (a *agent) refreshSentinels(ctx context.Context) []string {
	if found := lookUpSentinels(ctx); len(found) > 0 {
		a.knownSentinels = found
	}
	return a.knownSentinels
}

func lookUpSentinels(ctx context.Context) []string {
	return conn.Lookup(ctx, os.Getenv(protocol.EnvSentinels), protocol.SentinelPort)
}

// errorLog logs an error once, however many times in a row it occurs.
type errorLog struct {
	last string
}

func (l *errorLog) report(err error) {
	// Whenever the server starts, it refuses connections or has no socket yet.
	var dialErr *net.OpError
	noSocket := errors.As(err, &dialErr) && errors.Is(dialErr, syscall.ENOENT)
	if err == nil || noSocket || errors.Is(err, syscall.ECONNREFUSED) {
		l.last = ""
		return
	}
	if err.Error() != l.last {
		l.last = err.Error()
		log.Print(err)
	}
}
