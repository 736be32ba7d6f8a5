// Package broker talks to RabbitMQ: to the management API of a cluster (management.go), and over AMQP to move queued
// messages from one broker to another (move.go). Its errors are fit for a condition's message.
package broker

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/flotilla/flotilla/libs/kit/certs"
)

const (
	// ManagementPort serves the management API, with the certificate that the nodes share.
	ManagementPort = 15671
	// NodesHost is a name in that certificate.
	NodesHost = "rabbitmq-node"

	timeout      = 8 * time.Second
	maxBodyBytes = 16 << 20
)

// ErrRefused means that the server does not accept the login.
var ErrRefused = errors.New("refuses the login")

// Login is a user's name and password.
type Login struct {
	Username string
	Password string
}

// Management is the management API of one node, or of any behind a Service.
type Management struct {
	Host  string
	Admin Login
	// Authority verifies the nodes' certificate.
	Authority []byte
}

// Policy sets options for the queues whose names match.
type Policy struct {
	Name       string           `json:"name"`
	Vhost      string           `json:"vhost"`
	Pattern    string           `json:"pattern"`
	ApplyTo    string           `json:"apply-to"`
	Priority   int              `json:"priority"`
	Definition map[string]int64 `json:"definition"`
}

// Permission gives a user the right to do anything in a virtual host.
type Permission struct {
	User      string `json:"user"`
	Vhost     string `json:"vhost"`
	Configure string `json:"configure"`
	Write     string `json:"write"`
	Read      string `json:"read"`
}

// AllRights returns a Permission without limits.
func AllRights(user, vhost string) Permission {
	return Permission{User: user, Vhost: vhost, Configure: ".*", Write: ".*", Read: ".*"}
}

// ExpireUnusedQueues removes the durable queues that each pod of an OpenStack daemon leaves behind. Notifications are
// exempt, since they wait for their consumer.
func ExpireUnusedQueues(vhost string) Policy {
	const week = 7 * 24 * time.Hour
	return Policy{
		Name:    "unused-queues",
		Vhost:   vhost,
		Pattern: "^(?!.*notifications)",
		ApplyTo: "queues",
		// Any policy that the user adds takes precedence.
		Priority:   -1,
		Definition: map[string]int64{"expires": week.Milliseconds()},
	}
}

// keepNotifications lifts the limit of 20 deliveries that a quorum queue has by default. Ceilometer puts an event back
// for as long as it cannot publish it.
func keepNotifications(vhost string) Policy {
	return Policy{
		Name:       "notifications",
		Vhost:      vhost,
		Pattern:    "notifications",
		ApplyTo:    "queues",
		Priority:   -1,
		Definition: map[string]int64{"delivery-limit": -1},
	}
}

// EnsureVirtualHost creates a virtual host, and a user who can use only that. It writes nothing if endpoint, which
// leads to the virtual host, already accepts that user.
func (m Management) EnsureVirtualHost(ctx context.Context, endpoint Endpoint) error {
	if endpoint.LogIn() == nil {
		return nil
	}

	name := url.PathEscape(endpoint.VirtualHost)
	user := url.PathEscape(endpoint.Login.Username)
	if err := put(ctx, m, "/vhosts/"+name, struct{}{}); err != nil {
		return err
	}
	for _, policy := range []Policy{ExpireUnusedQueues(endpoint.VirtualHost), keepNotifications(endpoint.VirtualHost)} {
		if err := put(ctx, m, "/policies/"+name+"/"+policy.Name, policy); err != nil {
			return err
		}
	}
	if err := put(ctx, m, "/users/"+user, map[string]string{"password": endpoint.Login.Password, "tags": ""}); err != nil {
		return err
	}
	return put(ctx, m, "/permissions/"+name+"/"+user, AllRights(endpoint.Login.Username, endpoint.VirtualHost))
}

// DeleteUser also closes the user's connections.
func (m Management) DeleteUser(ctx context.Context, name string) error {
	status, _, err := m.request(ctx, http.MethodDelete, "/users/"+url.PathEscape(name), nil)
	if status == http.StatusNotFound {
		return nil
	}
	return err
}

// RunningNodes returns how many nodes of its cluster a node sees running, itself included.
func (m Management) RunningNodes(ctx context.Context) (int, error) {
	_, body, err := m.request(ctx, http.MethodGet, "/nodes?columns=name,running", nil)
	if err != nil {
		return 0, err
	}

	var nodes []struct {
		Running bool `json:"running"`
	}
	if err := json.Unmarshal(body, &nodes); err != nil {
		return 0, errors.New("does not list its nodes")
	}
	running := 0
	for _, node := range nodes {
		if node.Running {
			running++
		}
	}
	return running, nil
}

// IsIndispensable reports whether some queue would lose its majority without this node.
func (m Management) IsIndispensable(ctx context.Context) (bool, error) {
	status, _, err := m.request(ctx, http.MethodGet, "/health/checks/node-is-quorum-critical", nil)
	if status == http.StatusServiceUnavailable {
		return true, nil
	}
	return false, err
}

func put[T any](ctx context.Context, m Management, path string, value T) error {
	// Callers pass plain data, which always encodes.
	body, _ := json.Marshal(value)
	_, _, err := m.request(ctx, http.MethodPut, path, body)
	return err
}

func (m Management) request(ctx context.Context, method, path string, body []byte) (int, []byte, error) {
	address := "https://" + net.JoinHostPort(m.Host, strconv.Itoa(ManagementPort)) + "/api" + path
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return 0, nil, fmt.Errorf("preparing %s %s: %w", method, path, err)
	}
	request.SetBasicAuth(m.Admin.Username, m.Admin.Password)
	request.Header.Set("Content-Type", "application/json")

	verified := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: NodesHost, RootCAs: certs.Pool(m.Authority)}
	return send(request, verified)
}

// send returns an error for any status but a success. It leaves out the causes, which differ at each try.
func send(request *http.Request, config *tls.Config) (int, []byte, error) {
	client := http.Client{Timeout: timeout, Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
	silent := fmt.Errorf("does not answer on port %s", request.URL.Port())

	response, err := client.Do(request)
	if err != nil {
		return 0, nil, silent
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))

	switch status := response.StatusCode; {
	case err != nil:
		return 0, nil, silent
	case status == http.StatusUnauthorized:
		return status, nil, ErrRefused
	case status >= http.StatusMultipleChoices:
		return status, nil, fmt.Errorf("answers %s %s with status %d", request.Method, request.URL.Path, status)
	default:
		return status, answer, nil
	}
}
