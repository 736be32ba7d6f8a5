package dbagent

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
)

const (
	reportPath = "/report"
	forcePath  = "/bootstrap"

	requestTimeout = 2 * time.Second
	maxReportBytes = 64 << 10
)

// newIdentity returns the TLS settings of both ends, from the members' certificate.
func newIdentity(authority, certificate, key []byte) (*tls.Config, error) {
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, fmt.Errorf("reading the members' certificate: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(authority) {
		return nil, errors.New("the authority of the members' certificate is not a certificate")
	}

	return &tls.Config{
		MinVersion:   tls.VersionTLS12,
		Certificates: []tls.Certificate{pair},
		ServerName:   MembersHost,
		RootCAs:      pool,
		ClientCAs:    pool,
		// The kubelet's probe has no certificate.
		ClientAuth: tls.VerifyClientCertIfGiven,
	}, nil
}

func readIdentity() (*tls.Config, error) {
	files := map[string][]byte{}
	for _, name := range []string{"ca.crt", "tls.crt", "tls.key"} {
		var err error
		if files[name], err = os.ReadFile(filepath.Join(MembersFolder, name)); err != nil {
			return nil, fmt.Errorf("reading the members' certificate: %w", err)
		}
	}
	return newIdentity(files["ca.crt"], files["tls.crt"], files["tls.key"])
}

// serveReports serves for as long as the process runs.
func (a *agent) serveReports(ctx context.Context, identity *tls.Config) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+strconv.Itoa(ReportPort))
	if err != nil {
		return fmt.Errorf("opening port %d: %w", ReportPort, err)
	}

	server := &http.Server{Handler: a.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() { log.Print(server.Serve(tls.NewListener(listener, identity))) }()
	return nil
}

func (a *agent) handler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+ReadyPath, func(w http.ResponseWriter, _ *http.Request) {
		if !a.currentReport().Ready {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	routes.HandleFunc("GET "+reportPath, forMembers(func(w http.ResponseWriter, _ *http.Request) {
		if err := json.NewEncoder(w).Encode(a.currentReport()); err != nil {
			log.Printf("Sending the report: %v", err)
		}
	}))
	routes.HandleFunc("POST "+forcePath, forMembers(func(_ http.ResponseWriter, request *http.Request) {
		select {
		case a.forced <- request.URL.Query().Get("consent"):
		default: // The controller asks again.
		}
	}))
	return routes
}

// forMembers refuses a client that does not have the members' certificate.
func forMembers(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if request.TLS == nil || len(request.TLS.VerifiedChains) == 0 {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		handle(w, request)
	}
}

// Client talks to agents.
type Client struct {
	tls *tls.Config
}

// NewClient returns a Client that has the members' certificate.
func NewClient(authority, certificate, key []byte) (*Client, error) {
	identity, err := newIdentity(authority, certificate, key)
	return &Client{tls: identity}, err
}

// Report returns the report of the member at host, which is Silent if that member does not answer there.
func (c *Client) Report(ctx context.Context, member, host string) galera.Report {
	var report galera.Report
	body, err := c.request(ctx, http.MethodGet, host, reportPath)
	// After a pod is replaced, its address can lead to another member.
	if err != nil || json.Unmarshal(body, &report) != nil || report.Name != member {
		return galera.Report{Name: member}
	}
	return report
}

// Force asks a stopped member to start the cluster.
func (c *Client) Force(ctx context.Context, member galera.Report) error {
	_, err := c.request(ctx, http.MethodPost, member.IP, forcePath+"?consent="+url.QueryEscape(member.Consent()))
	return err
}

func (c *Client) request(ctx context.Context, method, host, path string) ([]byte, error) {
	address := "https://" + net.JoinHostPort(host, strconv.Itoa(ReportPort)) + path
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, fmt.Errorf("preparing a request to %s: %w", host, err)
	}

	client := http.Client{
		Timeout:   requestTimeout,
		Transport: &http.Transport{TLSClientConfig: c.tls, DisableKeepAlives: true},
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("asking the agent at %s: %w", host, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the agent at %s answers with status %d", host, response.StatusCode)
	}

	body, err := io.ReadAll(io.LimitReader(response.Body, maxReportBytes))
	if err != nil {
		return nil, fmt.Errorf("reading the answer of the agent at %s: %w", host, err)
	}
	return body, nil
}
