package agent

import (
	"context"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/front"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/shardcore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// The table in shardcore/ports.go shows who listens where.

const (
	announcedPortSetting    = "cluster-announce-port"
	announcedTLSPortSetting = "cluster-announce-tls-port"
)

func (m *shardMember) peerPort() int {
	return shardcore.PeerPort(m.settings.TLS.Stage, m.bus)
}

// hasSettledBus is false while the bus is on its way to being secure.
func (m *shardMember) hasSettledBus() bool {
	return m.bus == protocol.BusSecure || !shardcore.WantsSecureBus(m.settings)
}

// advanceBus takes the next step towards a secure bus, if one is due.
func (m *shardMember) advanceBus(ctx context.Context) {
	if m.hasSettledBus() {
		return
	}
	next := shardcore.NextBusStep(m.bus, m.observeNodes(ctx, shardcore.Reachable(m.state.Nodes)))
	if next != m.bus {
		log.Printf("Securing the bus: step %d of %d", next, protocol.BusSecure)
		m.bus = next
	}
}

// servesClientTLS is true if the server itself speaks TLS to clients. Otherwise its TLS is for its peers alone.
func (m *shardMember) servesClientTLS() bool {
	return m.settings.TLS.Stage == protocol.TLSRequired
}

// listeners returns the ports that the server is to listen on, and whether the agent listens on RedisPort.
func (m *shardMember) listeners() (settings map[string]string, relayed bool) {
	settings, relayed = m.portSettings(false)
	if m.bus >= protocol.BusPrepared && !m.servesClientTLS() {
		settings["tls-port"] = strconv.Itoa(protocol.PeerPort)
	}
	return settings, relayed
}

func (m *shardMember) peerFile() string {
	return filepath.Join(m.runDir, "peer.pem")
}

// renewPeerCredentials follows the system password, which changes if the settings' Secret has been lost.
func (m *shardMember) renewPeerCredentials() error {
	if m.peerPassword == m.settings.SystemPassword {
		return nil
	}

	credentials, err := m.settings.PeerCredentials()
	if err != nil {
		return err
	}
	if err := os.WriteFile(m.peerFile(), []byte(newTLSFiles(credentials, "").identity), 0o600); err != nil {
		return fmt.Errorf("writing the peers' certificate: %w", err)
	}
	m.peerCredentials = credentials
	m.peerPassword = m.settings.SystemPassword
	return nil
}

// transportSettings returns how the server connects to its peers, and tells them to connect to it.
func (m *shardMember) transportSettings() map[string]string {
	switched := yesOrNo(m.bus >= protocol.BusSwitched)
	settings := map[string]string{
		"tls-cluster":          switched,
		tlsReplicationSetting:  switched,
		"tls-client-cert-file": m.peerFile(),
		"tls-client-key-file":  m.peerFile(),
		// The bus needs a certificate whatever this says.
		"tls-auth-clients": yesOrNo(!m.servesClientTLS() || m.settings.TLS.ClientCertificates),

		"cluster-announce-bus-port": strconv.Itoa(protocol.BusPort),
		announcedPortSetting:        m.port(),
		announcedTLSPortSetting:     strconv.Itoa(m.peerPort()),
	}
	maps.Copy(settings, tlsFileSettings(m.runDir))

	if m.bus != protocol.BusSecure && !m.program.atLeast(7, 2) && m.settings.TLS.Stage == protocol.TLSOff {
		// Such a server would add this port to its messages when tls-cluster is turned on, and so lose its links.
		settings[announcedPortSetting] = "0"
	}
	return settings
}

// wantedFiles trusts the clients' authority from the first stage on, before any peer presents a certificate of it.
func (m *shardMember) wantedFiles() tlsFiles {
	settings := m.settings.TLS
	authorities := settings.Authorities()
	if !m.servesClientTLS() || !settings.ClientCertificates {
		// Or whoever has a certificate from that authority could join the bus.
		authorities = trustedForServers(authorities)
	}

	identity := m.peerCredentials
	if m.servesClientTLS() {
		identity = settings.Current
	}
	return newTLSFiles(identity, m.peerCredentials.Authority+authorities)
}

// trustedForServers marks authorities so that OpenSSL accepts their certificates from servers, but not from clients:
// https://docs.openssl.org/3.0/man1/openssl-x509/#trust-settings
func trustedForServers(authorities string) string {
	serverAuth := asn1.ObjectIdentifier{1, 3, 6, 1, 5, 5, 7, 3, 1}
	type trustSettings struct{ Trusted []asn1.ObjectIdentifier }
	trust, _ := asn1.Marshal(trustSettings{Trusted: []asn1.ObjectIdentifier{serverAuth}}) // It is a constant.

	var marked []byte
	for block, rest := pem.Decode([]byte(authorities)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			trusted := &pem.Block{Type: "TRUSTED CERTIFICATE", Bytes: slices.Concat(block.Bytes, trust)}
			marked = append(marked, pem.EncodeToMemory(trusted)...)
		}
	}
	return string(marked)
}

// preparePorts writes the certificates for a server that is about to start, and returns its settings for the ports.
func (m *shardMember) preparePorts() (map[string]string, error) {
	if err := m.renewPeerCredentials(); err != nil {
		return nil, err
	}
	m.portState = portState{tls: m.settings.TLS, files: m.wantedFiles()}
	if err := m.portState.files.write(m.runDir); err != nil {
		return nil, err
	}

	settings, _ := m.listeners()
	maps.Copy(settings, m.transportSettings())

	// Redis 6 puts the bus 10,000 above the port that it starts with, and tells clients for ever that it is itself at
	// the port that it first announced. So it starts on RedisPort, and the first poll moves it.
	switch {
	case m.program.atLeast(7, 0):
		settings["cluster-port"] = strconv.Itoa(protocol.BusPort)
	case m.bus == protocol.BusSecure:
		settings["port"] = closedPort
		settings["tls-port"] = m.port()
		settings[announcedTLSPortSetting] = m.port()
	default:
		settings["port"] = m.port()
	}
	return settings, nil
}

// applyPorts makes the ports serve what the settings allow, and closes the connections that they no longer allow.
func (m *shardMember) applyPorts(ctx context.Context) error {
	if err := m.renewPeerCredentials(); err != nil {
		return err
	}
	wanted := portState{tls: m.settings.TLS, files: m.wantedFiles()}
	if _, err := m.applyTransport(ctx, wanted.files, m.transportSettings()); err != nil {
		return err
	}
	if shardcore.PeerPort(m.portState.tls.Stage, m.bus) != m.peerPort() {
		m.announced = time.Now()
	}

	ports, relayed := m.listeners()
	return m.applyListener(ctx, wanted, ports, relayed, m.frontConfig())
}

// frontConfig admits the peers too, which come through the relay at TLSUsed.
func (m *shardMember) frontConfig() front.Config {
	config := m.baseFrontConfig()
	if config.TLS != nil && config.TLS.ClientCAs != nil {
		config.TLS = config.TLS.Clone()
		config.TLS.ClientCAs = config.TLS.ClientCAs.Clone()
		config.TLS.ClientCAs.AppendCertsFromPEM([]byte(m.peerCredentials.Authority))
	}
	return config
}
