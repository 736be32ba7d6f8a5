// Package config validates spec.config, spec.sentinel.customConfig and the users' rules, and adds the defaults.
// The results go into the agents' settings. Start at [ForRedis].
package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

var (
	settingName = regexp.MustCompile(`^[a-z][a-z0-9._-]{0,127}$`)

	// reservedSettings would take the server out of the controller's hands.
	reservedSettings = []string{
		"aclfile", "appenddirname", "appendfilename", "bind", "cluster-enabled", "daemonize", "dbfilename", "dir",
		"include", "logfile", "masterauth", "masteruser", "pidfile", "port", "primaryauth", "primaryuser",
		"rename-command", "replica-announce-ip", "replica-announce-port", "replica-announced", "replicaof",
		"requirepass", "sentinel", "slave-announce-ip", "slave-announce-port", "slaveof", "supervised", "unixsocket",
		"user",
	}

	// tlsSettings follow from spec.tls. Those that choose protocols and ciphers are the user's.
	tlsSettings = []string{
		"tls-auth-clients", "tls-ca-cert-dir", "tls-ca-cert-file", "tls-cert-file", "tls-client-cert-file",
		"tls-client-key-file", "tls-key-file", "tls-replication",
	}

	// ignoredSettings are the agent's to set. The predecessor overrode them too, so manifests may have them.
	ignoredSettings = []string{"slave-priority", "replica-priority"}

	readOnlySettings = []string{"slave-read-only", "replica-read-only"}
)

// ForRedis returns the members' settings for spec.config. volumeSize is in bytes, or 0 if it is not
// known. With an error, it returns the settings without those that are wrong.
func ForRedis(given map[string]string, persistent bool, volumeSize int64) (map[string]string, error) {
	settings := redisDefaults(persistent, volumeSize)

	var errs []error
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if err := checkSetting(key, given[key]); err != nil {
			errs = append(errs, fmt.Errorf("spec.config: %w", err))
			continue
		}
		name := strings.ToLower(key)
		if !slices.Contains(ignoredSettings, name) {
			settings[name] = given[key]
		}
	}

	// A lag of 0 turns min-replicas-to-write off, and would turn the fence off with it.
	if settings["min-replicas-max-lag"] == "0" || settings["min-slaves-max-lag"] == "0" {
		delete(settings, "min-replicas-max-lag")
		delete(settings, "min-slaves-max-lag")
		delete(settings, protocol.MinReplicasAlias)
		delete(settings, protocol.MinReplicasSetting)
	}
	if !persistent {
		settings["appendonly"] = "no"
		settings["save"] = ""
	}
	return settings, errors.Join(errs...)
}

func redisDefaults(persistent bool, volumeSize int64) map[string]string {
	defaults := map[string]string{
		"protected-mode": "no",
		"tcp-keepalive":  "60",
		// Replicas arrive one at a time, so there is no other to wait for.
		"repl-diskless-sync-delay": "0",
	}
	if persistent {
		maps.Copy(defaults, map[string]string{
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
	return defaults
}

// rewriteThreshold returns the size below which the AOF is not rewritten. A rewrite needs room for
// the old AOF, the new one and a snapshot, and writes go on meanwhile.
func rewriteThreshold(volumeSize int64) int64 {
	const usual = 512 << 20
	if volumeSize <= 0 {
		return usual
	}
	return min(usual, volumeSize/8)
}

// checkSetting never quotes the value, which can be a secret.
func checkSetting(key, value string) error {
	name := strings.ToLower(key)
	switch {
	case !settingName.MatchString(name):
		return fmt.Errorf("%q is not the name of a setting", key)
	case slices.Contains(reservedSettings, name):
		return fmt.Errorf("%s is the controller's to set; remove it", key)
	case slices.Contains(tlsSettings, name):
		return fmt.Errorf("%s is the controller's to set; remove it, and use spec.tls", key)
	case slices.Contains(protocol.ExtraPortSettings, name) && value != "0":
		return fmt.Errorf("ports are the controller's to set; remove %s", key)
	case strings.HasPrefix(name, "enable-") && strings.EqualFold(value, "local"):
		return fmt.Errorf("%s must be yes or no, because the clients that the agent relays would count as local", key)
	case slices.Contains(readOnlySettings, name) && !strings.EqualFold(value, "yes"):
		return fmt.Errorf("%s must be yes, or a former master would acknowledge writes that are lost", key)
	default:
		return nil
	}
}

// FittedNames returns the defaults that the agents may fit to the memory limit, because spec.config does not set them.
func FittedNames(given map[string]string) []string {
	for name := range given {
		if strings.EqualFold(name, protocol.BacklogSetting) {
			return nil
		}
	}
	return []string{protocol.BacklogSetting}
}

// ForSentinel returns the options of SENTINEL SET for spec.sentinel.customConfig. With an error, it
// returns the options without the lines that are wrong.
func ForSentinel(lines []string, replicas int) (map[string]string, error) {
	options := map[string]string{
		protocol.QuorumOption:    strconv.Itoa(replicas/2 + 1),
		protocol.DownAfterOption: "5000",
		"failover-timeout":       "3000",
		"parallel-syncs":         "2",
	}
	known := append(slices.Sorted(maps.Keys(options)), protocol.RebootOption)

	var errs []error
	for i, line := range lines {
		name, value, err := parseOption(line, known, replicas)
		if err != nil {
			errs = append(errs, fmt.Errorf("spec.sentinel.customConfig[%d]: %w", i, err))
			continue
		}
		options[name] = strconv.FormatInt(value, 10)
	}
	return options, errors.Join(errs...)
}

func parseOption(line string, known []string, replicas int) (name string, value int64, err error) {
	name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
	name = strings.ToLower(name)
	if !slices.Contains(known, name) {
		return "", 0, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
	}

	minimum := int64(1)
	if name == protocol.RebootOption {
		minimum = 0
	}
	value, err = strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || value < minimum {
		return "", 0, fmt.Errorf("%s takes a positive whole number", name)
	}

	if name == protocol.QuorumOption && int(value) > replicas {
		return "", 0, fmt.Errorf("%d Sentinels can never reach a quorum of %d", replicas, value)
	}
	return name, value, nil
}
