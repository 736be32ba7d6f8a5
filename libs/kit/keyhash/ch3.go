package keyhash

import (
	"encoding/binary"
	"math/bits"
)

const (
	murmurSeed       = 4193360111
	murmurMultiplier = 0xc6a4a7935bd1e995

	// ch3Stride is the distance between the bits that make up one position.
	ch3Stride = 23
	ch3Tries  = 32
)

// Ch3 is mcrouter's default hashing. When a server is added at the end of a pool, keys move only to that server.
//
// The key gives an endless stream of bits. Bit d of the stream says whether the position needs all of d binary digits,
// and if so, the bits at fixed distances after it are the remaining digits. A position past the pool is drawn again.
func Ch3(key string, servers int) int {
	stream := bitStream{murmur(key, murmurSeed)}
	digits := bits.Len(uint(servers - 1))
	index := digits

	for range ch3Tries {
		for digits > 0 && stream.bit(index) == 0 {
			digits--
			index = digits
		}
		if digits == 0 {
			return 0
		}

		position := 1
		for range digits - 1 {
			index += ch3Stride
			position = position<<1 | stream.bit(index)
		}
		if position < servers {
			return position
		}
		index += ch3Stride
	}
	return 0
}

// bitStream holds the words of a stream that have been computed so far. Each is the hash of the one before it.
type bitStream []uint64

func (s *bitStream) bit(index int) int {
	for len(*s) <= index/64 {
		last := binary.LittleEndian.AppendUint64(nil, (*s)[len(*s)-1])
		*s = append(*s, murmur(string(last), murmurSeed))
	}
	return int((*s)[index/64] >> (index % 64) & 1)
}

// murmur is MurmurHash64A. The Go libraries have only its successor.
func murmur(text string, seed uint64) uint64 {
	rest := []byte(text)
	sum := seed ^ uint64(len(rest))*murmurMultiplier

	for ; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest) * murmurMultiplier
		word = (word ^ word>>47) * murmurMultiplier
		sum = (sum ^ word) * murmurMultiplier
	}
	if len(rest) > 0 {
		var padded [8]byte
		copy(padded[:], rest)
		sum = (sum ^ binary.LittleEndian.Uint64(padded[:])) * murmurMultiplier
	}

	sum = (sum ^ sum>>47) * murmurMultiplier
	return sum ^ sum>>47
}
