package syncmaster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// maxReplyBytes has room for the status of about 100,000 shards.
	maxReplyBytes      = 32 << 20
	maxErrorReplyBytes = 64 << 10
)

// send makes a call on one endpoint, and returns nil if it succeeded. The reply has to begin within
// headerTimeout, but reading a long one may take until ctx ends.
func (c *Client) send(ctx context.Context, endpoint string, call call, headerTimeout time.Duration) *failure {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	request, err := c.newRequest(ctx, endpoint, call)
	if err != nil {
		return &failure{endpoint: endpoint, text: err.Error()}
	}

	headerTimer := time.AfterFunc(headerTimeout, cancel)
	response, err := c.transport.RoundTrip(request)
	headerTimer.Stop()
	if err != nil {
		return networkFailure(endpoint, err)
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		// The status code is worth reporting even if the body cannot be read.
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorReplyBytes))
		text := errorText(body, c.secretsIn(request, call))
		return &failure{endpoint: endpoint, statusCode: response.StatusCode, text: text}
	}

	if call.decode == nil {
		return nil
	}
	return readReply(endpoint, response.Body, call.decode)
}

func (c *Client) newRequest(ctx context.Context, endpoint string, call call) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, call.method, endpoint+call.path, bytes.NewReader(call.body))
	if err != nil {
		return nil, fmt.Errorf("building the request: %w", err)
	}

	// Without this header, a syncmaster that is not the leader answers 503.
	request.Header.Set("X-Allow-Forward-To-Leader", "true")

	switch {
	case c.config.User != nil:
		request.SetBasicAuth(c.config.User.Name, c.config.User.Password)
	case c.config.JWTSecret != nil:
		// These are the claims that ArangoDB's own client sends.
		claims := jwt.MapClaims{"iss": "arangosync", "server_id": "foo"}
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(c.config.JWTSecret)
		if err != nil {
			return nil, fmt.Errorf("signing the JWT: %w", err)
		}
		request.Header.Set("Authorization", "bearer "+token)
	}
	return request, nil
}

// secretsIn returns the secrets of a request, which a server might quote in its error.
func (c *Client) secretsIn(request *http.Request, call call) []string {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	secrets := append([]string{token}, call.secrets...)
	if c.config.User != nil {
		secrets = append(secrets, c.config.User.Password)
	}
	return secrets
}

// readReply passes the body of a successful reply to decode.
func readReply(endpoint string, reply io.Reader, decode func(body []byte) error) *failure {
	body, err := io.ReadAll(io.LimitReader(reply, maxReplyBytes+1))
	if err != nil {
		return networkFailure(endpoint, err)
	}
	if len(body) > maxReplyBytes {
		return &failure{endpoint: endpoint, text: fmt.Sprintf("the reply is larger than %d MiB", maxReplyBytes>>20)}
	}

	// The decoder accepts null, which would look like the status of an inactive destination.
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return &failure{endpoint: endpoint, text: "the reply is no JSON object; is this a syncmaster?"}
	}
	if err := decode(body); err != nil {
		return &failure{endpoint: endpoint, text: err.Error()}
	}
	return nil
}

// decodeInto returns a decoder that sets target only if it succeeds. So a part of one endpoint's
// reply cannot mix with the reply of the next.
func decodeInto[T any](target *T) func(body []byte) error {
	return func(body []byte) error {
		var decoded T
		if err := json.Unmarshal(body, &decoded); err != nil {
			return unexpectedReply(err.Error())
		}
		*target = decoded
		return nil
	}
}

func unexpectedReply(detail string) error {
	return fmt.Errorf("the reply is not a syncmaster's: %s", Shorten(detail))
}
