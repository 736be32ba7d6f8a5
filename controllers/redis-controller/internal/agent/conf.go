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

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// wordsPerLine lists the settings whose value is several words. 0 means all on one line.
var wordsPerLine = map[string]int{
	"save": 2, "client-output-buffer-limit": 4,
	"oom-score-adj-values": 0, "latency-tracking-info-percentiles": 0, "shutdown-on-sigint": 0,
	"shutdown-on-sigterm": 0, loadModule: 0,
}

// directives returns the lines of a configuration file for config and for the image's modules.
func directives(config map[string]string) string {
	var text strings.Builder
	for _, module := range bundledModules(config[loadModule]) {
		text.WriteString(line(loadModule, module))
	}
	for _, name := range slices.Sorted(maps.Keys(config)) {
		size, split := wordsPerLine[name]
		words := strings.Fields(config[name])
		if !split || len(words) == 0 {
			words = []string{config[name]}
		}
		if size == 0 {
			size = len(words)
		}
		for chunk := range slices.Chunk(words, size) {
			text.WriteString(line(name, chunk...))
		}
	}
	return text.String()
}

// line quotes each word, so that any text stays one argument.
func line(directive string, words ...string) string {
	var text strings.Builder
	text.WriteString(directive)
	for _, word := range words {
		text.WriteString(` "`)
		for _, b := range []byte(word) {
			if b < ' ' || b > '~' || b == '"' || b == '\\' {
				fmt.Fprintf(&text, `\x%02x`, b)
			} else {
				text.WriteByte(b)
			}
		}
		text.WriteByte('"')
	}
	return text.String() + "\n"
}

// vetted is a configuration as the server takes it.
type vetted struct {
	// given holds the settings that it accepts, and printed how it shows those that it can show.
	given, printed map[string]string
	// rejected names the others, and reasons says why.
	rejected []string
	reasons  map[string]string
	// asked is what was tried, and tooLarge what was refused beforehand for the memory limit.
	asked, tooLarge map[string]string
}

func (v *vetted) reject(name, reason string) {
	if v.reasons == nil {
		v.reasons = map[string]string{}
	}
	v.reasons[name] = reason
	v.rejected = slices.Sorted(maps.Keys(v.reasons))
}

// vet tries config on an empty server of its own. Only the server knows which names
// and values it takes, how it prints them, and what the defaults are: printed also has
// those of the names in dropped.
func (p program) vet(ctx context.Context, config map[string]string, dropped []string) (vetted, error) {
	result := vetted{given: maps.Clone(config)}
	names := slices.AppendSeq(slices.Clone(dropped), maps.Keys(config))
	var err error
	if result.printed, err = p.try(ctx, config, names); err == nil {
		return result, nil
	}
	if _, err := p.try(ctx, nil, nil); err != nil {
		return vetted{}, fmt.Errorf("starting a server to try the settings on: %w", err)
	}
	result.given = map[string]string{}
	for _, name := range moduleFirst(config) {
		result.given[name] = config[name]
		if _, err := p.try(ctx, result.given, names); err != nil {
			delete(result.given, name)
			result.reject(name, withoutSecret(err.Error(), name, config[name]))
		}
	}
	result.printed, err = p.try(ctx, result.given, names)
	return result, err
}

// moduleFirst orders the names in config, so that a module's settings are tried with their module.
func moduleFirst(config map[string]string) []string {
	names := slices.Sorted(maps.Keys(config))
	if at := slices.Index(names, loadModule); at >= 0 {
		names = slices.Insert(slices.Delete(names, at, at+1), 0, loadModule)
	}
	return names
}

// secretSetting matches the names of settings such as tls-key-file-pass.
var secretSetting = regexp.MustCompile(`pass|auth|secret|token`)

// withoutSecret keeps a secret that the server quotes out of logs and status.
func withoutSecret(reason, name, value string) string {
	if value == "" || !secretSetting.MatchString(name) {
		return reason
	}
	return strings.ReplaceAll(reason, value, "***")
}

// scratch is where trial servers run.
var scratch = settings.RunDir

// try starts a server with config, and returns how it prints the settings with those names.
// The server listens on a socket of its own and on no port.
func (p program) try(ctx context.Context, config map[string]string, names []string) (map[string]string, error) {
	dir, err := os.MkdirTemp(scratch, "trial")
	if err != nil {
		return nil, fmt.Errorf("making a folder for a trial server: %w", err)
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "conf")
	socket := filepath.Join(dir, "sock")
	text := directives(config) + line("port", "0") + line("unixsocket", socket) + line("dir", dir)
	for _, port := range settings.ExtraPorts {
		// Only if it is given, since not every build knows the name.
		if _, given := config[port]; given {
			text += line(port, "0")
		}
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == port })
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return nil, fmt.Errorf("writing a trial server's settings: %w", err)
	}

	var output bytes.Buffer
	trial, err := start(&output, p.path, file)
	if err != nil {
		return nil, fmt.Errorf("starting a trial server: %w", err)
	}
	defer func() {
		_ = trial.Kill() // It may have ended.
		<-trial.done
	}()
	for !answers(ctx, "unix", socket) {
		if trial.endsWithin(5 * time.Millisecond) {
			return nil, startError(output.String(), trial.ended())
		}
		if ctx.Err() != nil {
			return nil, fmt.Errorf("waiting for a trial server: %w", ctx.Err())
		}
	}
	var printed map[string]string
	err = server.With(ctx, socket, []server.Login{{}}, func(conn *server.Conn) (err error) {
		printed, err = conn.Settings(ctx, names)
		return err
	})
	return printed, err
}

// logPrefix is the process, time and level at the start of a line in a server's log.
var logPrefix = regexp.MustCompile(`^\d+:\w \d+ \w+ (\d+ )?[\d:.]+ . `)

// startError returns the server's own words for why it did not start, which are its last.
func startError(output string, otherwise error) error {
	const longest = 400
	output = strings.TrimSpace(output)
	last := output[strings.LastIndexByte(output, '\n')+1:]
	// The line before the reason repeats the setting, with its value.
	if last == "" || strings.HasPrefix(last, ">>>") {
		return otherwise
	}
	last = logPrefix.ReplaceAllString(last, "")
	// Redis 8 takes any unknown name for a module's.
	if strings.HasPrefix(last, "Module Configuration detected") {
		last = "neither the server nor a module has this setting: " + last
	}
	return errors.New(strings.ToValidUTF8(last[:min(len(last), longest)], ""))
}
