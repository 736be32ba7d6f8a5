package backup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"filippo.io/age"
)

// workFactor has scrypt use 32 MiB. The controller opens the keys too, within its memory limit.
const workFactor = 15

// Keys holds the entries of Secrets, by the Secret's name.
type Keys map[string]map[string][]byte

// ErrPassphrase says that sealed keys do not open.
var ErrPassphrase = errors.New("the passphrase is not the one that the backup was made with")

// Seal returns the keys as JSON in an age file. Space around the passphrase does not count.
func (k Keys) Seal(passphrase string) ([]byte, error) {
	recipient, err := age.NewScryptRecipient(strings.TrimSpace(passphrase))
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(workFactor)
	var sealed bytes.Buffer
	writer, err := age.Encrypt(&sealed, recipient)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(writer).Encode(k), writer.Close())
	return sealed.Bytes(), err
}

// Unseal undoes Seal.
func Unseal(sealed []byte, passphrase string) (keys Keys, err error) {
	identity, err := age.NewScryptIdentity(strings.TrimSpace(passphrase))
	if err != nil {
		return nil, ErrPassphrase
	}
	identity.SetMaxWorkFactor(workFactor)
	reader, err := age.Decrypt(bytes.NewReader(sealed), identity)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, ErrPassphrase
	}
	if err == nil {
		err = json.NewDecoder(reader).Decode(&keys)
	}
	if err != nil {
		return nil, fmt.Errorf("the keys are damaged: %w", err)
	}
	return keys, nil
}
