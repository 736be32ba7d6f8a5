package dbagent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
)

const (
	// retryInterval is the pause between two looks at the other members, and between two runs of the server.
	retryInterval = time.Second
	// recoveryRetry is how soon a recovery that has failed is tried again. The volume may have been full.
	recoveryRetry = 30 * time.Second
)

// runMember starts the server again whenever it ends. The kubelet would do that only after a growing delay.
func (a *agent) runMember(stopping context.Context) error {
	var err error
	if a.router, err = startRouter(stopping); err != nil {
		return err
	}

	for {
		a.inspectVolume(stopping)
		problem := a.runServerOnce(stopping)
		if stopping.Err() != nil {
			return nil //nolint:nilerr // The agent was asked to stop, so the server's end is no failure.
		}
		a.setProblem(problem)
		endOrphans()
		sleep(stopping, retryInterval)
	}
}

func (a *agent) inspectVolume(ctx context.Context) {
	data, position := a.volume.inspect(ctx)
	if ctx.Err() != nil {
		// The recovery was interrupted, so its result says nothing about the data.
		return
	}
	log.Printf("The volume's data is %s, at %s:%d", data, position.History, position.Seqno)

	a.update(func(report *galera.Report) {
		report.State = galera.Stopped
		report.Mark = strings.ToLower(rand.Text()[:8])
		report.Data = data
		report.Position = position
		report.Peers = a.volume.peers()
	})
}

func (a *agent) runServerOnce(stopping context.Context) error {
	options, err := a.awaitTurn(stopping)
	if err != nil {
		return err
	}

	self := a.currentReport()
	server, err := startServer(append(options,
		"--wsrep-node-name="+self.Name,
		"--wsrep-node-address="+bracketed(self.IP),
		"--wsrep-node-incoming-address="+net.JoinHostPort(self.IP, strconv.Itoa(writerPort)),
	)...)
	if err != nil {
		return err
	}
	return a.supervise(stopping, server)
}

// awaitTurn returns the options with which the server starts, once it may.
func (a *agent) awaitTurn(stopping context.Context) ([]string, error) {
	began := time.Now()
	lastReason := ""
	for stopping.Err() == nil {
		self := a.currentReport()
		all := a.collect(stopping)
		decision := galera.Decide(self, all)

		switch {
		case decision.Action == galera.Join:
			return a.prepareJoin(self, all)
		case decision.Action == galera.Bootstrap && galera.Unchanged(all, a.collect(stopping)):
			return a.prepareBootstrap(stopping, self.Position)
		case a.takeConsent() == self.Consent() && galera.MayForce(self, all):
			// A member that returns may have other writes under the same sequence numbers. A new history keeps it out.
			return a.prepareBootstrap(stopping, galera.Position{})
		case self.Data == galera.Unreadable && time.Since(began) > recoveryRetry:
			return nil, errors.New("the server cannot recover its data; see the log of its pod")
		case decision.Reason != lastReason:
			log.Printf("Not starting: %s", decision.Reason)
			lastReason = decision.Reason
		}
		sleep(stopping, retryInterval)
	}
	return nil, fmt.Errorf("waiting for the other members: %w", stopping.Err())
}

// takeConsent returns the last consent that a user has given, once, or "".
func (a *agent) takeConsent() string {
	select {
	case consent := <-a.forced:
		return consent
	default:
		return ""
	}
}

// collect asks all members at once.
func (a *agent) collect(ctx context.Context) []galera.Report {
	self := a.currentReport()
	all := make([]galera.Report, len(a.members))

	var group sync.WaitGroup
	for i, name := range a.members {
		if name == self.Name {
			all[i] = self
			continue
		}
		group.Go(func() { all[i] = a.peers.Report(ctx, name, PeerService(name)) })
	}
	group.Wait()
	return all
}

func (a *agent) markBusy() {
	a.update(func(report *galera.Report) {
		report.State = galera.Busy
		report.Ready = false
		report.Writer = false
	})
}

func (a *agent) prepareBootstrap(ctx context.Context, position galera.Position) ([]string, error) {
	log.Print("Starting the cluster from this member")
	a.markBusy()

	if err := a.volume.installIfEmpty(ctx); err != nil {
		return nil, err
	}
	options := []string{"--wsrep-new-cluster", "--wsrep-cluster-address=gcomm://"}
	return append(options, startPosition(position)...), a.volume.prepareBootstrap(position)
}

func (a *agent) prepareJoin(self galera.Report, all []galera.Report) ([]string, error) {
	log.Print("Joining the cluster")
	a.markBusy()

	var addresses []string
	donor := ""
	for _, member := range all {
		if member.State != galera.Running {
			continue
		}
		addresses = append(addresses, bracketed(member.IP))
		if member.Ready && !member.Writer {
			// Giving away its data slows a member down. The comma lets Galera take another if it has to.
			donor = member.Name + ","
		}
	}

	options := []string{"--wsrep-cluster-address=gcomm://" + strings.Join(addresses, ","), "--wsrep-sst-donor=" + donor}
	if self.Data == galera.Replicated {
		return append(options, startPosition(self.Position)...), nil
	}
	return options, a.volume.prepareCopy()
}

func startPosition(position galera.Position) []string {
	if position.History == "" {
		return nil
	}
	return []string{fmt.Sprintf("--wsrep-start-position=%s:%d", position.History, position.Seqno)}
}

// bracketed returns an IP address as Galera wants it.
func bracketed(ip string) string {
	return strings.TrimSuffix(net.JoinHostPort(ip, ""), ":")
}
