package agent

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// successorPatience is how long a master keeps serving while it has nobody to hand
// over to. Replicas that were deleted with it can be back within that.
const successorPatience = 30 * time.Second

// syncPatience is the longest that it can wait. It leaves some of the grace period for saving.
const syncPatience = 100 * time.Second

// resignTime is how long a replica stays once it can no longer be promoted. A master that has
// seen this does not need it in order to go on taking writes.
const resignTime = 3 * fence.Poll

// keepsWaiting is true for longest while a replica is copying, or only the return of one can save the data.
func (m *member) keepsWaiting(waited time.Duration, deleted func() bool) bool {
	return waited < successorPatience || waited < syncPatience && (m.feeding || m.settings.Volatile && m.replicated && !deleted())
}

// deleted is true once DNS denies the cluster, and false if that does not answer.
func (m *member) deleted(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, server.Timeout)
	defer cancel()
	// By its full name. A short one ends up at the upstream servers, which may fail instead of denying it.
	const api = "kubernetes.default.svc"
	full, _ := net.DefaultResolver.LookupCNAME(ctx, api)
	domain, known := strings.CutPrefix(full, api)
	if !known {
		return false
	}
	_, err := net.DefaultResolver.LookupHost(ctx, m.settings.Host+domain)
	var denial *net.DNSError
	return errors.As(err, &denial) && denial.IsNotFound
}

// leave stops the server without losing a write that it has acknowledged.
func (m *member) leave(ctx context.Context) error {
	m.leaving = true
	// The first tick lowers the priority. Only a role read after that counts; see server.Switchover.
	m.complain(m.tick(ctx))
	led := m.state.Master
	began := time.Now()
	for m.keepsWaiting(time.Since(began), func() bool { return m.deleted(ctx) }) {
		err := m.tick(ctx)
		// A server that is slow to answer may well be master.
		if m.state.Answered && !m.state.Master && !m.state.SteppedDown || !m.state.Live {
			break
		}
		if m.state.Answered && m.state.Master {
			led = true
			if err = m.handOver(ctx); err == nil {
				continue
			}
		}
		m.complain(err)
		if m.process.endsWithin(2 * tickBusy) {
			return m.process.ended()
		}
	}

	switch {
	case m.state.Master:
		log.Print("Stopping with no successor")
		m.complain(m.drain(ctx))
	case led:
		// Until then, a refusal sends a client on sooner than an address that has gone.
		m.linger(ctx, reroute)
	case m.state.Linked:
		m.process.endsWithin(resignTime)
	}
	// The record catches up only once the AOF has, which the server would wait for anyway.
	for m.complain(m.tick(ctx)); m.rewriting && m.state.Live && time.Since(began) < syncPatience && !m.process.endsWithin(tickBusy); {
		m.complain(m.tick(ctx))
	}
	return m.process.stop()
}

// linger keeps a former master running, and sending its clients away.
func (m *member) linger(ctx context.Context, duration time.Duration) {
	deadline := time.Now().Add(duration)
	for time.Now().Before(deadline) && !m.process.endsWithin(tickBusy) {
		m.complain(m.tick(ctx))
	}
}

// handOver makes the most current eligible replica master.
func (m *member) handOver(ctx context.Context) error {
	info, err := m.conn.Info(ctx)
	if err != nil {
		return err
	}
	replicas := slices.DeleteFunc(server.Each(info.Replicas(), func(address string) topology.Member {
		if !server.Trusts(ctx, m.settings, address) {
			return topology.Member{}
		}
		state, _ := server.ObserveMember(ctx, address, server.Logins(m.settings, m.settings.Password), settings.Report{})
		return topology.Member{Pod: topology.Pod{Address: address}, Redis: state}
	}), func(replica topology.Member) bool { return !replica.Linked || !replica.Eligible })
	if len(replicas) == 0 {
		return errors.New("waiting for a replica to hand over to")
	}
	target := slices.MaxFunc(replicas, func(a, b topology.Member) int { return cmp.Compare(a.Position.Offset, b.Position.Offset) }).Address
	err = server.Switchover{
		Settings: m.settings, Master: server.Address(m.ip, settings.RedisPort), Target: target, Sentinels: m.findSentinels(ctx),
		MasterConn: m.conn,
	}.Run(ctx)
	if err == nil {
		log.Print("Handed over to ", target)
	}
	return err
}

// drain ends the writes, and gives the replicas a moment to get the last of them.
func (m *member) drain(ctx context.Context) error {
	if !m.state.Answered {
		return nil
	}
	if _, err := m.conn.HoldWrites(ctx, time.Hour); err != nil {
		return err
	}
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(tickBusy) {
		if info, err := m.conn.Info(ctx); err != nil || info.CaughtUp() {
			return err
		}
	}
	return errors.New("a replica is still behind")
}
