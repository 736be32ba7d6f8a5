package jsonm

import (
	"math"
	"slices"

	"github.com/flotilla/flotilla/libs/kit/keyhash"
)

// Configurations choose servers with these macros, so each has to give exactly what mcrouter's gives.

func hash(c *call) (*Value, error) {
	value := c.arguments[0]
	if value.Kind == Int {
		return c.newInt(int64(mix(uint64(value.Int)))), nil
	}
	return c.newInt(int64(keyhash.Spooky(value.Text, 0))), nil
}

// weightedHash picks one key of an object whose members are weights.
func weightedHash(c *call) (*Value, error) {
	weights, key := c.arguments[0], c.arguments[1]
	if err := c.spend(weights.size() + len(weights.Items)*bytesPerStep); err != nil {
		return nil, err
	}

	total := 0.0
	for i, weight := range weights.Items {
		// mcrouter allows for a weight that a rounding error has made negative.
		if !weight.isNumber() || weight.float() < -0.01 {
			return nil, c.errorf("the weight of %.128q must be a number from 0 up", weights.Keys[i])
		}
		total += max(0, weight.float())
	}
	if total == 0 {
		return nil, c.errorf("macro weightedHash needs a weight above 0")
	}

	keyHash := uint64(key.Int)
	if key.Kind == String {
		keyHash = keyhash.Spooky(key.Text, 0)
	}

	winner := ""
	bestScore := -1.0
	for i, name := range weights.Keys {
		draw := float64(mix(signedFNV(name)+keyHash)) / math.MaxUint64
		share := max(0, weights.Items[i].float()) / total
		if score := math.Pow(draw, 1/share); score > bestScore {
			winner = name
			bestScore = score
		}
	}
	return c.newString(winner), nil
}

// mix is Thomas Wang's hash of a 64-bit number.
func mix(number uint64) uint64 {
	number = ^number + number<<21
	number = (number ^ number>>24) * 265
	number = (number ^ number>>14) * 21
	number ^= number >> 28
	return number + number<<31
}

// signedFNV is FNV-1 with each byte taken as signed. That is how mcrouter has it, and hash/fnv does not.
func signedFNV(text string) uint64 {
	sum := uint64(14695981039346656037)
	for _, character := range []byte(text) {
		sum = sum*1099511628211 ^ uint64(int8(character))
	}
	return sum
}

// shuffle reorders a list as std::shuffle of GCC's library does. Without a seed, mcrouter's order is random, but all
// routers have to agree on one.
func shuffle(c *call) (*Value, error) {
	seed := int64(0)
	if c.arguments[1] != nil {
		seed = c.arguments[1].Int
	}
	if seed < 0 {
		return nil, c.errorf("the seed of macro shuffle cannot be negative")
	}
	random := minimalStandard(max(1, uint32(seed)%minimalStandardModulus))

	items := slices.Clone(c.arguments[0].Items)
	swap := func(a, b int) { items[a], items[b] = items[b], items[a] }
	drawsPairs := len(items)*len(items) < minimalStandardModulus-1

	for next := 1; next < len(items); next++ {
		if !drawsPairs || (len(items)-next)%2 == 1 {
			swap(next, random.below(next+1))
			continue
		}

		// One draw gives the places of two items.
		draw := random.below((next + 1) * (next + 2))
		swap(next, draw/(next+2))
		swap(next+1, draw%(next+2))
		next++
	}
	return c.newList(items), nil
}

// minimalStandard is the state of the random generator std::minstd_rand.
type minimalStandard uint64

const minimalStandardModulus = 1<<31 - 1

// below returns a number from 0 to limit-1.
func (g *minimalStandard) below(limit int) int {
	bucket := (minimalStandardModulus - 2) / limit
	for {
		*g = *g * 48271 % minimalStandardModulus
		if number := int(*g-1) / bucket; number < limit {
			return number
		}
	}
}
