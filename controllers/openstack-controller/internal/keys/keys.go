// Package keys makes passwords and keys, and rotates Keystone's key repositories.
package keys

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Password returns 32 random letters and digits.
func Password() string { return (rand.Text() + rand.Text())[:32] }

// Fernet returns 32 random bytes in padded URL-safe base64.
func Fernet() string {
	var key [32]byte
	_, _ = rand.Read(key[:]) // It never fails.
	return base64.URLEncoding.EncodeToString(key[:])
}

// CheckFernet says why key is no Fernet key.
func CheckFernet(key string) error {
	if raw, err := base64.URLEncoding.DecodeString(strings.TrimSpace(key)); err != nil || len(raw) != 32 {
		return errors.New("is not 32 bytes in URL-safe base64")
	}
	return nil
}

// Repository holds Fernet keys by number. 0 is staged, which means accepted but not
// used yet, and the highest is the one in use.
type Repository map[string][]byte

// NewRepository returns a staged key and one in use.
func NewRepository() Repository {
	return Repository{"0": []byte(Fernet()), "1": []byte(Fernet())}
}

// Check says why Keystone could not use r.
func (r Repository) Check() error {
	numbers := r.numbers()
	if len(numbers) < 2 || numbers[0] != 0 {
		return errors.New("needs a key named 0 and one with a higher number")
	}
	for _, number := range numbers {
		if err := CheckFernet(string(r[strconv.Itoa(number)])); err != nil {
			return fmt.Errorf("has a key %d that %w", number, err)
		}
	}
	return nil
}

// Rotated returns r with its staged key in use, a new one staged, and the oldest gone
// so that at most count remain. r must pass Check.
func (r Repository) Rotated(count int) Repository {
	numbers := r.numbers()
	rotated := maps.Clone(r)
	rotated[strconv.Itoa(slices.Max(numbers)+1)], rotated["0"] = r["0"], []byte(Fernet())
	for _, oldest := range numbers[1:][:max(0, len(numbers)+1-max(count, 3))] {
		delete(rotated, strconv.Itoa(oldest))
	}
	return rotated
}

// numbers leaves out other entries, as Keystone does.
func (r Repository) numbers() (numbers []int) {
	for name := range r {
		if number, err := strconv.Atoi(name); err == nil && number >= 0 && strconv.Itoa(number) == name {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Count is how many keys keep every token readable for span, when they rotate every interval.
func Count(span, interval time.Duration) int {
	return int((span+interval-1)/interval) + 2
}
