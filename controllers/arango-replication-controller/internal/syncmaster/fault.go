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

const maxText = 200

// Fault is why one endpoint failed a call.
type Fault struct {
	Endpoint string
	// Code is the HTTP status, or 0 if there was no usable answer.
	Code int
	// Distrust is true when either end refused the other's certificate.
	Distrust bool
	Text     string
}

func (f *Fault) String() string {
	if f.Code == 0 {
		return f.Endpoint + ": " + f.Text
	}
	return strings.TrimSuffix(fmt.Sprintf("%s answered %d: %s", f.Endpoint, f.Code, f.Text), ": ")
}

// final is true for an answer that every endpoint would give.
func (f *Fault) final() bool {
	return f.Code >= 400 && f.Code < 500 && f.Code != http.StatusRequestTimeout
}

// Faults is the error of a call.
type Faults []*Fault

// Error does not depend on the order in which endpoints were tried.
func (f Faults) Error() string {
	texts := make([]string, len(f))
	for i, fault := range f {
		texts[i] = fault.String()
	}
	slices.Sort(texts)
	return strings.Join(texts, "; ")
}

// Is reports whether a syncmaster answered the call with that status.
func Is(err error, code int) bool {
	return matches(err, func(f *Fault) bool { return f.Code == code })
}

// Denied reports whether a syncmaster was reached, but credentials or certificates stood in the way.
func Denied(err error) bool {
	return matches(err, func(f *Fault) bool {
		return f.Distrust || f.Code == http.StatusUnauthorized || f.Code == http.StatusForbidden
	})
}

// Reached reports whether a syncmaster answered the call at all, if only to refuse it.
func Reached(err error) bool {
	return err == nil || matches(err, func(f *Fault) bool { return f.Code != 0 || f.Distrust })
}

// Lasting reports whether the call will fail until a person changes something.
func Lasting(err error) bool {
	return Denied(err) || Is(err, http.StatusBadRequest) || Is(err, http.StatusNotFound)
}

func matches(err error, match func(*Fault) bool) bool {
	faults, _ := errors.AsType[Faults](err)
	return slices.ContainsFunc(faults, match)
}

// networkFault leaves out ports and clock times, which differ in every attempt and
// would have status written as often.
func networkFault(endpoint string, err error) *Fault {
	fault := &Fault{Endpoint: endpoint, Text: err.Error()}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		fault.Distrust = true
		fault.Text, _, _ = strings.Cut(untrusted.Err.Error(), ": current time")
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		fault.Text = "the name does not resolve"
	} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		fault.Text = "no answer in time"
	} else if failed, ok := errors.AsType[*net.OpError](err); ok {
		fault.Text = failed.Err.Error()
		fault.Distrust = failed.Op == "remote error" && strings.Contains(fault.Text, "certificate")
	}
	fault.Text = Clip(fault.Text)
	return fault
}

func (c *Client) secrets(request *http.Request, call call) []string {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	secrets := append([]string{token}, call.secrets...)
	if c.config.User != nil {
		secrets = append(secrets, c.config.User.Password)
	}
	return secrets
}

// errorText returns a server's complaint, which ends up in status and events.
func errorText(body []byte, secrets []string) string {
	text := string(body)
	var complaint struct{ Error string }
	if json.Unmarshal(body, &complaint) == nil {
		text = complaint.Error
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	// However the server has escaped a key that it quotes.
	if before, _, quotes := strings.Cut(text, "-----BEGIN"); quotes {
		text = before + "[secret]"
	}
	return Clip(text)
}

// Clip makes a server's text one short line.
func Clip(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxText {
		text = text[:maxText] + "..."
	}
	return strings.ToValidUTF8(text, "")
}
