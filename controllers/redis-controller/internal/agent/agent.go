// Package agent runs one Redis server or Sentinel in its pod: it starts it safely,
// keeps it on the wanted settings, and hands the master's role over before it stops.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/guard"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// How often the server is looked at.
const (
	tickSettled = time.Second
	tickBusy    = 100 * time.Millisecond
)

// Run runs "install", which copies the agent to where the other containers find it,
// or "redis" or "sentinel", followed by the server's command line if the spec gives one.
func Run(args []string) error {
	log.SetPrefix("redis-agent: ")
	log.SetFlags(log.LstdFlags | log.Lmicroseconds | log.Lmsgprefix)
	args = append(args, "")
	run, known := map[string]func(context.Context, *agent) error{"redis": runMember, "sentinel": runSentinel}[args[0]]
	if args[0] == "install" {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		return copyFile(self, filepath.Join(settings.RunDir, "redis-agent"), 0o755)
	}
	if !known {
		return errors.New("give one of install, redis and sentinel")
	}

	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	a := &agent{command: args[1 : len(args)-1], ip: os.Getenv(settings.EnvPodIP)}
	var err error
	if a.program, err = findProgram(stopping); err != nil {
		return err
	}
	if err := a.reload(); err != nil {
		return err
	}
	return run(stopping, a)
}

// agent is what the agents of a member and of a Sentinel share.
type agent struct {
	program program
	// command replaces the server's command line, unless it is empty.
	command []string
	ip      string
	// local is the server's address from within the pod.
	local string

	settings settings.Settings
	// revision is what to acknowledge once the settings are in force.
	revision string
	conn     *server.Conn
	// timeout, unless it is zero, is how long conn waits for an answer.
	timeout time.Duration
	// guard fences a member's server. A Sentinel has none.
	guard *guard.Guard
	// login is the last that worked. The server has it until it is told of a new one.
	login     server.Login
	complaint string

	sentinels []string
	lookedUp  time.Time

	// What the HTTP handlers read.
	report atomic.Pointer[settings.Report]
	ready  atomic.Bool
	// preparing is true while the agent works on the volume, with no server yet to probe.
	preparing atomic.Bool
}

// reload reads the settings if they changed.
func (a *agent) reload() error {
	text, err := os.ReadFile(filepath.Join(settings.Dir, settings.File))
	if err != nil || strings.HasSuffix(a.revision, settings.Revision(text)) {
		return err
	}
	return a.adopt(text)
}

// connect returns the server's INFO, and leaves a working connection in a.conn.
func (a *agent) connect(ctx context.Context, password string) (server.Info, error) {
	if a.conn != nil {
		if info, err := a.conn.Info(ctx); err == nil || server.IsBusy(err) {
			return info, err
		}
		_ = a.conn.Close()
	}
	open := a.settings
	open.Isolated = false
	logins := server.Logins(open, password)
	var err error
	if a.conn, err = server.Dial(ctx, a.local, append([]server.Login{logins[0], a.login}, logins[1:]...)); err != nil {
		return nil, err
	}
	a.login = a.conn.Login
	a.applyTimeout()
	return a.conn.Info(ctx)
}

func (a *agent) applyTimeout() {
	if a.timeout > 0 {
		a.conn.SetTimeout(a.timeout)
	}
}

// findSentinels returns the Sentinels' addresses, the last known ones if DNS is down.
func (a *agent) findSentinels(ctx context.Context) []string {
	a.lookedUp = time.Now()
	if found := lookUpSentinels(ctx); len(found) > 0 {
		a.sentinels = found
	}
	if a.guard == nil {
		return a.sentinels
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.sentinels, a.guard.Sentinels()))))
}

func lookUpSentinels(ctx context.Context) []string {
	return server.Lookup(ctx, os.Getenv(settings.EnvSentinels), settings.SentinelPort)
}

// isReady looks at the guard too, since the main loop waits for a silent server.
func (a *agent) isReady(context.Context) bool {
	if a.guard == nil {
		return a.ready.Load()
	}
	silence, _ := a.guard.Silence()
	return a.ready.Load() && silence < unreadySilence
}

// complain logs a fault once, however long it lasts.
func (a *agent) complain(err error) {
	complaint := ""
	if err != nil && !errors.Is(err, syscall.ECONNREFUSED) {
		complaint = err.Error()
	}
	if complaint != "" && complaint != a.complaint {
		log.Print(complaint)
	}
	a.complaint = complaint
}

// serve answers the kubelet's probes, and tells the controller and other agents what it knows.
func (a *agent) serve(ctx context.Context, port int) error {
	a.local = server.Address("127.0.0.1", port)
	a.report.Store(&settings.Report{Protocol: settings.Protocol, Users: a.program.users})
	probe := func(holds func(context.Context) bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if !holds(r.Context()) {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /ready", probe(a.isReady))
	mux.Handle("GET /live", probe(func(ctx context.Context) bool {
		return a.preparing.Load() || answers(ctx, "tcp", a.local) || working(os.Getpid())
	}))
	mux.HandleFunc("GET /report", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(a.report.Load()) })

	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", server.Address("", port+settings.AgentOffset))
	if err != nil {
		return err
	}
	go func() { log.Print((&http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}).Serve(listener)) }()
	return nil
}

// answers takes any reply for life, since a server that is loading or wants a password is alive.
func answers(ctx context.Context, network, address string) bool {
	conn, err := (&net.Dialer{Timeout: server.Timeout}).DialContext(ctx, network, address)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(4 * time.Second))
	_, _ = conn.Write([]byte("PING\r\n")) // A failure shows in the read.
	_, err = conn.Read(make([]byte, 256))
	return err == nil
}
