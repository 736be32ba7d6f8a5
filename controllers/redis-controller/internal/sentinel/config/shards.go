package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// minNodeTimeout, in milliseconds, leaves a master that is cut off the time to fence itself before it is replaced.
const minNodeTimeout = 2000

// reservedClusterSettings decide where the members find each other, and which replica may become master.
var reservedClusterSettings = []string{
	"cluster-allow-replica-migration", "cluster-config-file", "cluster-migration-barrier", "cluster-port",
	"cluster-preferred-endpoint-type", "cluster-replica-no-failover", "cluster-replica-validity-factor",
	"cluster-slave-no-failover", "cluster-slave-validity-factor", "tls-cluster",
}

// cumulativeSettings add up when they are given more than once. For the others, the last value counts.
var cumulativeSettings = []string{"save", "client-output-buffer-limit"}

// ForShards is ForRedis for a sharded cluster, whose spec.command holds further settings.
func ForShards(given map[string]string, command []string, volumeSize int64) (map[string]string, error) {
	fromCommand, commandErr := ParseArguments(command)
	errs := []error{commandErr}

	merged := map[string]string{
		protocol.NodeTimeoutSetting: "5000",
		// Otherwise one shard's failover would stop every shard.
		"cluster-require-full-coverage": "no",
	}
	sources := []struct {
		field    string
		settings map[string]string
	}{{"spec.config", given}, {"spec.command", fromCommand}}

	for _, source := range sources {
		for _, key := range slices.Sorted(maps.Keys(source.settings)) {
			name := strings.ToLower(key)
			value := source.settings[key]
			if name == "cluster-enabled" && strings.EqualFold(value, "yes") {
				continue
			}
			if err := checkShardSetting(key, value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", source.field, err))
				continue
			}
			merged[name] = value
		}
	}

	settings, err := ForRedis(merged, true, volumeSize)
	return settings, errors.Join(append(errs, err)...)
}

func checkShardSetting(key, value string) error {
	name := strings.ToLower(key)
	if slices.Contains(reservedClusterSettings, name) || strings.HasPrefix(name, "cluster-announce-") {
		return fmt.Errorf("%s is the controller's to set; remove it", key)
	}
	if name == "rename-command" {
		return errors.New("rename-command is not available; take the command away in spec.defaultUser.rules")
	}

	if name == protocol.NodeTimeoutSetting {
		milliseconds, err := strconv.ParseInt(value, 10, 32)
		if err != nil || milliseconds < minNodeTimeout {
			return fmt.Errorf("%s must be a number from %d, or a shard could have two masters", key, minNodeTimeout)
		}
	}
	return checkSetting(key, value)
}

// ParseArguments returns the settings in a server's arguments. A setting can be one argument, as in "--maxmemory 1gb",
// or several. With an error, it returns the settings that it could read.
func ParseArguments(arguments []string) (map[string]string, error) {
	words := map[string][]string{}
	name := ""
	var err error

	for _, word := range strings.Fields(strings.Join(arguments, " ")) {
		next, isName := strings.CutPrefix(word, "--")
		switch {
		case isName:
			name = strings.ToLower(next)
			if words[name] == nil || !slices.Contains(cumulativeSettings, name) {
				words[name] = []string{}
			}
		case name == "":
			err = errors.New(`spec.command: give only the server's arguments, such as "--maxmemory 1gb"`)
		default:
			words[name] = append(words[name], strings.Trim(word, `"'`))
		}
	}

	settings := map[string]string{}
	for name, value := range words {
		settings[name] = strings.Join(value, " ")
	}
	return settings, err
}
