package settings

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The Sentinel options that the controller reads too.
const (
	quorumOption    = "quorum"
	downAfterOption = "down-after-milliseconds"
)

var (
	settingName = regexp.MustCompile(`^[a-z][a-z0-9._-]{0,127}$`)

	// reserved settings would take the server out of the controller's hands.
	reserved = []string{
		"aclfile", "appenddirname", "appendfilename", "bind", "cluster-enabled", "daemonize", "dbfilename", "dir", "include",
		"logfile", "masterauth", "masteruser", "pidfile", "port", "primaryauth", "primaryuser", "rename-command",
		"replica-announce-ip", "replica-announce-port", "replica-announced", "replicaof", "requirepass", "sentinel",
		"slave-announce-ip", "slave-announce-port", "slaveof", "supervised", "unixsocket", "user",
	}

	// ExtraPorts are the settings that have a server listen on another port, unless they are 0.
	ExtraPorts = []string{"rdma-port", "tls-port"}
)

// rewriteThreshold is the size below which the AOF is not rewritten. A rewrite needs room for the
// old AOF, the new one and a snapshot, and writes go on meanwhile.
func rewriteThreshold(volumeSize int64) int64 {
	const usual = 512 << 20
	if volumeSize <= 0 {
		return usual
	}
	return min(usual, volumeSize/8)
}

// ForRedis returns the servers' settings for spec.config. volumeSize is in bytes, or 0 if it is not known.
func ForRedis(config map[string]string, persistent bool, volumeSize int64) (map[string]string, error) {
	wanted := map[string]string{
		"protected-mode": "no",
		"tcp-keepalive":  "60",
		// Replicas come one at a time, so there is nobody to wait for.
		"repl-diskless-sync-delay": "0",
	}
	if persistent {
		maps.Copy(wanted, map[string]string{
			"appendonly":                  "yes",
			"save":                        "900 1 300 10",
			"auto-aof-rewrite-min-size":   strconv.FormatInt(rewriteThreshold(volumeSize), 10),
			"auto-aof-rewrite-percentage": "100",
			"repl-backlog-size":           "62914560",
			"repl-diskless-sync":          "yes",
			"aof-load-truncated":          "yes",
			"stop-writes-on-bgsave-error": "no",
		})
	}
	var faults []error
	for _, given := range slices.Sorted(maps.Keys(config)) {
		switch name := strings.ToLower(given); {
		case !settingName.MatchString(name):
			faults = append(faults, fmt.Errorf("spec.config: %q is not the name of a setting", given))
		case slices.Contains(reserved, name):
			faults = append(faults, fmt.Errorf("spec.config: %s is the controller's to set; remove it", given))
		case slices.Contains(ExtraPorts, name) && config[given] != "0":
			faults = append(faults, fmt.Errorf("spec.config: ports are the controller's to set; remove %s", given))
		case (name == "slave-read-only" || name == "replica-read-only") && !strings.EqualFold(config[given], "yes"):
			faults = append(faults, fmt.Errorf("spec.config: %s must be yes, or a former master would acknowledge writes that are lost", given))
		case name == "slave-priority", name == "replica-priority":
			// The predecessor overrode it too, so manifests may carry it.
		default:
			wanted[name] = config[given]
		}
	}
	// A lag of 0 turns min-replicas-to-write off, and would take the fence with it.
	if wanted["min-replicas-max-lag"] == "0" || wanted["min-slaves-max-lag"] == "0" {
		for _, name := range []string{"min-replicas-max-lag", "min-slaves-max-lag", "min-replicas-to-write", "min-slaves-to-write"} {
			delete(wanted, name)
		}
	}
	if !persistent {
		wanted["appendonly"], wanted["save"] = "no", ""
	}
	return wanted, errors.Join(faults...)
}

// ForSentinel returns the options of SENTINEL SET for spec.sentinel.customConfig.
func ForSentinel(custom []string, replicas int) (map[string]string, error) {
	wanted := map[string]string{
		quorumOption:       strconv.Itoa(replicas/2 + 1),
		downAfterOption:    "5000",
		"failover-timeout": "3000",
		"parallel-syncs":   "2",
	}
	known := append(slices.Sorted(maps.Keys(wanted)), RebootOption)
	var faults []error
	for i, line := range custom {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		name = strings.ToLower(name)
		number, err := strconv.ParseInt(strings.TrimSpace(value), 10, 32)
		switch {
		case !slices.Contains(known, name):
			err = fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		case err != nil || number < 0 || number == 0 && name != RebootOption:
			err = fmt.Errorf("%s takes a positive whole number", name)
		case name == quorumOption && int(number) > replicas:
			err = fmt.Errorf("%d Sentinels can never reach a quorum of %d", replicas, number)
		default:
			wanted[name] = strconv.FormatInt(number, 10)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("spec.sentinel.customConfig[%d]: %w", i, err))
		}
	}
	return wanted, errors.Join(faults...)
}

// RebootOption is the one Sentinel option that has no default here: Redis 6 lacks it.
const RebootOption = "master-reboot-down-after-period"

// Quorum is the number of Sentinels that must see the master down.
func (s Settings) Quorum() int { return s.sentinelNumber(quorumOption) }

// DownAfter is how long a master must be silent before Sentinel calls it down.
func (s Settings) DownAfter() time.Duration {
	return time.Duration(s.sentinelNumber(downAfterOption)) * time.Millisecond
}

func (s Settings) sentinelNumber(option string) int {
	number, _ := strconv.Atoi(s.Sentinel[option]) // ForSentinel wrote it.
	return number
}
