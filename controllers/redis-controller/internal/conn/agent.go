package conn

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const maxReportSize = 1 << 20

// agentClient has a transport of its own, so that it ignores any proxy in the environment.
var agentClient = &http.Client{
	Timeout:   Timeout,
	Transport: &http.Transport{DisableKeepAlives: true},
}

// FetchReport returns the report of the agent that runs the server at an address.
func (Dialer) FetchReport(ctx context.Context, serverAddress string) (protocol.Report, error) {
	host, port := SplitAddress(serverAddress)
	serverPort, _ := strconv.Atoi(port) // With a malformed address, the request fails.
	url := "http://" + Address(host, serverPort+protocol.AgentPortOffset) + protocol.ReportPath

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return protocol.Report{}, fmt.Errorf("making the request for a report: %w", err)
	}
	response, err := agentClient.Do(request)
	if err != nil {
		return protocol.Report{}, fmt.Errorf("asking the agent for its report: %w", err)
	}
	defer response.Body.Close()

	var report protocol.Report
	if err := json.NewDecoder(io.LimitReader(response.Body, maxReportSize)).Decode(&report); err != nil {
		return report, fmt.Errorf("reading the agent's report: %w", err)
	}
	return report, nil
}

// ListenAsAgent opens the port of the agent whose server has serverPort.
func ListenAsAgent(ctx context.Context, serverPort int) (net.Listener, error) {
	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "tcp", Address("", serverPort+protocol.AgentPortOffset))
	if err != nil {
		return nil, fmt.Errorf("opening the agent's port: %w", err)
	}
	return listener, nil
}

// IsTrusted reports whether the server at an address belongs to the cluster. Any client can appear in
// a master's list of replicas, with an address of its choice, and must not be sent our password there.
func IsTrusted(ctx context.Context, s protocol.Settings, address string) bool {
	host, _ := SplitAddress(address)
	report, err := ToMembers(s).FetchReport(ctx, address)
	if err == nil && hmac.Equal([]byte(report.Identity), []byte(s.IdentityOf(host))) {
		return true
	}

	// A pod that is still to be replaced may have no agent, or one that reports no identity.
	return slices.Contains(Lookup(ctx, s.MembersHost, protocol.RedisPort), address)
}
