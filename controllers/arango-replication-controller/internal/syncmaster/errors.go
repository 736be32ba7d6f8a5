package syncmaster

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
)

const (
	maxTextLength = 200
	redacted      = "[secret]"
)

// failure is why a call failed on one endpoint.
type failure struct {
	endpoint string
	// statusCode is the HTTP status, or 0 if there was no usable answer.
	statusCode int
	// certificateRejected is true if either end refused the other's certificate.
	certificateRejected bool
	text                string
}

func (f *failure) String() string {
	if f.statusCode == 0 {
		return f.endpoint + ": " + f.text
	}
	if f.text == "" {
		return fmt.Sprintf("%s answered %d", f.endpoint, f.statusCode)
	}
	return fmt.Sprintf("%s answered %d: %s", f.endpoint, f.statusCode, f.text)
}

// isFinal reports whether every other endpoint would give the same answer.
func (f *failure) isFinal() bool {
	return f.statusCode >= 400 && f.statusCode < 500 && f.statusCode != http.StatusRequestTimeout
}

// callError is the error of a call, with a failure for each endpoint that matters.
type callError []*failure

// Error sorts the failures, because the endpoints were tried in random order.
func (e callError) Error() string {
	texts := make([]string, len(e))
	for i, failure := range e {
		texts[i] = failure.String()
	}
	slices.Sort(texts)
	return strings.Join(texts, "; ")
}

// HasStatusCode reports whether a syncmaster failed the call with that HTTP status.
func HasStatusCode(err error, statusCode int) bool {
	return anyFailure(err, func(f *failure) bool { return f.statusCode == statusCode })
}

// IsDenied reports whether the call failed because of credentials or certificates.
func IsDenied(err error) bool {
	return anyFailure(err, func(f *failure) bool {
		return f.certificateRejected || f.statusCode == http.StatusUnauthorized || f.statusCode == http.StatusForbidden
	})
}

// IsPermanent reports whether the call will keep failing until a person changes something.
func IsPermanent(err error) bool {
	return IsDenied(err) || HasStatusCode(err, http.StatusBadRequest) || HasStatusCode(err, http.StatusNotFound)
}

// WasAnswered reports whether a syncmaster answered the call, even if only to refuse it.
func WasAnswered(err error) bool {
	if err == nil {
		return true
	}
	return anyFailure(err, func(f *failure) bool { return f.statusCode != 0 || f.certificateRejected })
}

func anyFailure(err error, matches func(*failure) bool) bool {
	failures, _ := errors.AsType[callError](err)
	return slices.ContainsFunc(failures, matches)
}

// networkFailure describes an error of the transport. It leaves out local ports and the current
// time, which differ in every attempt.
func networkFailure(endpoint string, err error) *failure {
	verificationErr, isVerificationErr := errors.AsType[*tls.CertificateVerificationError](err)
	_, isDNSErr := errors.AsType[*net.DNSError](err)
	opErr, isOpErr := errors.AsType[*net.OpError](err)

	result := &failure{endpoint: endpoint}
	switch {
	case isVerificationErr:
		result.text, _, _ = strings.Cut(verificationErr.Err.Error(), ": current time")
		result.certificateRejected = true
	case isDNSErr:
		result.text = "the name does not resolve"
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		result.text = "no answer in time"
	case isOpErr:
		result.text = opErr.Err.Error()
		// This is how crypto/tls reports the server's alert about our certificate.
		result.certificateRejected = opErr.Op == "remote error" && strings.Contains(result.text, "certificate")
	default:
		result.text = err.Error()
	}

	result.text = Shorten(result.text)
	return result
}

// errorText returns the message in the body of an error reply, without any secret that it quotes.
func errorText(body []byte, secrets []string) string {
	text := string(body)
	var reply struct{ Error string }
	if err := json.Unmarshal(body, &reply); err == nil {
		text = reply.Error
	}

	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, redacted)
		}
	}

	// The server may have escaped a key so that none of its lines match, so drop all that follows a PEM header.
	beforePEM, _, quotesPEM := strings.Cut(text, "-----BEGIN")
	if quotesPEM {
		text = beforePEM + redacted
	}
	return Shorten(text)
}

// Shorten turns a server's text into one short line of valid UTF-8.
func Shorten(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxTextLength {
		text = text[:maxTextLength] + "..."
	}
	return strings.ToValidUTF8(text, "")
}
