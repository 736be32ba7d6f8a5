package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/front"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// A member has one port, whatever its clients speak. The server usually listens on it, for either plaintext or TLS.
// The agent listens in its place while both are allowed, and while a former master forwards its clients.

// closedPort is the value of "port" and "tls-port" with which a server does not listen.
const closedPort = "0"

// portState is what a member's port was last set up for.
type portState struct {
	tls   protocol.TLS
	files tlsFiles
}

// controlsPort is false if a custom command decides the server's ports, or the server cannot change them.
func (a *agent) controlsPort() bool {
	return !a.hasCustomCommand() && a.program.hasUsers()
}

func (a *agent) port() string {
	_, port := conn.SplitAddress(a.listenAddress)
	return port
}

// portSettings returns the ports that the server is to listen on, and whether the agent listens in its place.
func (d *dataServer) portSettings(forwarding bool) (settings map[string]string, relayed bool) {
	settings = map[string]string{"port": closedPort, "tls-port": closedPort}
	stage := d.settings.TLS.Stage

	switch {
	case forwarding:
		relayed = true
	case stage == protocol.TLSOff:
		settings["port"] = d.port()
	case stage == protocol.TLSRequired:
		settings["tls-port"] = d.port()
	default:
		relayed = true
	}
	return settings, relayed
}

// tlsSettings returns the server's settings for the stages in which it uses TLS itself, and none for the others.
func (m *member) tlsSettings() map[string]string {
	if m.settings.TLS.Stage < protocol.TLSUsed {
		return nil
	}

	settings := tlsFileSettings(m.runDir)
	settings[tlsReplicationSetting] = "yes"
	settings["tls-auth-clients"] = "no"
	if m.settings.TLS.ClientCertificates {
		settings["tls-auth-clients"] = "yes"
	}
	return settings
}

// preparePort writes the certificates for a server that is about to start, and returns its settings for the port.
func (m *member) preparePort() (map[string]string, error) {
	m.portState = portState{tls: m.settings.TLS, files: m.wantedTLSFiles()}
	if err := m.portState.files.write(m.runDir); err != nil {
		return nil, err
	}

	settings, _ := m.portSettings(false)
	if settings["tls-port"] == closedPort {
		// Not every build of the server knows this name.
		delete(settings, "tls-port")
	}
	maps.Copy(settings, m.tlsSettings())
	return settings, nil
}

// applyPort makes the port serve what the settings allow, and closes the connections that they no longer allow.
func (m *member) applyPort(ctx context.Context) error {
	if !m.controlsPort() {
		return nil
	}
	wanted := portState{tls: m.settings.TLS, files: m.wantedTLSFiles()}
	forwarding := m.core.Forwards(time.Now())

	if err := m.applyTLS(ctx, wanted.files); err != nil {
		return err
	}
	ports, relayed := m.portSettings(forwarding)
	if err := m.applyListener(ctx, wanted, ports, relayed, m.frontConfig(forwarding)); err != nil {
		return err
	}
	return m.applyForwarding(ctx, forwarding)
}

// applyTLS gives the server its credentials, and moves replication to or from TLS.
func (m *member) applyTLS(ctx context.Context, files tlsFiles) error {
	wanted := map[string]string{tlsReplicationSetting: "no"}
	maps.Copy(wanted, m.tlsSettings())
	earlier, err := m.applyTransport(ctx, files, wanted)
	if err != nil {
		return err
	}

	if value, known := earlier[tlsReplicationSetting]; known && value != wanted[tlsReplicationSetting] {
		// The replica connects again at once, and goes on from its offset.
		return m.client.Send(ctx, "CLIENT", "KILL", "TYPE", "master")
	}
	return nil
}

// applyTransport gives the server its credentials, and those of the wanted settings that it knows. It returns the
// values that it had before.
func (d *dataServer) applyTransport(
	ctx context.Context, files tlsFiles, wanted map[string]string,
) (map[string]string, error) {
	filesChanged := files != d.portState.files && files != tlsFiles{}
	if filesChanged {
		if err := files.write(d.runDir); err != nil {
			return nil, err
		}
	}

	// In this order, tls-replication comes after the files that it needs.
	names := slices.Sorted(maps.Keys(wanted))
	current, err := d.client.GetConfig(ctx, names...)
	if err != nil {
		return nil, err
	}

	for _, name := range names {
		value, known := current[name]
		// Setting the certificate makes the server read all the files again.
		reload := filesChanged && name == certificateSetting
		if known && (value != wanted[name] || reload) {
			if err := d.setTransport(ctx, name, wanted[name]); err != nil {
				return nil, err
			}
		}
	}
	return current, nil
}

