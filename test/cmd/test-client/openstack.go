package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/flotilla/flotilla/test/internal/load"
)

const (
	cloudTimeout = 12 * time.Second
	// cloudRetryDelay is the default of keystoneauth.
	cloudRetryDelay = 500 * time.Millisecond
	cloudPause      = 500 * time.Millisecond
)

// cloudKind is a kind of object that the client creates.
type cloudKind struct {
	api string
	// path creates one, and listPath lists all.
	path, listPath string
	// body has %q for the name.
	body string
}

var cloudKinds = map[string]cloudKind{
	"projects": {"identity", "/v3/projects", "/v3/projects", `{"project": {"name": %q}}`},
	"networks": {"network", "/v2.0/networks", "/v2.0/networks?fields=name", `{"network": {"name": %q}}`},
	"images":   {"image", "/v2/images", "/v2/images?limit=1000", `{"name": %q}`},
}

type cloudClient struct {
	settings load.CloudSettings
	http     *http.Client
	token    string
	result   load.CloudResult
	// created has the names of what was acknowledged, by kind.
	created map[string][]string
}

// writeCloud issues tokens and creates objects through the proxy at address, until standard input ends. It then looks
// for all that were acknowledged, and prints a load.CloudResult.
func writeCloud(ctx context.Context, address string) error {
	c := cloudClient{created: map[string][]string{}}
	if err := json.NewDecoder(os.Stdin).Decode(&c.settings); err != nil {
		return fmt.Errorf("reading the settings: %w", err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.settings.Authority)
	c.http = &http.Client{Timeout: cloudTimeout, Transport: &http.Transport{
		TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}}

	running, stop := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Any end of the input means stop.
		stop()
	}()

	if err := c.logIn(ctx); err != nil {
		return err
	}
	fmt.Println("writing")
	for running.Err() == nil {
		c.attempt(func() error { return c.logIn(ctx) })
		for name := range cloudKinds {
			c.create(ctx, name)
		}
		time.Sleep(cloudPause)
	}

	if err := c.countLost(ctx); err != nil {
		return err
	}
	if err := json.NewEncoder(os.Stdout).Encode(c.result); err != nil {
		return fmt.Errorf("printing the result: %w", err)
	}
	return nil
}

// attempt makes a request with one retry, and reports whether it succeeded.
func (c *cloudClient) attempt(request func() error) bool {
	c.result.Requests++
	first := request()
	if first == nil {
		return true
	}

	c.result.Retried++
	time.Sleep(cloudRetryDelay)
	second := request()
	if second != nil {
		failure := load.CloudFailure{At: time.Now(), Cause: first.Error() + "; then " + second.Error()}
		c.result.Failures = append(c.result.Failures, failure)
	}
	return second == nil
}

func (c *cloudClient) logIn(ctx context.Context) error {
	const body = `{"auth": {
		"identity": {
			"methods": ["password"],
			"password": {"user": {"name": "admin", "domain": {"id": "default"}, "password": %q}}
		},
		"scope": {"project": {"name": "admin", "domain": {"id": "default"}}}}}`

	header, _, err := c.send(ctx, http.MethodPost, "identity", "/v3/auth/tokens", fmt.Sprintf(body, c.settings.Password))
	if err == nil {
		c.token = header.Get("X-Subject-Token")
	}
	return err
}

func (c *cloudClient) create(ctx context.Context, kindName string) {
	kind := cloudKinds[kindName]
	var name string
	acknowledged := c.attempt(func() error {
		// The first attempt may have worked after all, so the second takes another name.
		name = rand.Text()
		_, _, err := c.send(ctx, http.MethodPost, kind.api, kind.path, fmt.Sprintf(kind.body, name))
		return err
	})
	if acknowledged {
		c.result.Acknowledged++
		c.created[kindName] = append(c.created[kindName], name)
	}
}

func (c *cloudClient) countLost(ctx context.Context) error {
	c.http.Timeout = time.Minute
	for kindName, names := range c.created {
		kind := cloudKinds[kindName]
		_, list, err := c.send(ctx, http.MethodGet, kind.api, kind.listPath, "")
		if err != nil {
			return err
		}
		for _, name := range names {
			if !bytes.Contains(list, []byte(name)) {
				c.result.Lost++
			}
		}
	}
	return nil
}

func (c *cloudClient) send(ctx context.Context, method, api, path, body string) (http.Header, []byte, error) {
	address := "https://" + api + "." + c.settings.Domain + path
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader([]byte(body)))
	if err != nil {
		return nil, nil, fmt.Errorf("preparing a request: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	if path != "/v3/auth/tokens" {
		request.Header.Set("X-Auth-Token", c.token)
	}

	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, fmt.Errorf("asking %s: %w", api, errors.Unwrap(err))
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the answer of %s: %w", api, err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, nil, fmt.Errorf("%s answers %s with status %d: %.100s", api, path, response.StatusCode, answer)
	}
	return response.Header, answer, nil
}
