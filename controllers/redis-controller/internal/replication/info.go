package replication

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"
)

// Info holds the fields of a reply to INFO.
type Info map[string]string

// ParseInfo parses a reply to INFO.
func ParseInfo(text string) Info {
	info := Info{}
	for line := range strings.Lines(text) {
		name, value, found := strings.Cut(strings.TrimSpace(line), ":")
		if found {
			info[name] = value
		}
	}
	return info
}

// Int returns a numeric field, or 0 if the server does not have it.
func (i Info) Int(name string) int64 {
	number, _ := strconv.ParseInt(i[name], 10, 64)
	return number
}

// nested parses a field of the form "a=1,b=2".
func (i Info) nested(name string) Info {
	fields := Info{}
	for pair := range strings.SplitSeq(i[name], ",") {
		key, value, _ := strings.Cut(pair, "=")
		fields[key] = value
	}
	return fields
}

// IsMaster reports whether the server is a master.
func (i Info) IsMaster() bool {
	return i["role"] == "master"
}

// IsLoading reports whether the server is loading its data.
func (i Info) IsLoading() bool {
	return i.Int("loading") == 1
}

// IsEligible reports whether the server is a replica whose priority lets it be promoted.
func (i Info) IsEligible() bool {
	return i.Int("slave_priority") > 0
}

// MasterAddress returns the address that a replica follows.
func (i Info) MasterAddress() string {
	return net.JoinHostPort(i["master_host"], i["master_port"])
}

// ID returns the current replication ID.
func (i Info) ID() string {
	return i["master_replid"]
}

// PreviousID returns the replication ID from before the last promotion.
func (i Info) PreviousID() string {
	return i["master_replid2"]
}

// Offset returns how far the server is in its replication stream.
func (i Info) Offset() int64 {
	return max(i.Int("master_repl_offset"), i.Int("slave_repl_offset"))
}

// ErrorCount returns how many replies have had an error code. It is always 0 before Redis 6.2.
func (i Info) ErrorCount(code string) int64 {
	return i.nested("errorstat_" + code).Int("count")
}

// AtMaxClients reports whether the server accepts no more connections. It is always false before Redis 6.2.
func (i Info) AtMaxClients() bool {
	limit := i.Int("maxclients")
	return limit > 0 && i.Int("connected_clients")+i.Int("connected_slaves") >= limit
}

// ConnectedReplicas returns the addresses of the servers that copy this one, or have begun to.
func (i Info) ConnectedReplicas() []string {
	var addresses []string
	for _, replica := range i.replicas() {
		addresses = append(addresses, net.JoinHostPort(replica["ip"], replica["port"]))
	}
	return addresses
}

// OnlineReplicas returns the addresses of the replicas that have finished their first sync.
func (i Info) OnlineReplicas() []string {
	var addresses []string
	for _, replica := range i.replicas() {
		if replica["state"] == "online" {
			addresses = append(addresses, net.JoinHostPort(replica["ip"], replica["port"]))
		}
	}
	return addresses
}

// ReplicasCaughtUp reports whether every online replica has acknowledged all that the server has.
func (i Info) ReplicasCaughtUp() bool {
	return i.ReplicasHaveReached(i.Offset())
}

// ReplicasHaveReached reports whether every online replica has acknowledged an offset.
func (i Info) ReplicasHaveReached(offset int64) bool {
	for _, replica := range i.replicas() {
		if replica["state"] == "online" && replica.Int("offset") < offset {
			return false
		}
	}
	return true
}

func (i Info) replicas() []Info {
	var replicas []Info
	for n := range i.Int("connected_slaves") {
		// What only reads the data, as a backup does, has no port.
		if replica := i.nested(fmt.Sprint("slave", n)); replica.Int("port") > 0 {
			replicas = append(replicas, replica)
		}
	}
	return replicas
}

// KeyCounts returns the number of keys in each database that has any, by names such as "db0".
func (i Info) KeyCounts() map[string]int64 {
	counts := map[string]int64{}
	for name := range i {
		if !strings.HasPrefix(name, "db") {
			continue
		}
		if keys := i.nested(name).Int("keys"); keys > 0 {
			counts[name] = keys
		}
	}
	return counts
}

// ValkeyVersion is empty for Redis.
func (i Info) ValkeyVersion() string {
	return i["valkey_version"]
}

// Server returns the name and version of the server, such as "Redis 8.0.2".
func (i Info) Server() string {
	if version := i.ValkeyVersion(); version != "" {
		return "Valkey " + version
	}
	return "Redis " + i["redis_version"]
}

// CanResume reports whether the server could send a replica the writes that follow an offset under an ID.
func (i Info) CanResume(id string, offset int64) bool {
	next := offset + 1
	sameHistory := id == i.ID() || (id == i.PreviousID() && next <= i.Int("second_repl_offset"))
	first := i.Int("repl_backlog_first_byte_offset")
	inBacklog := i.Int("repl_backlog_active") == 1 && next >= first && next <= first+i.Int("repl_backlog_histlen")
	return sameHistory && inBacklog
}

// IsLinked reports whether a replica's link to its master is up.
func (i Info) IsLinked() bool {
	return i["master_link_status"] == "up"
}

// linkDown returns how long ago a replica lost its link, if it had one and has lost it.
func (i Info) linkDown() (duration time.Duration, wasLinked bool) {
	const field = "master_link_down_since_seconds"
	seconds := i.Int(field)

	// A link that was never up shows as -1 or, before Redis 6.2.2, as decades.
	if i[field] == "" || seconds < 0 || seconds > i.Int("uptime_in_seconds") {
		return 0, false
	}
	return time.Duration(seconds) * time.Second, true
}
