package agent

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/core"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/front"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// sentinel is the agent of one Sentinel process. A Sentinel keeps no state across restarts: it
// starts out monitoring nothing, and learns the master from its peers or from the controller.
type sentinel struct {
	*agent
	users  appliedUsers
	access access
	// admitted is the state of TLS that the open connections were admitted under.
	admitted protocol.TLS
	// sentOptions holds the options as they were last sent.
	sentOptions map[string]string
	// refusedOptions holds the server's reply to each option from the spec that it refused.
	refusedOptions map[string]string
	// tuned is true once the Sentinel has been asked to shorten its periods.
	tuned bool
	// askedPeers is when the other Sentinels were last asked for the master.
	askedPeers time.Time
	pollErrors errorLog
}

func newSentinel(a *agent) *sentinel {
	return &sentinel{
		agent:          a,
		users:          appliedUsers{},
		admitted:       a.settings.TLS,
		sentOptions:    map[string]string{},
		refusedOptions: map[string]string{},
	}
}

// runSentinel runs a Sentinel until it exits, or the pod is stopped.
func runSentinel(stopping context.Context, a *agent) error {
	a.setAddresses(protocol.SentinelPort)

	ctx := context.WithoutCancel(stopping)
	if err := a.serveHTTP(ctx, protocol.SentinelPort, a.ready.Load); err != nil {
		return err
	}

	for stopping.Err() == nil {
		if err := newSentinel(a).run(ctx, stopping.Done()); err != nil {
			return err
		}
	}
	return nil
}

// run runs the server until the pod is stopped, or the server has to restart for new credentials.
func (s *sentinel) run(ctx context.Context, stopping <-chan struct{}) error {
	startedWith := s.startupConfig()
	running, err := s.startServer(startedWith)
	if err != nil {
		return err
	}
	defer s.closeFront()

	lastCurrent := time.Now()
	for {
		reloadErr := s.reloadSettings()
		if s.startupConfig() == startedWith {
			lastCurrent = time.Now()
			s.pollErrors.report(errors.Join(reloadErr, s.poll(ctx)))
		} else if core.SentinelMayRestart(podOrdinal(), time.Since(lastCurrent), s.ready.Load()) {
			log.Print("Restarting Sentinel for new credentials or a change to TLS")
			return running.stop()
		}

		interval := core.PollBusy
		if s.ready.Load() {
			interval = core.PollSettled
		}
		select {
		case <-running.exited:
			return running.unexpectedExit()
		case <-stopping:
			return running.stop()
		case <-time.After(interval):
		}
	}
}

func podOrdinal() int {
	name := os.Getenv(protocol.EnvPodName)
	ordinal, _ := strconv.Atoi(name[strings.LastIndex(name, "-")+1:]) // A StatefulSet gave the name.
	return ordinal
}

func (s *sentinel) startServer(config string) (*process, error) {
	if err := s.wantedTLSFiles().write(s.runDir); err != nil {
		return nil, err
	}
	file := filepath.Join(protocol.SentinelDir, "sentinel.conf")
	if err := os.WriteFile(file, []byte(config+userLines(s.wantedUsers())), 0o600); err != nil {
		return nil, fmt.Errorf("writing the Sentinel's configuration: %w", err)
	}

	command := s.command
	if !s.hasCustomCommand() {
		command = []string{s.program.path, file, "--sentinel"}
	}
	return startProcess(&redactingWriter{out: os.Stdout}, command...)
}

// startupConfig returns the lines that only a restart can change, because open connections were made with them.
func (s *sentinel) startupConfig() string {
	// With the same ID, a new pod replaces the old one in its peers' lists and votes.
	id := sha1.Sum([]byte(os.Getenv(protocol.EnvSentinels) + "/" + os.Getenv(protocol.EnvPodName)))

	text := s.portLines()
	text += configLine("dir", protocol.SentinelDir)
	text += configLine("protected-mode", "no")
	text += configLine("sentinel myid", hex.EncodeToString(id[:]))
	text += configLine("sentinel announce-ip", s.ip)

	password := s.settings.SentinelPassword
	switch {
	case s.program.hasUsers() && s.settings.Isolated:
		text += configLine("sentinel sentinel-user", protocol.PeerUser)
		text += configLine("sentinel sentinel-pass", s.settings.PasswordOf(protocol.PeerUser))
	case s.program.hasUsers() && password != "":
		text += configLine("sentinel sentinel-pass", password)
	case password != "":
		text += configLine("requirepass", password)
	}
	return text
}

// portLines leaves the port to the agent while TLS is on, because that gives host names to clients.
func (s *sentinel) portLines() string {
	text := configLine("sentinel announce-port", s.port())
	if !s.hasCustomCommand() {
		text += configLine("unixsocket", s.localAddress)
	}
	if !s.isRelayed() {
		return text + configLine("port", s.port())
	}
	text += configLine("port", closedPort)

	files := s.wantedTLSFiles()
	if files == (tlsFiles{}) {
		return text
	}
	settings := tlsFileSettings(s.runDir)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		text += configLine(name, settings[name])
	}
	text += configLine(tlsReplicationSetting, "yes")
	// Sentinel reads the files only when it starts, so their content has to change these lines.
	return text + fmt.Sprintf("# %x\n", sha256.Sum256([]byte(files.identity+files.authorities)))
}

