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

// prepareVolume validates the settings, which say which files count, and leaves the volume fit to start from.
func (m *member) prepareVolume(ctx context.Context) (protocol.Record, error) {
	m.lifecycleErrors.report(m.volume.removeTemporaryFiles())

	validateErr := m.validateSettings(ctx)
	ownErr := m.volume.takeOwnership()
	m.config.atStart = m.config.wanted
	record := m.volume.readRecord(m.config.wanted.shown["appendonly"] == "yes")
	if err := errors.Join(validateErr, ownErr); err != nil {
		return record, err
	}

	if m.settings.Ephemeral && !record.AOF {
		// A snapshot from a sync or from earlier settings would bring back keys that have been deleted since.
		record = protocol.Record{}
		if err := m.volume.removeDataAndRecord(); err != nil {
			return record, fmt.Errorf("removing saved data, since persistence is off: %w", err)
		}
	}
	return record, nil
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

	file := filepath.Join(m.runDir, "redis.conf")
	if err := os.WriteFile(file, []byte(m.startupConfig(record, portSettings)), 0o600); err != nil {
		return "", fmt.Errorf("writing the server's configuration: %w", err)
	}
	return file, nil
}

func (m *member) startupConfig(record protocol.Record, portSettings map[string]string) string {
	config := map[string]string{}
	maps.Copy(config, m.config.atStart.accepted)
	maps.Copy(config, m.agentSettings())
	maps.Copy(config, portSettings)
	config["dir"] = string(m.volume)
	config["unixsocket"] = m.localAddress

	// The server must read the file that holds the data. It is safe to change appendonly afterwards.
	config["appendonly"] = "no"
	if record.AOF {
		config["appendonly"] = "yes"
	}

	host, port := conn.SplitAddress(protocol.DetachedAddress)
	detach := fmt.Sprintf("slaveof %s %s\n", host, port)
	return configLines(config) + detach + userLines(m.wantedUsers())
}
