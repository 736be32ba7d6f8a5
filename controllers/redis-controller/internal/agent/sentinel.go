package agent

import (
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// restartSpacing keeps Sentinels that must all restart from doing so together.
const restartSpacing = 3 * time.Second

// sentinel is the agent of a Sentinel. That keeps no state across restarts: it starts
// out watching nothing, and learns the master from its peers or the controller.
type sentinel struct {
	*agent
	users userKeeper
	// set holds the options as they were last sent.
	set map[string]string
	// reasons holds the server's reply to each option that it refused.
	reasons map[string]string
	tuned   bool
}

func runSentinel(stopping context.Context, a *agent) error {
	ctx := context.WithoutCancel(stopping)
	if err := a.serve(ctx, settings.SentinelPort); err != nil {
		return err
	}
	for stopping.Err() == nil {
		s := &sentinel{agent: a, set: map[string]string{}, reasons: map[string]string{}}
		if err := s.run(ctx, stopping); err != nil {
			return err
		}
	}
	return nil
}

// run runs the server until it is to stop, or must restart for new credentials.
func (s *sentinel) run(ctx, stopping context.Context) error {
	fixed, file := s.fixedDirectives(), filepath.Join(settings.SentinelDir, "sentinel.conf")
	if err := os.WriteFile(file, []byte(fixed+userDirectives(s.wantedUsers())), 0o600); err != nil {
		return err
	}
	command := s.command
	if len(command) == 0 {
		command = []string{s.program.path, file, "--sentinel"}
	}
	running, err := start(&sentinelLog{to: os.Stdout}, command...)
	if err != nil {
		return err
	}

	name := os.Getenv(settings.EnvPodName)
	ordinal, _ := strconv.Atoi(name[strings.LastIndex(name, "-")+1:])
	for current := time.Now(); ; {
		err := s.reload()
		wait := tickBusy
		if s.fixedDirectives() == fixed {
			current = time.Now()
			s.complain(errors.Join(err, s.tick(ctx)))
		} else if time.Since(current) > time.Duration(ordinal)*restartSpacing || !s.ready.Load() {
			log.Print("Restarting Sentinel for new credentials")
			return running.stop()
		}
		if s.ready.Load() {
			wait = tickSettled
		}
		select {
		case <-running.done:
			return running.ended()
		case <-stopping.Done():
			return running.stop()
		case <-time.After(wait):
		}
	}
}

// fixedDirectives are those that open connections were made with.
func (s *sentinel) fixedDirectives() string {
	// With the same ID, a new pod replaces the old one in its peers' lists and votes.
	id := fmt.Sprintf("%x", sha1.Sum([]byte(os.Getenv(settings.EnvSentinels)+"/"+os.Getenv(settings.EnvPodName))))
	text := line("port", strconv.Itoa(settings.SentinelPort)) + line("dir", settings.SentinelDir) + line("protected-mode", "no") +
		line("sentinel myid", id) + line("sentinel announce-ip", s.ip)
	switch password := s.settings.SentinelPassword; {
	case s.program.users && s.settings.Isolated:
		text += line("sentinel sentinel-user", settings.PeerUser) + line("sentinel sentinel-pass", s.settings.PasswordOf(settings.PeerUser))
	case password != "" && s.program.users:
		text += line("sentinel sentinel-pass", password)
	case password != "":
		text += line("requirepass", password)
	}
	return text
}

func (s *sentinel) tick(ctx context.Context) error {
	info, err := s.connect(ctx, s.settings.SentinelPassword)
	if err != nil {
		s.ready.Store(false)
		return err
	}
	if !s.tuned {
		// Otherwise it takes ten seconds to see a new replica, and twenty to see that a
		// master has restarted. Before 7.0 there is no such knob.
		// More frequent pings let a master learn sooner that Sentinel has lost it. Not more frequent
		// still: Sentinel promotes only a replica whose INFO is younger than five of these periods.
		err := s.conn.Do(ctx, "SENTINEL", "DEBUG", "info-period", "1000", "ping-period", "400").Err()
		s.tuned = err == nil || server.IsReply(err)
	}
	watch, err := s.conn.Watch(ctx)
	if err == nil {
		err = s.keepUsers(ctx, &s.users, s.wantedUsers())
	}
	if err == nil && watch.Master != "" {
		err = s.setOptions(ctx)
	}
	report := settings.Report{
		Protocol: settings.Protocol, RunID: info["run_id"], Users: s.program.users, Revision: s.report.Load().Revision,
		Rejected: slices.Sorted(maps.Keys(s.reasons)), Reasons: maps.Clone(s.reasons),
	}
	if err == nil {
		report.Revision = s.revision
	}
	report.Identity = s.settings.IdentityOf(s.ip)
	s.report.Store(&report)
	s.ready.Store(watch.Master != "")
	if watch.Master == "" {
		clear(s.set)
	}
	if err != nil || watch.Master != "" && len(watch.Peers) > 0 || time.Since(s.lookedUp) < time.Second {
		return err
	}

	peers := server.ObserveSentinels(ctx, s.findSentinels(ctx), server.Logins(s.settings, s.settings.SentinelPassword))
	if named, epoch := topology.Named(peers); len(named) == 1 {
		return s.conn.Tell(ctx, s.settings, named[0], epoch, peers)
	}
	return nil
}

// setOptions sends the options that are new, or that the Sentinel shows with another value.
func (s *sentinel) setOptions(ctx context.Context) error {
	shown, err := s.conn.Options(ctx)
	if err != nil {
		return err
	}
	options := server.SentinelOptions(s.settings)
	if _, wanted := s.settings.Sentinel[settings.RebootOption]; !wanted {
		delete(s.reasons, settings.RebootOption)
		if s.set[settings.RebootOption] != "" && s.program.users {
			options = append(options, []string{settings.RebootOption, "0"})
		}
	}
	for _, option := range options {
		name, value := option[0], strings.Join(option[1:], " ")
		last, sent := s.set[name]
		if have, isShown := shown[name]; isShown && have == value || !isShown && sent && last == value {
			continue
		}
		err := s.conn.SetOption(ctx, s.settings, option)
		if err != nil && !server.IsReply(err) {
			return err
		}
		delete(s.reasons, name)
		if _, given := s.settings.Sentinel[name]; err != nil && given {
			s.reasons[name] = err.Error()
		}
		s.set[name] = value
	}
	return nil
}

var loggedPassword = regexp.MustCompile(`( auth-pass ).*`)

// sentinelLog passes a Sentinel's log on line by line, without the password that early releases of 6.2 print.
type sentinelLog struct {
	to      io.Writer
	pending []byte
}

func (l *sentinelLog) Write(text []byte) (int, error) {
	l.pending = append(l.pending, text...)
	whole := bytes.LastIndexByte(l.pending, '\n') + 1
	_, err := l.to.Write(loggedPassword.ReplaceAll(l.pending[:whole], []byte("${1}***")))
	l.pending = l.pending[whole:]
	return len(text), err
}
