package agent

import (
	"context"
	"net"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/front"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// baseFrontConfig relays the clients that the settings allow to the local server.
func (a *agent) baseFrontConfig() front.Config {
	local := a.localAddress
	return front.Config{
		TLS:            a.frontTLS,
		AllowPlaintext: a.settings.TLS.Stage != protocol.TLSRequired,
		Dial: func(ctx context.Context, _ front.Client) (net.Conn, error) {
			return conn.Dialer{}.DialSocket(ctx, local)
		},
	}
}

// openFront has the agent listen on the server's port. If it already does, only the configuration changes.
func (a *agent) openFront(ctx context.Context, config front.Config) error {
	if open := a.front.Load(); open != nil {
		open.Configure(config)
		return nil
	}

	opened, err := front.Listen(ctx, a.listenAddress, config)
	if err != nil {
		return err
	}
	a.front.Store(opened)
	return nil
}

func (a *agent) configureFront(config front.Config) {
	if open := a.front.Load(); open != nil {
		open.Configure(config)
	}
}

func (a *agent) closeFront() {
	if open := a.front.Swap(nil); open != nil {
		open.Close()
	}
}

func (a *agent) disconnectRelayed(matches func(front.Client) bool) {
	if open := a.front.Load(); open != nil {
		open.Disconnect(matches)
	}
}

// relayedSentinels returns the addresses of the clients of the front that claim to be Sentinels.
func (a *agent) relayedSentinels() []string {
	open := a.front.Load()
	if open == nil {
		return nil
	}

	var addresses []string
	for _, ip := range open.IPsOf(protocol.SentinelUser) {
		addresses = append(addresses, conn.Address(ip, protocol.SentinelPort))
	}
	return addresses
}
