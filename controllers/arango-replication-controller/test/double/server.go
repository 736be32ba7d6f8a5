package double

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	// expectedClaims is the payload of the JWT that ArangoDB's own client sends.
	expectedClaims = `{"iss":"arangosync","server_id":"foo"}`
	// hungRecheck is how often a hung request looks whether the behaviour has changed.
	hungRecheck = 20 * time.Millisecond
)

// Serve serves the API over TLS, and calls Tick once in each tickInterval, until ctx ends.
func (d *Datacenter) Serve(ctx context.Context, listener net.Listener, keys Keys, tickInterval time.Duration) error {
	certificate, err := tls.X509KeyPair(keys.Server, keys.Server)
	if err != nil {
		return fmt.Errorf("loading the server's keyfile: %w", err)
	}
	clientCAs := x509.NewCertPool()
	clientCAs.AppendCertsFromPEM(keys.CA)

	server := &http.Server{
		Handler:           d.authenticatingHandler(keys),
		ReadHeaderTimeout: time.Minute,
		TLSConfig: &tls.Config{
			Certificates: []tls.Certificate{certificate},
			ClientCAs:    clientCAs,
			ClientAuth:   tls.VerifyClientCertIfGiven,
		},
		// Tests cause failed handshakes on purpose.
		ErrorLog: log.New(io.Discard, "", 0),
	}

	go func() {
		defer server.Close()
		for ctx.Err() == nil {
			time.Sleep(tickInterval)
			d.Tick()
		}
	}()

	err = server.ServeTLS(listener, "", "")
	if !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serving the API: %w", err)
	}
	return nil
}

func (d *Datacenter) authenticatingHandler(keys Keys) http.HandlerFunc {
	return func(writer http.ResponseWriter, request *http.Request) {
		d.simulateOutage(request.Context())

		method, authenticated := keys.authenticate(request)
		if !authenticated {
			http.Error(writer, `{"error":"unauthorized"}`, http.StatusUnauthorized)
			return
		}
		if request.URL.Path == messagePath {
			d.serveMessage(writer, request)
			return
		}

		d.EditState(func(state *State) { state.Authenticated = method })
		d.ServeHTTP(writer, request)
	}
}

// simulateOutage applies the behaviours Dead, Hung and Delay to a request.
func (d *Datacenter) simulateOutage(ctx context.Context) {
	for {
		behaviour := d.Behaviour()
		if behaviour.Dead {
			dropConnection()
		}
		if !behaviour.Hung {
			time.Sleep(behaviour.Delay)
			return
		}
		if ctx.Err() != nil {
			dropConnection()
		}
		time.Sleep(hungRecheck)
	}
}

// dropConnection ends the current request without an answer. It does not return.
func dropConnection() {
	panic(http.ErrAbortHandler)
}

// serveMessage is the receiving end of NetworkLink.
func (d *Datacenter) serveMessage(writer http.ResponseWriter, request *http.Request) {
	var message Message
	if err := json.NewDecoder(request.Body).Decode(&message); err != nil {
		dropConnection()
	}
	reply, err := d.Receive(message)
	if err != nil {
		dropConnection()
	}
	if err := json.NewEncoder(writer).Encode(reply); err != nil {
		dropConnection()
	}
}

// authenticate returns the way in which a request logs in, and whether that succeeds.
func (k Keys) authenticate(request *http.Request) (method string, ok bool) {
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	switch strings.ToLower(scheme) {
	case "":
		return "certificate", len(request.TLS.VerifiedChains) > 0
	case "basic":
		user, password, _ := request.BasicAuth()
		return "basic", user == k.User && password == k.Password
	case "bearer":
		return "jwt", k.isValidJWT(token)
	default:
		return "", false
	}
}

// isValidJWT checks an HS256 token by hand, so as not to depend on the library that the client uses.
func (k Keys) isValidJWT(token string) bool {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return false
	}
	header, payload, signature := parts[0], parts[1], parts[2]

	mac := hmac.New(sha256.New, k.JWTSecret)
	mac.Write([]byte(header + "." + payload))
	if signature != base64.RawURLEncoding.EncodeToString(mac.Sum(nil)) {
		return false
	}

	claims, err := base64.RawURLEncoding.DecodeString(payload)
	return err == nil && string(claims) == expectedClaims
}