func (s *sentinel) isRelayed() bool {
	return s.controlsPort() && s.settings.TLS.Stage != protocol.TLSOff
}

// applyPort serves the clients that the settings allow, and closes the connections that they no longer allow.
func (s *sentinel) applyPort(ctx context.Context) error {
	if !s.isRelayed() {
		return nil
	}

	config := s.baseFrontConfig()
	config.HostNameOf = s.settings.TLS.HostNameOf
	if err := s.openFront(ctx, config); err != nil {
		return err
	}

	if s.settings.TLS.AdmitsFewerThan(s.admitted) {
		needsCertificates := s.settings.TLS.ClientCertificates
		s.disconnectRelayed(func(client front.Client) bool { return needsCertificates || !client.IsTLS })
	}
	s.admitted = s.settings.TLS
	return nil
}

func (s *sentinel) localDialer() conn.Dialer {
	return conn.ToLocalSentinel(s.settings)
}

// poll gives the Sentinel its settings, reports on it, and tells it the master if it has none.
func (s *sentinel) poll(ctx context.Context) error {
	info, err := s.connect(ctx, s.localDialer())
	if err != nil {
		s.ready.Store(false)
		return err
	}
	s.shortenPeriods(ctx)

	state, err := s.client.SentinelState(ctx)
	if err == nil {
		err = s.configure(ctx, state)
	}
	s.publishReport(info, err == nil)

	s.ready.Store(state.Master != "")
	if state.Master == "" {
		// The options belong to the monitored master, and have to be sent again for the next.
		clear(s.sentOptions)
	}

	if err != nil {
		return err
	}
	if core.SentinelShouldAskPeers(state, time.Since(s.askedPeers)) {
		return s.learnFromPeers(ctx)
	}
	return nil
}

// shortenPeriods spares the ten seconds that Sentinel takes to see a new replica, and the twenty to
// see that a master has restarted. More frequent pings also let a master learn sooner that Sentinel
// has lost it. They cannot be more frequent still: Sentinel promotes only a replica whose INFO is
// younger than five ping periods.
func (s *sentinel) shortenPeriods(ctx context.Context) {
	if s.tuned {
		return
	}

	err := s.client.Send(ctx, "SENTINEL", "DEBUG", "info-period", "1000", "ping-period", "400")
	// Servers before 7.0 refuse the command.
	s.tuned = err == nil || conn.IsReply(err)
}

func (s *sentinel) configure(ctx context.Context, state replication.SentinelState) error {
	if err := errors.Join(s.applyAccess(ctx), s.applyPort(ctx), s.checkTLS(ctx)); err != nil {
		return err
	}
	if state.Master == "" {
		return nil
	}
	return s.applyOptions(ctx)
}

func (s *sentinel) publishReport(info replication.Info, configured bool) {
	revision := s.report.Load().Revision
	if configured {
		revision = s.revision
	}

	s.report.Store(&protocol.Report{
		Protocol:   protocol.Version,
		RunID:      info["run_id"],
		Users:      s.program.hasUsers(),
		Revision:   revision,
		Rejected:   slices.Sorted(maps.Keys(s.refusedOptions)),
		Reasons:    maps.Clone(s.refusedOptions),
		TLSRefusal: s.tlsCheck.refusal,
		Identity:   s.settings.IdentityOf(s.ip),
	})
}

func (s *sentinel) learnFromPeers(ctx context.Context) error {
	s.askedPeers = time.Now()
	peers := server.ObserveSentinels(ctx, conn.ToSentinels(s.settings), s.refreshSentinels(ctx))

	masters, epoch := replication.NamedMasters(peers)
	if len(masters) != 1 {
		return nil
	}
	return s.client.Announce(ctx, s.settings, server.Announcement{Master: masters[0], Epoch: epoch, Peers: peers})
}

// applyOptions sends the options that are new, or that the Sentinel shows with another value.
func (s *sentinel) applyOptions(ctx context.Context) error {
	shown, err := s.client.GetSentinelOptions(ctx)
	if err != nil {
		return err
	}

	options := server.SentinelOptions(s.settings)
	if _, wanted := s.settings.Sentinel[protocol.RebootOption]; !wanted {
		// This option has no default in the settings, so it has to be reverted when the spec drops it.
		delete(s.refusedOptions, protocol.RebootOption)
		if s.sentOptions[protocol.RebootOption] != "" && s.program.hasUsers() {
			options = append(options, server.NewSentinelOption(protocol.RebootOption, "0"))
		}
	}

	for _, option := range options {
		if err := s.applyOption(ctx, option, shown); err != nil {
			return err
		}
	}
	return nil
}

func (s *sentinel) applyOption(ctx context.Context, option server.SentinelOption, shown map[string]string) error {
	value := strings.Join(option.Values, " ")
	current, known := shown[option.Name]
	if !known {
		current, known = s.sentOptions[option.Name]
	}
	if known && current == value {
		return nil
	}

	err := s.client.SetSentinelOption(ctx, s.settings, option)
	if err != nil && !conn.IsReply(err) {
		return err
	}
	s.sentOptions[option.Name] = value

	delete(s.refusedOptions, option.Name)
	_, fromSpec := s.settings.Sentinel[option.Name]
	if err != nil && fromSpec {
		s.refusedOptions[option.Name] = server.ReplyText(err)
	}
	return nil
}
