package conn

import (
	"context"
	"crypto/hmac"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const maxReportSize = 1 << 20

// FetchReport returns the report of the agent that runs the server at an address.
func (d Dialer) FetchReport(ctx context.Context, serverAddress string) (protocol.Report, error) {
	return fetch[protocol.Report](ctx, d, serverAddress)
}

// FetchTransfer is FetchReport for a pod that archives, restores or imports.
func (d Dialer) FetchTransfer(ctx context.Context, address string) (protocol.Transfer, error) {
	return fetch[protocol.Transfer](ctx, d, address)
}

func fetch[Report protocol.Report | protocol.Transfer](ctx context.Context, d Dialer, address string) (Report, error) {
	host, port := SplitAddress(address)
	serverPort, _ := strconv.Atoi(port) // With a malformed address, the request fails.
	url := "http://" + Address(host, serverPort+protocol.AgentPortOffset) + protocol.ReportPath

	var report Report
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return report, fmt.Errorf("making the request for a report: %w", err)
	}
	response, err := d.agentClient().Do(request)
	if err != nil {
		return report, fmt.Errorf("asking the agent for its report: %w", err)
	}
	defer response.Body.Close()

	if err := json.NewDecoder(io.LimitReader(response.Body, maxReportSize)).Decode(&report); err != nil {
		return report, fmt.Errorf("reading the agent's report: %w", err)
	}
	return report, nil
}

// agentClient has a transport of its own, so that it ignores any proxy in the environment. The dialer decides
// whether the connection has TLS, whatever the URL's scheme is.
func (d Dialer) agentClient() *http.Client {
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return d.DialSocket(ctx, address)
		},
	}
	return &http.Client{Timeout: Timeout, Transport: transport}
}

// ListenAsAgent opens the port of an agent. It serves both plaintext, which the kubelet's probes use, and TLS with
// the configuration that config returns.
func ListenAsAgent(ctx context.Context, address string, config func() *tls.Config) (net.Listener, error) {
	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("opening the agent's port: %w", err)
	}
	return agentListener{Listener: listener, ctx: ctx, config: config}, nil
}

type agentListener struct {
	net.Listener
	ctx    context.Context
	config func() *tls.Config
}

// Accept leaves the wait for the client to the connection's first read, so that a silent client delays no other.
func (l agentListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err //nolint:wrapcheck // An http.Server looks at the type of the error, to decide whether to go on.
	}

	accept := sync.OnceValues(func() (*Accepted, error) { return Accept(l.ctx, socket, l.config) })
	return agentConn{Conn: socket, accept: accept}, nil
}

type agentConn struct {
	net.Conn
	accept func() (*Accepted, error)
}

func (c agentConn) Read(buffer []byte) (int, error) {
	accepted, err := c.accept()
	if err != nil {
		return 0, io.EOF
	}
	return accepted.Read(buffer)
}

func (c agentConn) Write(buffer []byte) (int, error) {
	accepted, err := c.accept()
	if err != nil {
		return 0, err
	}
	return accepted.Write(buffer) //nolint:wrapcheck // It is the connection's own error.
}

// IsTrusted reports whether the server at an address belongs to the cluster. Any client can appear in
// a master's list of replicas, with an address of its choice, and must not be sent our password there.
func IsTrusted(ctx context.Context, s protocol.Settings, address string) bool {
	_, trusted, _ := FetchTrustedReport(ctx, s, address)
	return trusted
}

// FetchTrustedReport is FetchReport and IsTrusted in one. A server can be trusted although its agent gave an error.
func FetchTrustedReport(
	ctx context.Context, s protocol.Settings, address string,
) (report protocol.Report, trusted bool, err error) {
	host, _ := SplitAddress(address)
	report, err = ToMembers(s).FetchReport(ctx, address)
	if err == nil && hmac.Equal([]byte(report.Identity), []byte(s.IdentityOf(host))) {
		return report, true, nil
	}

	// A pod that is still to be replaced may have no agent, or one that reports no identity.
	return report, slices.Contains(Lookup(ctx, s.MembersHost, protocol.RedisPort), address), err
}