// applyListener hands the port to whoever is to listen on it, and closes the connections that it no longer allows.
// The port is closed for the time of a few commands.
func (d *dataServer) applyListener(
	ctx context.Context, wanted portState, ports map[string]string, relayed bool, relay front.Config,
) error {
	toOpen, err := d.vacatePort(ctx, ports)
	if err != nil {
		return err
	}
	if !relayed {
		d.closeFront()
	}
	d.configureFront(relay)

	// This comes before the port opens, or it could hit a replica that has just connected again. Redis 6 starts over
	// with a full sync if it is cut off while it waits for the reply to PSYNC.
	disconnectErr := d.disconnectOutdated(ctx, wanted)

	if relayed {
		return errors.Join(disconnectErr, d.openFront(ctx, relay))
	}
	for _, name := range toOpen {
		if err := d.setTransport(ctx, name, ports[name]); err != nil {
			return errors.Join(disconnectErr, err)
		}
	}
	return disconnectErr
}

// vacatePort gives the server all wanted ports except the member's own. It returns the settings that still lack that.
func (d *dataServer) vacatePort(ctx context.Context, wanted map[string]string) ([]string, error) {
	current, err := d.client.GetConfig(ctx, "port", "tls-port")
	if err != nil {
		return nil, err
	}

	var toOpen []string
	for name, port := range wanted {
		if cmp.Or(current[name], closedPort) == port {
			continue
		}
		if port == d.port() {
			toOpen = append(toOpen, name)
		} else if err := d.setTransport(ctx, name, port); err != nil {
			return nil, err
		}
	}
	return toOpen, nil
}

func (d *dataServer) setTransport(ctx context.Context, name, value string) error {
	if err := d.client.SetConfig(ctx, name, value); err != nil {
		return fmt.Errorf("setting %s: %w", name, err)
	}
	log.Printf("Set %s to %s", name, value)
	return nil
}

// applyForwarding disconnects the clients when forwarding begins or ends.
func (m *member) applyForwarding(ctx context.Context, forwarding bool) error {
	if m.forwarding && !forwarding {
		m.disconnectRelayed(func(client front.Client) bool { return client.OwnUser == "" })
	}
	if forwarding && !m.forwarding {
		if err := m.client.DisconnectClients(ctx, m.settings); err != nil {
			return err
		}
	}
	m.forwarding = forwarding
	return nil
}

// disconnectOutdated closes the connections that would be refused if they were opened now, and notes the new state.
func (d *dataServer) disconnectOutdated(ctx context.Context, wanted portState) error {
	if wanted.tls.AdmitsFewerThan(d.portState.tls) {
		// The server does not say how a connection was admitted, so all have to be opened again.
		d.disconnectRelayed(func(front.Client) bool { return true })
		if err := d.client.DisconnectPort(ctx, d.port()); err != nil {
			return err
		}
	}
	d.portState = wanted
	return nil
}

func (m *member) frontConfig(forwarding bool) front.Config {
	// The front calls Dial from other goroutines, so it gets copies.
	settings := m.settings
	local := m.localAddress

	config := m.baseFrontConfig()
	if forwarding {
		config.Dial = func(ctx context.Context, client front.Client) (net.Conn, error) {
			return dialMasterFor(ctx, client, settings, local)
		}
	}
	return config
}

// dialMasterFor connects an application to the master that the local server follows. Our own users, such as
// Sentinel, have to see the local server as it is.
func dialMasterFor(ctx context.Context, client front.Client, s protocol.Settings, local string) (net.Conn, error) {
	var dialer conn.Dialer
	if client.OwnUser != "" {
		return dialer.DialSocket(ctx, local)
	}

	// The role is read each time, or two members that swap twice could forward a client to each other.
	info, err := server.FetchInfo(ctx, conn.ToLocalMember(s), local)
	if err != nil {
		return nil, err
	}
	master := replication.NewServerState(info, protocol.Report{}).Follows
	if master == "" {
		return dialer.DialSocket(ctx, local)
	}

	if client.IsTLS {
		dialer = dialer.OverTLS(s.TLS)
	}
	return dialer.DialSocket(ctx, master)
}
