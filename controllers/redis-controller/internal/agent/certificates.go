package agent

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// The settings by which a server uses TLS.
const (
	certificateSetting    = "tls-cert-file"
	tlsReplicationSetting = "tls-replication"
)

// tlsFiles is the content of the files from which a server reads its credentials.
type tlsFiles struct {
	// identity has the certificate and its key. Redis 6 changes one setting at a time, and would refuse a
	// certificate that does not match the key in another file.
	identity    string
	authorities string
}

func newTLSFiles(credentials protocol.Credentials, authorities string) tlsFiles {
	return tlsFiles{identity: credentials.Certificate + "\n" + credentials.Key, authorities: authorities}
}

// wantedTLSFiles returns the zero value while the server itself has no use for TLS.
func (a *agent) wantedTLSFiles() tlsFiles {
	settings := a.settings.TLS
	if settings.Stage < protocol.TLSUsed {
		return tlsFiles{}
	}
	return newTLSFiles(settings.Current, settings.Authorities())
}

// tlsFileSettings returns the settings that name the files in dir.
func tlsFileSettings(dir string) map[string]string {
	identity := filepath.Join(dir, "identity.pem")
	return map[string]string{
		certificateSetting: identity,
		"tls-key-file":     identity,
		"tls-ca-cert-file": filepath.Join(dir, "authorities.pem"),
	}
}

func (f tlsFiles) write(dir string) error {
	paths := tlsFileSettings(dir)
	identityErr := os.WriteFile(paths[certificateSetting], []byte(f.identity), 0o600)
	authoritiesErr := os.WriteFile(paths["tls-ca-cert-file"], []byte(f.authorities), 0o600)
	if err := errors.Join(identityErr, authoritiesErr); err != nil {
		return fmt.Errorf("writing the certificates: %w", err)
	}
	return nil
}

// tlsCheck is what a trial server said of some credentials.
type tlsCheck struct {
	tried   protocol.Credentials
	refusal string
}

// checkTLS tries the newest credentials on a trial server, before the real one has to use them. A server can be
// built without TLS, and its library can refuse a certificate that Go accepts.
func (a *agent) checkTLS(ctx context.Context) error {
	newest := a.settings.TLS.Newest()
	if newest == a.tlsCheck.tried {
		return nil
	}
	if a.settings.TLS.Stage == protocol.TLSOff {
		a.tlsCheck = tlsCheck{}
		return nil
	}

	refusal, err := a.program.tryCredentials(ctx, newest)
	if err != nil {
		return err
	}
	if refusal != "" {
		log.Print("The server refuses TLS: ", refusal)
	}
	a.tlsCheck = tlsCheck{tried: newest, refusal: refusal}
	return nil
}

// tryCredentials returns why a trial server does not start with some credentials, or "".
func (p program) tryCredentials(ctx context.Context, credentials protocol.Credentials) (string, error) {
	dir, err := os.MkdirTemp(trialDir, "tls")
	if err != nil {
		return "", fmt.Errorf("making a folder for trial certificates: %w", err)
	}
	defer os.RemoveAll(dir)
	if err := newTLSFiles(credentials, credentials.Authority).write(dir); err != nil {
		return "", err
	}

	config := map[string]string{tlsReplicationSetting: "yes"}
	maps.Copy(config, tlsFileSettings(dir))
	_, refusal := p.try(ctx, config, nil)
	if refusal == nil {
		return "", nil
	}

	if _, err := p.try(ctx, nil, nil); err != nil {
		return "", fmt.Errorf("starting a server to try the certificate on: %w", err)
	}
	return refusal.Error(), nil
}
