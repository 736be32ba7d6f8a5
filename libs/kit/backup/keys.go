package backup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Keys holds the Secrets without which a dump is of no use, such as the keys that its rows are
// encrypted with. It maps the name of each Secret to its data.
type Keys map[string]map[string][]byte

// Seal encodes the keys as JSON, and encrypts that with age.
func (k Keys) Seal(passphrase string) ([]byte, error) {
	var sealed bytes.Buffer
	plaintext, err := encrypt(&sealed, passphrase)
	if err != nil {
		return nil, err
	}

	if err := json.NewEncoder(plaintext).Encode(k); err != nil {
		return nil, fmt.Errorf("encoding the keys: %w", err)
	}
	if err := plaintext.Close(); err != nil {
		return nil, fmt.Errorf("encrypting the keys: %w", err)
	}
	return sealed.Bytes(), nil
}

// Unseal is the reverse of [Keys.Seal].
func Unseal(sealed []byte, passphrase string) (Keys, error) {
	plaintext, err := decrypt(bytes.NewReader(sealed), passphrase)
	if errors.Is(err, ErrPassphrase) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("the keys are damaged: %w", err)
	}

	var keys Keys
	if err := json.NewDecoder(plaintext).Decode(&keys); err != nil {
		return nil, fmt.Errorf("the keys are damaged: %w", err)
	}
	return keys, nil
}
