package keys

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"
)

const (
	stagedKey = "0"
	// minKeys is the staged key, the primary key, and the previous primary key.
	minKeys = 3
)

// Repository is a Keystone key repository, as the data of a Secret. Its keys are named by number:
//
//   - 0 is the staged key. It decrypts but does not encrypt yet, so that every pod has it by the time
//     the first pod encrypts with it.
//   - The highest number is the primary key, which encrypts.
//   - The others are secondary keys. They decrypt what was encrypted while they were primary.
type Repository map[string][]byte

// NewRepository returns a repository with a staged key and a primary key.
func NewRepository() Repository {
	return Repository{
		stagedKey: []byte(Fernet()),
		"1":       []byte(Fernet()),
	}
}

// Check returns an error if Keystone could not use the repository. The error continues a sentence
// about the Secret.
func (r Repository) Check() error {
	numbers := r.sortedNumbers()
	if len(numbers) < 2 || numbers[0] != 0 {
		return errors.New("needs a key named 0 and one with a higher number")
	}

	for _, number := range numbers {
		key := r[strconv.Itoa(number)]
		if err := CheckFernet(string(key)); err != nil {
			return fmt.Errorf("has a key %d that %w", number, err)
		}
	}
	return nil
}

// Rotated returns a copy in which the staged key has become the primary key, and a fresh key is staged.
// The oldest secondary keys are dropped so that at most maxKeys remain. r must pass [Repository.Check].
func (r Repository) Rotated(maxKeys int) Repository {
	numbers := r.sortedNumbers()
	nextPrimary := slices.Max(numbers) + 1

	rotated := maps.Clone(r)
	rotated[strconv.Itoa(nextPrimary)] = r[stagedKey]
	rotated[stagedKey] = []byte(Fernet())

	secondaries := numbers[1:]
	surplus := len(numbers) + 1 - max(maxKeys, minKeys)
	for i := range surplus {
		delete(rotated, strconv.Itoa(secondaries[i]))
	}
	return rotated
}

// sortedNumbers returns the numbers of the keys. Like Keystone, it ignores entries with other names.
func (r Repository) sortedNumbers() []int {
	var numbers []int
	for name := range r {
		number, err := strconv.Atoi(name)
		if err != nil || number < 0 {
			continue
		}
		// Atoi also accepts 01 and +1.
		if strconv.Itoa(number) == name {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// MaxActiveKeys returns how many keys a repository needs so that a token can be decrypted for all of its
// lifetime, if the keys rotate at that interval.
func MaxActiveKeys(lifetime, interval time.Duration) int {
	// A key has to outlast this many rotations as a secondary key, rounded up.
	secondaries := int((lifetime + interval - 1) / interval)

	const stagedAndPrimary = 2
	return secondaries + stagedAndPrimary
}
