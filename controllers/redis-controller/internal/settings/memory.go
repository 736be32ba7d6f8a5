package settings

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
	MaxMemory     = "maxmemory"
	backlogSize   = "repl-backlog-size"
	outputBuffers = "client-output-buffer-limit"
)

const (
	// redisBacklog is Redis's own default of repl-backlog-size.
	redisBacklog = 1 << 20
	// redisPubSubBuffer is its hard limit for a subscriber.
	redisPubSubBuffer = 32 << 20
	smallestBacklog   = 16 << 10
)

// Memory is what an agent says about its server's memory. It has no figure that keeps moving.
type Memory struct {
	// Capped is true when the server has a maxmemory.
	Capped bool `json:"capped,omitempty"`
	// Fits is true when the default maxmemory would leave the data room to grow, or there is no limit.
	Fits bool `json:"fits,omitempty"`
	// Full is true while the server refuses writes because it has reached maxmemory.
	Full bool `json:"full,omitempty"`
}

// DefaultMaxMemory leaves a third of the limit for buffers, and for pages copied while a fork saves.
func DefaultMaxMemory(limit int64) int64 { return limit / 3 * 2 }

// FittedNames returns the value of Settings.Fitted for spec.config.
func FittedNames(config map[string]string) []string {
	for name := range config {
		if strings.EqualFold(name, backlogSize) {
			return nil
		}
	}
	return []string{backlogSize}
}

// Fit returns the settings for a server whose container has that memory limit in bytes, or 0 for
// none. refused gives the reason for each setting that it had to leave out.
func (s Settings) Fit(limit int64) (config, refused map[string]string) {
	config = map[string]string{}
	maps.Copy(config, s.Redis)
	refused = map[string]string{}

	if limit > 0 && parseBytes(config[MaxMemory]) > limit {
		refused[MaxMemory] = fmt.Sprintf("it is above the container's memory limit of %d MiB", limit>>20)
		delete(config, MaxMemory)
	}
	if limit > 0 && config[MaxMemory] == "" && !s.Uncapped {
		config[MaxMemory] = strconv.FormatInt(DefaultMaxMemory(limit), 10)
	}

	// The backlog counts against maxmemory. It is only ever lowered, so that fitting evicts nothing.
	budget := cmp.Or(parseBytes(config[MaxMemory]), DefaultMaxMemory(limit))
	if budget > 0 && slices.Contains(s.Fitted, backlogSize) {
		usual := cmp.Or(parseBytes(config[backlogSize]), redisBacklog)
		config[backlogSize] = strconv.FormatInt(min(usual, max(budget/16, smallestBacklog)), 10)
	}
	if limit > 0 {
		// A class that the spec names comes later, and wins.
		config[outputBuffers] = strings.TrimSpace(outputBufferLimits(limit) + " " + config[outputBuffers])
	}
	return config, refused
}

// outputBufferLimits keeps any one client within the third that maxmemory leaves. Before Redis 7
// each replica has a buffer of its own, so one gets half of that.
func outputBufferLimits(limit int64) string {
	replica := limit / 6
	subscriber := min(limit/16, redisPubSubBuffer)
	return fmt.Sprintf("normal %d 0 0 slave %d %d 60 pubsub %d %d 60",
		limit/3, replica, replica/2, subscriber, subscriber/4)
}

var byteUnits = map[string]int64{
	"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30,
}

// parseBytes reads a size as Redis does. It returns 0 for any other text, which is the server's to refuse.
func parseBytes(text string) int64 {
	text = strings.ToLower(text)
	digits := strings.TrimRight(text, "bkmg")
	unit, known := byteUnits[text[len(digits):]]
	number, err := strconv.ParseUint(digits, 10, 64)
	if !known || err != nil {
		return 0
	}
	if number > uint64(math.MaxInt64/unit) {
		return math.MaxInt64
	}
	return int64(number) * unit
}
