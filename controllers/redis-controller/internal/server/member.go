package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// A replica of a dead address takes no writes and feeds nobody. The port says why it is one.
const (
	// Parked is where a server starts, until it is known whom it may follow.
	Parked      = "127.0.0.1:1"
	steppedDown = "127.0.0.1:2"
	// Resting is where a replica waits between full syncs that fail.
	Resting             = "127.0.0.1:3"
	parkedByPredecessor = "127.0.0.1:6379"
)

// agents ignores any proxy in the environment.
var agents = &http.Client{Timeout: Timeout, Transport: &http.Transport{DisableKeepAlives: true}}

// Ask returns the report of the agent beside the server at address.
func Ask(ctx context.Context, address string) (report settings.Report, err error) {
	host, port := split(address)
	number, _ := strconv.Atoi(port)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+Address(host, number+settings.AgentOffset)+"/report", nil)
	if err != nil {
		return report, err
	}
	response, err := agents.Do(request)
	if err != nil {
		return report, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&report)
	return report, err
}

// ObserveMember asks a server how it is. report is its agent's, or zero if it has none.
func ObserveMember(ctx context.Context, address string, logins []Login, report settings.Report) (seen topology.Redis, err error) {
	err = With(ctx, address, logins, func(conn *Conn) error {
		info, err := conn.Info(ctx)
		if err == nil {
			seen = info.Member(report)
		}
		return err
	})
	return seen, err
}

// Member combines a server's INFO with what its agent remembers.
func (i Info) Member(report settings.Report) topology.Redis {
	m := topology.Redis{
		Answered: true,
		RunID:    i["run_id"],
		Loading:  i.Int("loading") == 1,
		Master:   i["role"] == "master",
		Linked:   i["master_link_status"] == "up",
		Eligible: i.Int("slave_priority") > 0,
		Position: report.Position,
	}
	for name := range i {
		m.HasData = m.HasData || strings.HasPrefix(name, "db") && i.pairs(name).Int("keys") > 0
	}
	follows := net.JoinHostPort(i["master_host"], i["master_port"])
	m.SteppedDown = follows == steppedDown
	m.Resting = follows == Resting
	m.Fenced = m.Master && report.Fenced
	if !m.Master && !slices.Contains([]string{Parked, steppedDown, Resting, parkedByPredecessor}, follows) {
		m.Follows = follows
	}

	// A link that never was up shows as -1 or, before 6.2.2, as decades.
	down := i.Int("master_link_down_since_seconds")
	wasLinked := i["master_link_down_since_seconds"] != "" && down >= 0 && down <= i.Int("uptime_in_seconds")
	if wasLinked {
		m.LinkDown = time.Duration(down) * time.Second
	}
	if m.Live = report.Live || m.Master || m.Linked || wasLinked; m.Live && !m.Loading {
		// Before 4.0 there are no IDs, and only offsets to go by.
		id, previous := cmp.Or(i["master_replid"], "unknown"), i["master_replid2"]
		if strings.Trim(previous, "0") != "" && !slices.Contains(m.Position.History, previous) {
			m.Position = m.Position.Through(previous)
		}
		m.Position = m.Position.Through(id)
		m.Position.Offset, m.Position.Led = i.Offset(), m.Master
		m.Position.Filled = m.Position.Filled || m.HasData
	}
	return m
}

// Offset is how far the server is in its replication stream.
func (i Info) Offset() int64 { return max(i.Int("master_repl_offset"), i.Int("slave_repl_offset")) }

// Replicas returns the addresses of the replicas that have finished their first sync.
func (i Info) Replicas() (addresses []string) {
	for n := range i.Int("connected_slaves") {
		if replica := i.pairs(fmt.Sprint("slave", n)); replica["state"] == "online" {
			addresses = append(addresses, net.JoinHostPort(replica["ip"], replica["port"]))
		}
	}
	return addresses
}

// CaughtUp reports whether each of those replicas has acknowledged all that there is.
func (i Info) CaughtUp() bool {
	for n := range i.Int("connected_slaves") {
		if replica := i.pairs(fmt.Sprint("slave", n)); replica["state"] == "online" && replica.Int("offset") < i.Offset() {
			return false
		}
	}
	return true
}

// Promote makes the server a master.
func (c *Conn) Promote(ctx context.Context) error { return c.slaveOf(ctx, "NO", "ONE") }

// Follow makes the server a replica of address.
func (c *Conn) Follow(ctx context.Context, address string) error {
	host, port := split(address)
	return c.slaveOf(ctx, host, port)
}

// Settings returns those of the named settings that the server can show.
func (c *Conn) Settings(ctx context.Context, names []string) (map[string]string, error) {
	commands := make([]redis.Cmder, len(names))
	for i, name := range names {
		commands[i] = redis.NewMapStringStringCmd(ctx, "CONFIG", "GET", name)
	}
	err := c.batch(ctx, commands...)
	values := map[string]string{}
	for i, command := range commands {
		if reply, ok := command.(*redis.MapStringStringCmd); ok {
			// Asked for by an alias, a setting can come back under another name.
			for _, value := range reply.Val() {
				values[names[i]] = value
			}
		}
	}
	return values, err
}

// slaveOf uses the old name, which every version knows.
func (c *Conn) slaveOf(ctx context.Context, host, port string) error {
	return c.Do(ctx, "SLAVEOF", host, port).Err()
}
