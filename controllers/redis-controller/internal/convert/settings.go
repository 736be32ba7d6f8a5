package convert

import (
	"errors"
	"regexp"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
)

const (
	redisConfigPath    = "spec.redis.customConfig"
	sentinelConfigPath = "spec.sentinel.customConfig"
)

// secretSetting matches the settings whose values must not be printed, those of modules included.
var secretSetting = regexp.MustCompile(`(pass|password|secret|token|masterauth|primaryauth)$`)

func (c *conversion) carryRedisConfig() {
	settings := map[string]string{}
	// lineOf holds the path of the line that last gave each setting.
	lineOf := map[string]string{}

	for i, line := range take(&c.rest.Spec.Redis.CustomConfig) {
		path := itemPath(redisConfigPath, i)
		name, value, err := parseRedisLine(line)
		if err != nil {
			c.leaveOut(path, err.Error())
			continue
		}

		earlier := settings[name]
		accumulates := name == "save" || name == "client-output-buffer-limit"
		if accumulates && earlier != "" && value != "" {
			value = earlier + " " + value
		} else if lineOf[name] != "" && earlier != value {
			c.leaveOut(lineOf[name], "a later line sets "+name+" again; check that the later one is right")
		}
		settings[name] = value
		lineOf[name] = path
	}

	c.cluster.Spec.Config = settings
	// The RedisFailover has no append-only file unless it asks for one, so without snapshots it saves nothing.
	if save, given := settings["save"]; given && save == "" && !strings.EqualFold(settings["appendonly"], "yes") {
		c.cluster.Spec.DisablePersistence = true
	}
}

func parseRedisLine(line string) (name, value string, err error) {
	name, value, err = splitSetting(line)
	if err != nil {
		return "", "", err
	}

	switch {
	case name == "requirepass" || name == "masterauth" || name == "primaryauth":
		return "", "", errors.New(name + " holds a password; " +
			"put it in a Secret, and name that in spec.passwordSecretRef and spec.import.passwordSecretRef")
	case secretSetting.MatchString(name):
		return "", "", errors.New(name + " may hold a secret; add it to spec.config yourself if you need it")
	case name == "replica-priority" || name == "slave-priority":
		return "", "", errors.New(name + " is the controller's to set; do without it")
	}

	if _, err := config.ForRedis(map[string]string{name: value}, true, 0); err != nil {
		return "", "", withoutPath(err)
	}
	return name, value, nil
}

func (c *conversion) carrySentinelConfig() {
	sentinel := &c.cluster.Spec.Sentinel
	for i, line := range take(&c.rest.Spec.Sentinel.CustomConfig) {
		option, err := parseSentinelLine(line, int(sentinel.Replicas))
		if err != nil {
			c.leaveOut(itemPath(sentinelConfigPath, i), err.Error())
			continue
		}
		sentinel.CustomConfig = append(sentinel.CustomConfig, option)
	}
}

func parseSentinelLine(line string, sentinels int) (string, error) {
	name, value, err := splitSetting(line)
	if err != nil {
		return "", err
	}
	if name == "auth-pass" || name == "auth-user" {
		return "", errors.New(name + " is the controller's to set; do without it")
	}

	option := name + " " + value
	if _, err := config.ForSentinel([]string{option}, sentinels); err != nil {
		return "", withoutPath(err)
	}
	return option, nil
}

// withoutPath removes the RedisCluster's field from the start of an error of package config.
func withoutPath(err error) error {
	_, reason, _ := strings.Cut(err.Error(), ": ")
	return errors.New(reason)
}

// noteChangedDefaults names the defaults that ask more of the volumes or leave less memory than before.
func (c *conversion) noteChangedDefaults() {
	spec := c.cluster.Spec

	if spec.Config["appendonly"] == "" && !spec.DisablePersistence {
		c.note(redisConfigPath, "does not set appendonly, which is on in a RedisCluster and needs more disk space; "+
			`for snapshots only, as before, set appendonly: "no" in spec.config`)
	}

	hasLimit := spec.Resources != nil && !spec.Resources.Limits.Memory().IsZero()
	if hasLimit && spec.Config[protocol.MaxMemorySetting] == "" {
		c.note(redisConfigPath, "does not set maxmemory, which a RedisCluster keeps to two thirds of the memory "+
			"limit at most; check that the data fits, or set maxmemory in spec.config")
	}
}
