package access

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// The keys in the Secrets, which are the ones that kube-arangodb uses.
const (
	usernameKey = "username"
	passwordKey = "password"
	jwtKey      = "token"
	keyfileKey  = "tls.keyfile"
	caKey       = "ca.crt"
)

// secretNames are the names of one datacenter's Secrets. Any of them can be empty.
type secretNames struct {
	user    string
	jwt     string
	keyfile string
	ca      string
}

// loadCredentials reads the Secrets that a datacenter needs into config.
func (r Resolver) loadCredentials(
	ctx context.Context, field string, names secretNames, config *syncmaster.Config,
) *lifecycle.Problem {
	reader := &secretReader{resolver: r, field: field}

	switch {
	case names.user != "":
		config.User = &syncmaster.User{
			Name:     string(reader.read(ctx, names.user, usernameKey)),
			Password: string(reader.read(ctx, names.user, passwordKey)),
		}
	case names.jwt != "":
		config.JWTSecret = readAndParse(ctx, reader, names.jwt, jwtKey, parseJWTSecret)
	}

	// The source always needs a keyfile and a CA, because the destination connects to it with those.
	isSource := field == sourceField

	hasLogin := names.user != "" || names.jwt != ""
	if isSource || !hasLogin {
		if names.keyfile == "" {
			return invalidSpec("%s.auth.keyfileSecretName is required", field)
		}
		config.Keyfile = readAndParse(ctx, reader, names.keyfile, keyfileKey, syncmaster.ParseKeyfile)
	}

	if isSource || !config.InsecureSkipVerify {
		if names.ca == "" {
			return invalidSpec("%s.tls.caSecretName is required", field)
		}
		config.CA = readAndParse(ctx, reader, names.ca, caKey, syncmaster.ParseCA)
	}
	return reader.firstProblem
}

// parseJWTSecret does not trim the value, because the syncmaster signs with its exact bytes.
func parseJWTSecret(value []byte) ([]byte, error) {
	if len(value) == 0 {
		return nil, errors.New("is empty")
	}
	return value, nil
}

// secretReader reads keys of Secrets, and keeps the first problem. Reading continues after a
// problem, so that the cache holds every Secret that a deletion may need later.
type secretReader struct {
	resolver     Resolver
	field        string
	firstProblem *lifecycle.Problem
}

// read returns the value of a key, or nil after recording a problem.
func (s *secretReader) read(ctx context.Context, name, key string) []byte {
	objectKey := client.ObjectKey{Namespace: s.resolver.Namespace, Name: name}
	data, err := s.resolver.Secrets.Data(ctx, s.resolver.Reader, objectKey)
	if errors.Is(err, secrets.ErrNotFound) {
		s.recordMistake(common.ReasonSecretMissing, "Secret %s does not exist; create it with the key %s", name, key)
		return nil
	}
	if err != nil {
		s.record(failedRead(err))
		return nil
	}

	value, present := data[key]
	if !present {
		s.recordMistake(common.ReasonSecretInvalid, "Secret %s has no key %s; add it", name, key)
	}
	return value
}

// readAndParse returns the parsed value of a key, or the zero value after recording a problem.
func readAndParse[T any](ctx context.Context, s *secretReader, name, key string, parse func([]byte) (T, error)) T {
	value, err := parse(s.read(ctx, name, key))
	if err != nil {
		s.recordMistake(common.ReasonSecretInvalid, "key %s of Secret %s %s; correct it", key, name, err)
	}
	return value
}

// recordMistake records a problem that the user has to fix.
func (s *secretReader) recordMistake(reason, format string, args ...any) {
	s.record(&lifecycle.Problem{Reason: reason, Message: s.field + ": " + fmt.Sprintf(format, args...)})
}

func (s *secretReader) record(problem *lifecycle.Problem) {
	if s.firstProblem == nil {
		s.firstProblem = problem
	}
}
