package agent

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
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
	set      map[string]string
	rejected []string
	tuned    bool
}

func runSentinel(stopping context.Context, a *agent) error {
	ctx := context.WithoutCancel(stopping)
	if err := a.serve(ctx, settings.SentinelPort); err != nil {
		return err
	}
	for stopping.Err() == nil {
		if err := (&sentinel{agent: a, set: map[string]string{}}).run(ctx, stopping); err != nil {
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
	running, err := start(os.Stdout, command...)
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

func (s *sentinel) wantedUsers() map[string][]string {
	if !s.program.users {
		return nil
	}
	return map[string][]string{
		settings.SystemUser: rules(s.settings.SystemPassword),
		settings.PeerUser:   rules(s.settings.PasswordOf(settings.PeerUser)),
		"default":           rules(s.settings.SentinelPassword, s.clientLimits()...),
	}
}

// clientLimits keep clients, who often need no password here, from reading Sentinel's
// passwords or pointing it, with them, at a server of their own.
func (s *sentinel) clientLimits() []string {
	limits := []string{"-acl", "-shutdown"}
	if s.settings.Isolated {
		// A greeting can name another master. Otherwise peers log in as this user.
		limits = append(limits, "-publish")
	}
	if s.program.major >= 7 {
		for _, command := range []string{"config", "debug", "monitor", "remove", "set", "simulate-failure"} {
			limits = append(limits, "-sentinel|"+command)
		}
		return limits
	}
	// Redis 6 can allow a subcommand, but not deny one.
	limits = append(limits, "-sentinel")
	for _, command := range []string{
		"ckquorum", "failover", "get-master-addr-by-name", "is-master-down-by-addr", "master", "masters", "myid", "replicas", "reset", "sentinels", "slaves",
	} {
		limits = append(limits, "+sentinel|"+command)
	}
	return limits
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
		err := s.conn.Do(ctx, "SENTINEL", "DEBUG", "info-period", "1000").Err()
		s.tuned = err == nil || server.IsReply(err)
	}
	watch, err := s.conn.Watch(ctx)
	if err == nil {
		err = s.users.keep(ctx, s.conn, s.wantedUsers())
	}
	if err == nil && watch.Master != "" {
		err = s.setOptions(ctx)
	}
	report := settings.Report{RunID: info["run_id"], Users: s.program.users, Revision: s.report.Load().Revision, Rejected: s.rejected}
	if err == nil {
		report.Revision = s.revision
	}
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
		s.rejected = nil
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
		err := s.conn.Process(ctx, server.SetOption(ctx, option))
		if err != nil && !server.IsReply(err) {
			return err
		}
		if _, given := s.settings.Sentinel[name]; err != nil && given && !slices.Contains(s.rejected, name) {
			s.rejected = append(slices.Clone(s.rejected), name)
		}
		s.set[name] = value
	}
	return nil
}
