package backup

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"filippo.io/age"
)

// PassphraseVariable is where a Job finds the passphrase.
const PassphraseVariable = "PASSPHRASE"

// workFactor has scrypt use 32 MiB. The controller opens the keys too, within its memory limit.
const workFactor = 15

// ErrPassphrase says that a dump or sealed keys do not open.
var ErrPassphrase = errors.New("the passphrase is not the one that the backup was made with")

// encrypt starts an age file, which ends with Close. Space around the passphrase does not count.
func encrypt(to io.Writer, passphrase string) (io.WriteCloser, error) {
	recipient, err := age.NewScryptRecipient(strings.TrimSpace(passphrase))
	if err != nil {
		return nil, fmt.Errorf("encrypting: %w", err)
	}
	recipient.SetWorkFactor(workFactor)
	return age.Encrypt(to, recipient)
}

// decrypt undoes encrypt.
func decrypt(from io.Reader, passphrase string) (io.Reader, error) {
	identity, err := age.NewScryptIdentity(strings.TrimSpace(passphrase))
	if err != nil {
		return nil, ErrPassphrase
	}
	identity.SetMaxWorkFactor(workFactor)
	reader, err := age.Decrypt(from, identity)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, ErrPassphrase
	}
	return reader, err
}
