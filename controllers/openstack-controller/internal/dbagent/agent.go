// Package dbagent runs a MariaDB server: alone, or as a member of a Galera cluster. It upgrades the system tables
// after a change of version, and loads a renewed certificate. Start at [Run].
//
// In a cluster, the agents need no controller. They agree how to start (cluster.go), elect the one member that
// executes statements (election.go), and pass every client on to that member (routing.go).
package dbagent

import (
	"context"
	"errors"
	"log"
	"strings"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
)

// pollInterval is how often the agent looks at its server.
const pollInterval = 250 * time.Millisecond

type agent struct {
	// members is empty for a single server.
	members []string
	peers   *Client
	local   *localServer
	volume  volume
	router  *router
	// forced has the consent with which a user asks to start the cluster from this member.
	forced chan string

	mutex  sync.Mutex
	report galera.Report
}

// Run runs the server until stopping ends.
func Run(stopping context.Context, getenv func(string) string) error {
	if err := raiseFileLimit(); err != nil {
		return err
	}
	identity, err := readIdentity()
	if err != nil {
		return err
	}
	local, err := openLocalServer()
	if err != nil {
		return err
	}

	a := &agent{
		members: strings.Fields(getenv(EnvMembers)),
		peers:   &Client{tls: identity},
		local:   local,
		volume:  volume{folder: VolumeFolder},
		forced:  make(chan string, 1),
		report:  galera.Report{Name: getenv(EnvName), IP: getenv(EnvIP), State: galera.Busy},
	}
	if err := a.serveReports(stopping, identity); err != nil {
		return err
	}

	if len(a.members) == 0 {
		return a.runAlone(stopping)
	}
	return a.runMember(stopping)
}

func (a *agent) currentReport() galera.Report {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.report
}

func (a *agent) update(change func(*galera.Report)) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	change(&a.report)
}

// setProblem records err in the report, or clears the last one if err is nil.
func (a *agent) setProblem(err error) {
	problem := ""
	if err != nil {
		log.Print(err)
		problem = err.Error()
	}
	a.update(func(report *galera.Report) { report.Problem = problem })
}

// runAlone returns when the server ends, and leaves restarting it to the kubelet.
func (a *agent) runAlone(stopping context.Context) error {
	if len(a.volume.peers()) > 0 {
		a.setProblem(errors.New("its volume is a Galera member's, and may be behind the others; set spec.highAvailability"))
		<-stopping.Done()
		return nil
	}

	if err := a.volume.installIfEmpty(stopping); err != nil {
		return err
	}
	server, err := startServer()
	if err != nil {
		return err
	}

	upgraded := false
	for server.sleep(stopping, pollInterval) {
		answers := a.local.ping(stopping) == nil
		if answers && !upgraded {
			a.setProblem(a.local.upgrade(stopping))
			upgraded = true
		}
		if answers {
			a.local.reloadCertificate(stopping)
		}
		a.update(func(report *galera.Report) { report.Ready = answers })
	}

	if stopping.Err() == nil {
		return server.unexpectedExit()
	}
	return server.stop()
}

// sleep returns early if ctx ends.
func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
