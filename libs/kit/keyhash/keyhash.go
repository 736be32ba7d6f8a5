// Package keyhash says which server of a pool holds a key. Routers do the same in Lua for each request. The
// controllers need it to explain a route, and to copy keys during a resize.
//
// Each function returns a position in the pool, counting from 0. The results are stored data: a change to any of them
// would send requests to servers that do not have their keys.
package keyhash

import (
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dgryski/go-spooky"
	"github.com/zeebo/xxh3"
)

const (
	// hashStop ends the part of a key that is hashed.
	hashStop = "|#|"

	weightSeed        = 0xface2014
	weightedTries     = 32
	rendezvousKeySeed = 2718281828
)

// HashedPart returns the part of a key that decides where it goes.
func HashedPart(key string) string {
	part, _, _ := strings.Cut(key, hashStop)
	return part
}

// WeightedCh3 is Ch3 for servers that each accept only a share of their keys, from 0 to 1. A key that a server does
// not accept is hashed again with a suffix.
func WeightedCh3(key string, weights []float64) int {
	position := 0
	attempt := key
	for try := range weightedTries {
		position = Ch3(attempt, len(weights))
		if spooky32(attempt, weightSeed) < Threshold(weights[position]) {
			break
		}

		// mcrouter writes the number with its last digit first.
		digits := []byte(strconv.Itoa(try))
		slices.Reverse(digits)
		attempt = key + string(digits)
	}
	return position
}

// Threshold returns the 32-bit hash that a share of all keys, from 0 to 1, stays below.
func Threshold(share float64) uint32 {
	return uint32(share * math.MaxUint32)
}

// Fingerprint is the number by which mcrouter picks the keys to shadow, and the time at which a key migrates.
func Fingerprint(key string) uint32 {
	return spooky32(key, 0)
}

// Spooky returns the 64-bit SpookyHash V2 of a text.
func Spooky(text string, seed uint64) uint64 {
	first, second := seed, seed
	spooky.Hash128([]byte(text), &first, &second)
	return first
}

func spooky32(text string, seed uint64) uint32 {
	return uint32(Spooky(text, seed))
}

// Crc32 divides a checksum of the key by the number of servers. Most keys move when that number changes.
func Crc32(key string, servers int) int {
	return int(crc32.ChecksumIEEE([]byte(key))&math.MaxInt32) % servers
}

// Rendezvous scores the key against a tag for each server, and picks the highest score. A key follows its server's
// tag, wherever that is in the list.
func Rendezvous(key string, tags []string) int {
	keyHash := murmur(key, rendezvousKeySeed)

	best := 0
	bestScore := -1.0
	for position, tag := range tags {
		// mcrouter rounds the scores to floats, and gives a tie to the later server.
		score := float64(combine(murmur(tag, murmurSeed), keyHash))
		if score >= bestScore {
			best = position
			bestScore = score
		}
	}
	return best
}

// combine is CityHash's reduction of 128 bits to 64.
func combine(upper, lower uint64) uint64 {
	const multiplier = 0x9ddfea08eb382d69
	first := (lower ^ upper) * multiplier
	first ^= first >> 47
	second := (upper ^ first) * multiplier
	second ^= second >> 47
	return second * multiplier
}

// ConstShard takes the position from a key such as "name:3:rest". It uses Ch3 for a key that names no server.
func ConstShard(key string, servers int) int {
	parts := strings.SplitN(key, ":", 3)
	if len(parts) == 3 {
		position, err := strconv.ParseUint(parts[1], 10, 31)
		if err == nil && int(position) < servers {
			return int(position)
		}
	}
	return Ch3(key, servers)
}

// Jump is the hashing that memcached's proxy has built in: XXH3, and jump consistent hashing.
// See https://arxiv.org/abs/1406.2294
func Jump(key string, servers int) int {
	state := xxh3.HashString(key)

	position := 0
	for next := 0; next < servers; {
		position = next
		state = state*2862933555777941757 + 1
		next = int(float64(position+1) * (float64(1<<31) / float64(state>>33+1)))
	}
	return position
}
