package dbagent

import (
	"context"
	"errors"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
)

const (
	// cutOffTimeout is how long a server stays outside the primary component before it is stopped. If two members
	// have restarted, the third can only be reunited with them that way.
	cutOffTimeout = 10 * time.Second
	// hangTimeout is how long a server may fail to answer. Galera keeps such a member, even as the writer, for as long
	// as its network thread runs.
	hangTimeout = time.Minute
	// endpointDelay is how long clients keep arriving at a pod that is being deleted.
	endpointDelay = 5 * time.Second
)

// supervisor follows one run of a member's server.
type supervisor struct {
	*agent
	election election
	// id is the server's ID in the cluster.
	id string
	// joined says that the server has caught up once.
	joined bool
	// leaving says that the pod is being deleted.
	leaving bool
	// cutOffSince is zero unless the server is outside the primary component.
	cutOffSince time.Time
	// answeredAt is when the last poll that the server answered has ended.
	answeredAt time.Time
}

// supervise returns once the server has ended. It ends the server if that is cut off, or if stopping ends.
func (a *agent) supervise(stopping context.Context, server *process) error {
	s := supervisor{agent: a, election: election{local: a.local}}

	var cause error
	for cause == nil && server.sleep(stopping, pollInterval) {
		s.poll(stopping)
		cause = s.checkAlive()
	}

	if server.hasExited() {
		cause = server.unexpectedExit()
	} else if s.joined && stopping.Err() != nil {
		s.leave(context.WithoutCancel(stopping), server)
	}
	a.markBusy()
	a.router.route("", false)

	if cause == nil {
		return server.stop()
	}
	server.stopOrKill()
	return cause
}

// checkAlive returns an error if the server has to be restarted.
func (s *supervisor) checkAlive() error {
	switch {
	case !s.cutOffSince.IsZero() && time.Since(s.cutOffSince) > cutOffTimeout:
		return errors.New("the server was cut off from the majority")
	case s.joined && time.Since(s.answeredAt) > hangTimeout:
		return errors.New("the server stopped answering")
	default:
		return nil
	}
}

func (s *supervisor) poll(ctx context.Context) {
	status, err := s.local.queryPairs(ctx, "SHOW GLOBAL STATUS WHERE Variable_name IN "+
		"('wsrep_cluster_status', 'wsrep_local_state', 'wsrep_ready', 'wsrep_gcomm_uuid', 'wsrep_cluster_state_uuid')")
	if err != nil {
		// The server is starting, or hangs. Its clients stay connected, in case it is only slow.
		s.update(func(report *galera.Report) { report.Ready = false })
		return
	}

	defer func() { s.answeredAt = time.Now() }()

	if status["wsrep_cluster_status"] != "Primary" {
		// A server that is still catching up says that too.
		const joining = "1"
		if s.cutOffSince.IsZero() && status["wsrep_local_state"] != joining {
			s.cutOffSince = time.Now()
		}
		s.markBusy()
		s.router.route("", false)
		return
	}
	s.cutOffSince = time.Time{}
	s.update(func(report *galera.Report) {
		report.State = galera.Running
		report.Position = galera.Position{History: status["wsrep_cluster_state_uuid"]}
	})

	if status["wsrep_ready"] != "ON" {
		return
	}
	s.id = status["wsrep_gcomm_uuid"]
	if err := s.serve(ctx); err != nil {
		log.Print(err)
	}
}

// serve is one poll of a server that has caught up.
func (s *supervisor) serve(ctx context.Context) error {
	if !s.joined {
		if err := s.volume.finishJoining(); err != nil {
			return err
		}
		s.setProblem(s.local.upgrade(ctx))
		s.joined = true
	}
	s.local.reloadCertificate(ctx)

	present, err := s.local.queryPairs(ctx, "SELECT node_name, node_uuid FROM mysql.wsrep_cluster_members")
	if err != nil {
		return err
	}
	if err := s.volume.addPeers(s.members, slices.Collect(maps.Keys(present))); err != nil {
		return err
	}

	writer, err := s.election.writer(ctx)
	if err != nil {
		return err
	}
	isWriter := writer.id == s.id && !s.leaving
	s.router.route(writer.address, isWriter)
	s.update(func(report *galera.Report) {
		report.Ready = !s.leaving
		report.Writer = isWriter
	})

	if writer.address != "" || s.leaving {
		return nil
	}
	return s.election.replace(ctx, writer.id, s.id)
}

// leave hands the writes to another member, and lets the clients that pass through this one finish.
func (s *supervisor) leave(ctx context.Context, server *process) {
	began := time.Now()
	s.leaving = true

	if s.currentReport().Writer {
		log.Print("Handing the writes over")
		s.router.finishWrites()
		if err := s.election.replace(ctx, s.id, ""); err != nil {
			// The others elect a writer anyway, once this member has left.
			log.Print(err)
		}
	}

	for time.Since(began) < endpointDelay && server.sleep(ctx, pollInterval) {
		s.poll(ctx)
	}
	s.router.finishClients()
}
