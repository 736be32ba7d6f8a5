package backup

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"filippo.io/age"
)

// scryptWorkFactor makes scrypt use 32 MiB, where age's default uses 256 MiB. The controller decrypts
// a backup's keys too, and has to do so within its memory limit.
const scryptWorkFactor = 15

// ErrPassphrase means that the passphrase does not decrypt a dump or sealed keys.
var ErrPassphrase = errors.New("the passphrase is not the one that the backup was made with")

// encrypt returns a writer that writes an age file to w. The file is complete only after Close.
//
// Space around the passphrase is ignored, because a Secret made from a file often ends in a newline.
func encrypt(w io.Writer, passphrase string) (io.WriteCloser, error) {
	recipient, err := age.NewScryptRecipient(strings.TrimSpace(passphrase))
	if err != nil {
		return nil, fmt.Errorf("encrypting: %w", err)
	}
	recipient.SetWorkFactor(scryptWorkFactor)

	plaintext, err := age.Encrypt(w, recipient)
	// Left to the garbage collector, scrypt's memory would add to that of the transfer which follows.
	debug.FreeOSMemory()
	if err != nil {
		return nil, fmt.Errorf("writing the age header: %w", err)
	}
	return plaintext, nil
}

// decrypt returns a reader of the contents of the age file in r.
func decrypt(r io.Reader, passphrase string) (io.Reader, error) {
	identity, err := age.NewScryptIdentity(strings.TrimSpace(passphrase))
	if err != nil {
		// The passphrase is empty.
		return nil, ErrPassphrase
	}
	identity.SetMaxWorkFactor(scryptWorkFactor)

	plaintext, err := age.Decrypt(r, identity)
	debug.FreeOSMemory()
	if _, noMatch := errors.AsType[*age.NoIdentityMatchError](err); noMatch {
		return nil, ErrPassphrase
	}
	if err != nil {
		return nil, fmt.Errorf("opening the age file: %w", err)
	}
	return plaintext, nil
}
