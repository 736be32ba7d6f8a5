package backup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Keys holds the entries of Secrets, by the Secret's name.
type Keys map[string]map[string][]byte

// Seal returns the keys as JSON in an age file.
func (k Keys) Seal(passphrase string) ([]byte, error) {
	var sealed bytes.Buffer
	writer, err := encrypt(&sealed, passphrase)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(writer).Encode(k), writer.Close())
	return sealed.Bytes(), err
}

// Unseal undoes Seal.
func Unseal(sealed []byte, passphrase string) (keys Keys, err error) {
	reader, err := decrypt(bytes.NewReader(sealed), passphrase)
	if errors.Is(err, ErrPassphrase) {
		return nil, err
	}
	if err == nil {
		err = json.NewDecoder(reader).Decode(&keys)
	}
	if err != nil {
		return nil, fmt.Errorf("the keys are damaged: %w", err)
	}
	return keys, nil
}
