package syncmaster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"time"
)

const (
	// DefaultTimeout is how long a call may take, for all endpoints together.
	DefaultTimeout = 15 * time.Second
	// slowCallFactor multiplies the timeout of a slow call.
	slowCallFactor = 3
	// maxTimeoutShares limits into how many parts the timeout is divided. With many endpoints, an
	// equal share would be too short for any of them.
	maxTimeoutShares = 3
)

// DialFunc opens a connection.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// Config says how to reach the syncmasters of one datacenter.
type Config struct {
	// Endpoints are URLs as NormalizeURL returns them.
	Endpoints []string

	// The client authenticates with the first of these three that is set.
	User      *User
	JWTSecret []byte
	Keyfile   *Keyfile

	// CA holds the only certificate authorities that are trusted, in PEM.
	CA                 []byte
	InsecureSkipVerify bool

	// Timeout, if set, replaces DefaultTimeout.
	Timeout time.Duration
	// Dial, if set, replaces the network. It is for tests.
	Dial DialFunc
	// Transport, if set, replaces both the network and TLS. It is for tests.
	Transport http.RoundTripper
}

// User is an ArangoDB user.
type User struct {
	Name     string
	Password string
}

// Client calls the syncmasters of one datacenter. It is not safe for concurrent use.
type Client struct {
	// PreferredEndpoint is tried first. Each call sets it to the endpoint that answered.
	PreferredEndpoint string

	config Config
	// transport is used without an http.Client, which would follow redirects. A redirect could send
	// the source's private key to any host.
	transport http.RoundTripper
}

// New returns a client. It keeps no connection between calls, so it does not have to be closed.
func New(config Config) *Client {
	if config.Timeout == 0 {
		config.Timeout = DefaultTimeout
	}

	transport := config.Transport
	if transport == nil {
		transport = &http.Transport{
			TLSClientConfig:   newTLSConfig(config),
			DialContext:       config.Dial,
			DisableKeepAlives: true,
		}
	}
	return &Client{config: config, transport: transport}
}

func newTLSConfig(config Config) *tls.Config {
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM(config.CA)

	tlsConfig := &tls.Config{
		MinVersion:         tls.VersionTLS12,
		RootCAs:            authorities,
		InsecureSkipVerify: config.InsecureSkipVerify,
	}
	if config.User == nil && config.JWTSecret == nil && config.Keyfile != nil {
		// Go withholds the field Certificates from a server that asks for other authorities.
		tlsConfig.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return &config.Keyfile.keyPair, nil
		}
	}
	return tlsConfig
}

// call describes one API call.
type call struct {
	method string
	path   string
	body   []byte
	// decode receives the body of a successful reply. If it is nil, the body is not read.
	decode func(body []byte) error
	// slow gives the call more time.
	slow bool
	// secrets are the parts of body that an error must not repeat.
	secrets []string
}

// do tries a call on one endpoint after another, until one succeeds or refuses it for good.
func (c *Client) do(ctx context.Context, call call) error {
	endpoints := c.orderedEndpoints()
	if len(endpoints) == 0 {
		return errors.New("no endpoint is known")
	}

	timeout := c.config.Timeout
	if call.slow {
		timeout *= slowCallFactor
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	headerTimeout := timeout / time.Duration(min(len(endpoints), maxTimeoutShares))

	var failures callError
	for _, endpoint := range endpoints {
		failure := c.send(ctx, endpoint, call, headerTimeout)
		if failure == nil {
			c.PreferredEndpoint = endpoint
			return nil
		}
		if failure.isFinal() {
			c.PreferredEndpoint = endpoint
			return callError{failure}
		}

		if c.PreferredEndpoint == endpoint {
			c.PreferredEndpoint = ""
		}
		if ctx.Err() != nil && len(endpoints) > maxTimeoutShares {
			// The endpoints are not named, because which of them were tried is random.
			return errors.New("the endpoints that were tried did not answer in time")
		}
		failures = append(failures, failure)
	}
	return failures
}

// orderedEndpoints returns the preferred endpoint first, and the others in random order.
func (c *Client) orderedEndpoints() []string {
	endpoints := slices.Clone(c.config.Endpoints)
	swap := func(i, j int) {
		endpoints[i], endpoints[j] = endpoints[j], endpoints[i]
	}
	rand.Shuffle(len(endpoints), swap)

	preferred := slices.Index(endpoints, c.PreferredEndpoint)
	if preferred > 0 {
		swap(0, preferred)
	}
	return endpoints
}
