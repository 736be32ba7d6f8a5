package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// startServer starts the server detached, at priority 0, and with every setting in force.
// It returns the volume's record, also with an error.
func (m *member) startServer(ctx context.Context) (protocol.Record, error) {
	m.preparing.Store(true)
	defer m.preparing.Store(false)

	record, err := m.prepareVolume(ctx)
	if err != nil {
		return record, err
	}

	if err := m.checkCanProtect(); err != nil {
		return record, err
	}

	command := m.command
	if !m.hasCustomCommand() {
		file, err := m.writeStartupConfig(ctx, record)
		if err != nil {
			return record, err
		}
		command = []string{m.program.path, file}
	}

	m.process, err = startProcess(os.Stdout, command...)
	if err != nil {
		return record, err
	}
	return record, m.serveExporter(ctx)
}

// checkCanProtect keeps a server from starting if it would be more open than the settings say.
func (m *member) checkCanProtect() error {
	if m.settings.TLS.Stage != protocol.TLSOff && !m.controlsPort() {
		return errors.New("spec.tls needs Redis 6.2 or later, with no custom command")
	}
	if m.settings.DefaultRights.Limited() && !m.program.hasUsers() {
		return errors.New("spec.defaultUser needs Redis 6.2 or later")
	}
	return nil
}

// writeStartupConfig returns the path of the server's configuration. That is written at every start, because
// Sentinel has the server rewrite it.
func (m *member) writeStartupConfig(ctx context.Context, record protocol.Record) (string, error) {
	if err := m.checkRules(ctx); err != nil {
		return "", err
	}
	portSettings, err := m.preparePort()
	if err != nil {
		return "", err
	}

	host, port := conn.SplitAddress(protocol.DetachedAddress)
	detach := fmt.Sprintf("slaveof %s %s\n", host, port)
	return m.writeConfig(m.startupLines(record, m.agentSettings(), portSettings) + detach + userLines(m.wantedUsers()))
}

// prepareVolume validates the settings, which say which files count, and leaves the volume fit to start from.
func (d *dataServer) prepareVolume(ctx context.Context) (protocol.Record, error) {
	d.lifecycleErrors.report(d.volume.removeTemporaryFiles())

	validateErr := d.validateSettings(ctx)
	ownErr := d.volume.takeOwnership()
	d.config.atStart = d.config.wanted
	record := d.volume.readRecord(d.config.wanted.shown["appendonly"] == "yes")
	if err := errors.Join(validateErr, ownErr); err != nil {
		return record, err
	}

	if d.settings.Ephemeral && !record.AOF {
		// A snapshot from a sync or from earlier settings would bring back keys that have been deleted since.
		record = protocol.Record{}
		if err := d.volume.removeDataAndRecord(); err != nil {
			return record, fmt.Errorf("removing saved data, since persistence is off: %w", err)
		}
	}
	return record, nil
}

// startupLines returns the settings of the spec, overridden by the agent's own, as lines of a configuration file.
func (d *dataServer) startupLines(record protocol.Record, own ...map[string]string) string {
	config := map[string]string{}
	maps.Copy(config, d.config.atStart.accepted)
	for _, settings := range own {
		maps.Copy(config, settings)
	}
	config["dir"] = string(d.volume)
	config["unixsocket"] = d.localAddress

	// The server must read the file that holds the data. It is safe to change appendonly afterwards.
	config["appendonly"] = "no"
	if record.AOF {
		config["appendonly"] = "yes"
	}
	return configLines(config)
}

// writeConfig writes the server's configuration, and returns its path.
func (d *dataServer) writeConfig(text string) (string, error) {
	file := filepath.Join(d.runDir, "redis.conf")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return "", fmt.Errorf("writing the server's configuration: %w", err)
	}
	return file, nil
}
