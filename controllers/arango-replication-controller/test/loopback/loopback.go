// Package loopback runs syncmaster doubles inside a Ginkgo test's process. Each listens on the
// loopback interface, and [Dial] finds it under the host names that it would have in a cluster.
package loopback

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/kit/syncmap"
)

// listeners maps the host and port in a double's URL to the address on which it really listens.
var listeners syncmap.Map[string, string]

// Dial connects to a running double. Any other address fails as a name that does not resolve.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	localAddress, found := listeners.Load(address)
	if !found {
		return nil, &net.DNSError{Err: "no such host", Name: address, IsNotFound: true}
	}

	var dialer net.Dialer
	connection, err := dialer.DialContext(ctx, network, localAddress)
	if err != nil {
		return nil, fmt.Errorf("connecting to the double %s: %w", address, err)
	}
	return connection, nil
}

// Syncmaster is a running double.
type Syncmaster struct {
	*double.Datacenter
	double.Keys
	// URL is the endpoint that it advertises.
	URL string
}

// Start runs a double until the spec ends. It can be reached at all of urls, and advertises the first.
func Start(tickInterval time.Duration, urls ...string) *Syncmaster {
	GinkgoHelper()
	ctx, cancel := context.WithCancel(context.Background())
	DeferCleanup(cancel)

	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())

	var hostnames []string
	for _, address := range urls {
		parsed, err := url.Parse(address)
		Expect(err).NotTo(HaveOccurred())
		hostnames = append(hostnames, parsed.Hostname())

		listeners.Store(parsed.Host, listener.Addr().String())
		DeferCleanup(func() { listeners.Delete(parsed.Host) })
	}

	master := &Syncmaster{
		Datacenter: double.New(hostnames[0], urls[:1], double.NetworkLink(Dial)),
		Keys:       double.NewKeys(hostnames...),
		URL:        urls[0],
	}
	go func() {
		defer GinkgoRecover()
		Expect(master.Serve(ctx, listener, master.Keys, tickInterval)).To(Succeed())
	}()
	return master
}

// OverrideAnswer makes the double give a fixed answer to one call. It replaces any earlier override.
func (s *Syncmaster) OverrideAnswer(call string, code int, body string) {
	s.EditBehaviour(func(b *double.Behaviour) {
		b.Answers = map[string]double.Answer{call: {Code: code, Body: body}}
	})
}

// ClearOverride makes the double answer normally again.
func (s *Syncmaster) ClearOverride() {
	s.EditBehaviour(func(b *double.Behaviour) { b.Answers = nil })
}
