package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// trialDir is where trial servers run. Tests change it.
var trialDir = protocol.RunDir

// validatedConfig is a configuration as the server takes it.
type validatedConfig struct {
	// accepted holds the settings that the server accepts, as they were given.
	accepted map[string]string
	// shown holds them as CONFIG GET shows them. It lacks those that cannot be shown.
	shown map[string]string
	// refused gives the reason for each of the other settings.
	refused map[string]string
}

// validate tries config on an empty server of its own. Only the server knows which names and values
// it accepts, how it shows them, and what the defaults are. For each name in earlier that config
// lacks, the result shows the default.
func (p program) validate(ctx context.Context, config map[string]string, earlier []string) (validatedConfig, error) {
	names := slices.AppendSeq(slices.Clone(earlier), maps.Keys(config))
	result := validatedConfig{accepted: map[string]string{}, refused: map[string]string{}}

	shown, err := p.try(ctx, config, names)
	if err == nil {
		maps.Copy(result.accepted, config)
		result.shown = shown
		return result, nil
	}

	if _, err := p.try(ctx, nil, nil); err != nil {
		return validatedConfig{}, fmt.Errorf("starting a server to try the settings on: %w", err)
	}

	// Add one setting at a time. The module comes first, because its own settings need it.
	for _, name := range moveToFront(slices.Sorted(maps.Keys(config)), loadModule) {
		result.accepted[name] = config[name]
		if _, err := p.try(ctx, result.accepted, names); err != nil {
			delete(result.accepted, name)
			result.refused[name] = redactSecret(err.Error(), name, config[name])
		}
	}

	result.shown, err = p.try(ctx, result.accepted, names)
	return result, err
}

// secretSetting matches the names of settings such as tls-key-file-pass.
var secretSetting = regexp.MustCompile(`pass|auth|secret|token`)

// redactSecret keeps a secret that the server quotes out of logs and status.
func redactSecret(reason, name, value string) string {
	if value == "" || !secretSetting.MatchString(name) {
		return reason
	}
	return strings.ReplaceAll(reason, value, "***")
}

// try starts a server with config, and returns how it shows the settings with those names.
func (p program) try(ctx context.Context, config map[string]string, names []string) (map[string]string, error) {
	// The trial server's ports must not be passed on to the real one.
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains(protocol.ExtraPortSettings, name)
	})

	var shown map[string]string
	err := p.withTrialServer(ctx, config, func(client *server.Client) error {
		var err error
		shown, err = client.GetConfig(ctx, names...)
		return err
	})
	return shown, err
}

// withTrialServer starts a server with config, and calls use on a connection to it.
// The server listens on a socket of its own, and on no port.
func (p program) withTrialServer(ctx context.Context, config map[string]string, use func(*server.Client) error) error {
	dir, err := os.MkdirTemp(trialDir, "trial")
	if err != nil {
		return fmt.Errorf("making a folder for a trial server: %w", err)
	}
	defer os.RemoveAll(dir)

	file := filepath.Join(dir, "conf")
	socket := filepath.Join(dir, "sock")
	if err := os.WriteFile(file, []byte(trialConfig(config, dir, socket)), 0o600); err != nil {
		return fmt.Errorf("writing a trial server's settings: %w", err)
	}

	var output bytes.Buffer
	trial, err := startProcess(&output, p.path, file)
	if err != nil {
		return fmt.Errorf("starting a trial server: %w", err)
	}
	defer func() {
		_ = trial.Kill() // It may have exited.
		<-trial.exited
	}()

	var dialer conn.Dialer
	for !dialer.Responds(ctx, socket) {
		if trial.exitsWithin(5 * time.Millisecond) {
			return startError(output.String(), trial.unexpectedExit())
		}
		if ctx.Err() != nil {
			return fmt.Errorf("waiting for a trial server: %w", ctx.Err())
		}
	}
	return server.With(ctx, dialer, socket, use)
}

func trialConfig(config map[string]string, dir, socket string) string {
	text := configLines(config)
	text += configLine("port", "0")
	text += configLine("unixsocket", socket)
	text += configLine("dir", dir)

	for _, port := range protocol.ExtraPortSettings {
		// Not every build of the server knows these names.
		if _, given := config[port]; given {
			text += configLine(port, "0")
		}
	}
	return text
}

// logPrefix matches the process, time and level at the start of a line in a server's log.
var logPrefix = regexp.MustCompile(`^\d+:\w \d+ \w+ (\d+ )?[\d:.]+ . `)

// startError returns the server's own reason for not starting, which is the last line of its output.
func startError(output string, fallback error) error {
	const maxLength = 400

	output = strings.TrimSpace(output)
	reason := output[strings.LastIndexByte(output, '\n')+1:]
	// A line that starts with ">>>" repeats the setting, with its value.
	if reason == "" || strings.HasPrefix(reason, ">>>") {
		return fallback
	}

	reason = logPrefix.ReplaceAllString(reason, "")
	// Redis 8 takes any unknown name for the setting of a module.
	if strings.HasPrefix(reason, "Module Configuration detected") {
		reason = "neither the server nor a module has this setting: " + reason
	}

	reason = reason[:min(len(reason), maxLength)]
	return errors.New(strings.ToValidUTF8(reason, ""))
}
