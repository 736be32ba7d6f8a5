// Package keys generates passwords and Fernet keys, and rotates Keystone's key repositories.
//
// Fernet is the symmetric encryption that Keystone uses for its tokens and stored credentials. The
// rotation is in repository.go.
package keys

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strings"
)

const (
	passwordLength = 32
	fernetKeyBytes = 32
)

// Password returns 32 random upper-case letters and digits.
func Password() string {
	// One call returns only 26 characters.
	text := rand.Text() + rand.Text()
	return text[:passwordLength]
}

// Fernet returns a random Fernet key: 32 bytes in URL-safe base64, with padding.
func Fernet() string {
	key := make([]byte, fernetKeyBytes)
	// rand.Read never returns an error.
	_, _ = rand.Read(key)
	return base64.URLEncoding.EncodeToString(key)
}

// CheckFernet returns an error unless key is a Fernet key. The error continues a sentence about the key.
func CheckFernet(key string) error {
	decoded, err := base64.URLEncoding.DecodeString(strings.TrimSpace(key))
	if err != nil || len(decoded) != fernetKeyBytes {
		return errors.New("is not 32 bytes in URL-safe base64")
	}
	return nil
}
