package protocol

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The settings that follow the container's memory limit.
const (
	MaxMemorySetting     = "maxmemory"
	BacklogSetting       = "repl-backlog-size"
	outputBuffersSetting = "client-output-buffer-limit"
)

const (
	// redisDefaultBacklog is Redis's own default of repl-backlog-size.
	redisDefaultBacklog = 1 << 20
	// redisDefaultPubSubBuffer is Redis's own hard limit for the output buffer of a subscriber.
	redisDefaultPubSubBuffer = 32 << 20
	minBacklog               = 16 << 10
)

// Fit returns the Redis settings for a container with a memory limit in bytes, which is 0 for
// none. refused gives the reason for each setting that it had to leave out.
func (s Settings) Fit(limit int64) (config, refused map[string]string) {
	config = map[string]string{}
	maps.Copy(config, s.Redis)
	refused = map[string]string{}

	if limit > 0 && parseBytes(config[MaxMemorySetting]) > limit {
		refused[MaxMemorySetting] = fmt.Sprintf("it is above the container's memory limit of %d MiB", limit>>20)
		delete(config, MaxMemorySetting)
	}
	if limit > 0 && config[MaxMemorySetting] == "" && !s.Uncapped {
		config[MaxMemorySetting] = strconv.FormatInt(DefaultMaxMemory(limit), 10)
	}

	// The backlog counts towards maxmemory. It is only ever lowered, so that fitting it evicts no key.
	maxMemory := cmp.Or(parseBytes(config[MaxMemorySetting]), DefaultMaxMemory(limit))
	if maxMemory > 0 && slices.Contains(s.Fitted, BacklogSetting) {
		usual := cmp.Or(parseBytes(config[BacklogSetting]), redisDefaultBacklog)
		affordable := max(maxMemory/16, minBacklog)
		config[BacklogSetting] = strconv.FormatInt(min(usual, affordable), 10)
	}

	if limit > 0 {
		// The classes that the spec names come last, so they win.
		config[outputBuffersSetting] = strings.TrimSpace(outputBufferLimits(limit) + " " + config[outputBuffersSetting])
	}
	return config, refused
}

// DefaultMaxMemory leaves a third of the limit for buffers, and for the pages that are copied while a fork saves.
func DefaultMaxMemory(limit int64) int64 {
	return limit / 3 * 2
}

// outputBufferLimits keeps any one client within the third of the limit that maxmemory leaves.
// A replica gets half of that, because before Redis 7 each replica has a buffer of its own.
func outputBufferLimits(limit int64) string {
	normal := limit / 3
	replica := limit / 6
	subscriber := min(limit/16, redisDefaultPubSubBuffer)
	return fmt.Sprintf("normal %d 0 0 slave %d %d 60 pubsub %d %d 60",
		normal, replica, replica/2, subscriber, subscriber/4)
}

var byteUnits = map[string]int64{
	"": 1, "b": 1,
	"k": 1e3, "kb": 1 << 10,
	"m": 1e6, "mb": 1 << 20,
	"g": 1e9, "gb": 1 << 30,
}

// parseBytes reads a size as Redis does. It returns 0 for any other text, and leaves it to the server to refuse that.
func parseBytes(text string) int64 {
	text = strings.ToLower(text)
	digits := strings.TrimRight(text, "bkmg")

	unit, known := byteUnits[text[len(digits):]]
	if !known {
		return 0
	}
	number, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return 0
	}

	if number > uint64(math.MaxInt64/unit) {
		return math.MaxInt64
	}
	return int64(number) * unit
}
