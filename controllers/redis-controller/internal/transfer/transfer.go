// Package transfer has what the commands of redis-backup share: the cluster as a pod beside it sees it, and the
// report to the controller.
package transfer

import (
	"context"
	"log"
	"regexp"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// Cluster gives access to a cluster's members.
type Cluster struct {
	// Settings returns the current settings.
	Settings func() protocol.Settings
	// Addresses returns those of the members.
	Addresses func(context.Context) []string
}

// Member is the INFO of the server at an address. That is nil if it did not answer.
type Member struct {
	Address string
	Info    replication.Info
}

// maxMasterSilence is the longest that a replica hears nothing from a live master, because each Sentinel sends a
// message through the master every two seconds. The link itself counts as up for a minute.
const maxMasterSilence = 3

// IsInSync reports whether the member is a replica that has its master's writes as they happen.
func (m Member) IsInSync() bool {
	linked := m.Info.IsLinked() && !m.Info.IsLoading()
	return linked && m.Info.Int("master_last_io_seconds_ago") <= maxMasterSilence
}

// Dialer returns the dialer for the members.
func (c Cluster) Dialer() conn.Dialer {
	return conn.ToMembers(c.Settings())
}

// Observe asks every member for its INFO.
func (c Cluster) Observe(ctx context.Context) []Member {
	dialer := c.Dialer()
	return server.MapConcurrently(c.Addresses(ctx), func(address string) Member {
		info, _ := server.FetchInfo(ctx, dialer, address) // After an error it is nil.
		return Member{Address: address, Info: info}
	})
}

// OnlyMaster returns the master, unless no member or more than one says that it is.
func OnlyMaster(members []Member) (master Member, found bool) {
	count := 0
	for _, member := range members {
		if member.Info.IsMaster() {
			master = member
			count++
		}
	}
	return master, count == 1
}

// Report holds what the controller is told. It is safe for concurrent use, and its zero value is ready for use.
type Report struct {
	mutex   sync.Mutex
	current protocol.Transfer
}

// Get returns the report.
func (r *Report) Get() protocol.Transfer {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.current
}

// Update changes the report.
func (r *Report) Update(change func(*protocol.Transfer)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(&r.current)
}

// SetProblem reports a failure, or with nil that the last is over.
func (r *Report) SetProblem(err error) {
	r.Update(func(report *protocol.Transfer) { report.Problem = NextProblem(report.Problem, err) })
}

// varyingWords matches the words with a digit in them, such as times, ports and the IDs of requests.
var varyingWords = regexp.MustCompile(`\S*\d\S*`)

// NextProblem returns the text to report after an attempt. It keeps the last text if the new one differs only in
// such words, because each new text is a write to the resource's status.
func NextProblem(last string, err error) string {
	if err == nil {
		return ""
	}
	if varyingWords.ReplaceAllString(last, "") == varyingWords.ReplaceAllString(err.Error(), "") {
		return last
	}

	log.Print(err)
	return err.Error()
}

// Sleep waits, and returns false if ctx ends first.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
