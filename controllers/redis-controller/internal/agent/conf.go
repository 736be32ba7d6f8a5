package agent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// wordsPerLine lists the settings whose value is several words. 0 means all on one line.
var wordsPerLine = map[string]int{
	"save": 2, "client-output-buffer-limit": 4,
	"oom-score-adj-values": 0, "latency-tracking-info-percentiles": 0, "shutdown-on-sigint": 0, "shutdown-on-sigterm": 0, "loadmodule": 0,
}

// directives returns the lines of a configuration file for config.
func directives(config map[string]string) string {
	var text strings.Builder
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

// rules returns the ACL rules of a user who may do all, as amended.
func rules(password string, amendments ...string) []string {
	secret := "nopass"
	if password != "" {
		secret = fmt.Sprintf("#%x", sha256.Sum256([]byte(password)))
	}
	return append([]string{"on", secret, "~*", "&*", "+@all"}, amendments...)
}

func userDirectives(users map[string][]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(users)) {
		text.WriteString(line("user "+name, users[name]...))
	}
	return text.String()
}

// vetted is a configuration as the server takes it.
type vetted struct {
	// given holds the settings that it accepts, and printed how it shows those that it can show.
	given, printed map[string]string
	rejected       []string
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
	for _, name := range slices.Sorted(maps.Keys(config)) {
		result.given[name] = config[name]
		if _, err := p.try(ctx, result.given, names); err != nil {
			delete(result.given, name)
			result.rejected = append(result.rejected, name)
		}
	}
	result.printed, err = p.try(ctx, result.given, names)
	return result, err
}

// scratch is where trial servers run.
var scratch = settings.RunDir

// try starts a server with config, and returns how it prints the settings with those names.
func (p program) try(ctx context.Context, config map[string]string, names []string) (map[string]string, error) {
	dir, err := os.MkdirTemp(scratch, "trial")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file, socket := filepath.Join(dir, "conf"), filepath.Join(dir, "sock")
	if err := os.WriteFile(file, []byte(directives(config)+line("port", "0")+line("unixsocket", socket)+line("dir", dir)), 0o600); err != nil {
		return nil, err
	}
	trial, err := start(io.Discard, p.path, file)
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = trial.Kill() // It may have ended.
		<-trial.done
	}()
	for !answers(ctx, "unix", socket) {
		if trial.endsWithin(5*time.Millisecond) || ctx.Err() != nil {
			return nil, trial.ended()
		}
	}
	var printed map[string]string
	err = server.With(ctx, socket, []server.Login{{}}, func(conn *server.Conn) (err error) {
		printed, err = conn.Settings(ctx, names)
		return err
	})
	return printed, err
}
