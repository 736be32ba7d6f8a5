package main

import (
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/test/internal/load"
)

// slotTags has a hash tag for each slot. A key with that tag in its name belongs to that slot.
var slotTags = sync.OnceValue(func() []string {
	tags := make([]string, load.Slots)
	for n, found := 0, 0; found < load.Slots; n++ {
		text := strconv.Itoa(n)
		slot := crc16(text) % load.Slots
		if tags[slot] == "" {
			tags[slot] = "{" + text + "}"
			found++
		}
	}
	return tags
})

// crc16 is the hash of https://redis.io/docs/latest/operate/oss_and_stack/reference/cluster-spec/, which go-redis
// does not export.
func crc16(text string) uint16 {
	var sum uint16
	for _, b := range []byte(text) {
		sum ^= uint16(b) << 8
		for range 8 {
			carry := sum >> 15
			sum = sum<<1 ^ carry*0x1021
		}
	}
	return sum
}

// connectShards returns a cluster client that starts from an address. It logs in as the connection Secret says,
// or else with the first password.
func connectShards(address string, settings load.Settings, timeout time.Duration) (*redis.ClusterClient, error) {
	// With no name of its own, each connection verifies the host that it dials.
	tlsConfig, err := load.TLSConfig(settings.Secret, "")
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", address, err)
	}

	options := &redis.ClusterOptions{
		Addrs:           []string{address},
		Username:        string(settings.Secret["username"]),
		Password:        string(settings.Secret["password"]),
		TLSConfig:       tlsConfig,
		Protocol:        2,
		DisableIdentity: true,
		// Every command here has one slot, so the client need not ask the servers how to route it.
		DisableRoutingPolicies: true,
		// This allows a MOVED and then an ASK.
		MaxRedirects:               2,
		ClusterStateReloadInterval: time.Second,
		// After as many failed dials as this, go-redis would try a server only once a second.
		PoolSize:           10_000,
		DialerRetries:      1,
		DialerRetryTimeout: time.Millisecond,
		DialTimeout:        shortTimeout,
		ReadTimeout:        timeout,
	}
	if settings.Secret == nil && len(settings.Passwords) > 0 {
		options.Password = settings.Passwords[0]
	}
	return redis.NewClusterClient(options), nil
}
