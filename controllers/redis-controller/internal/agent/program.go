package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
)

// program is the server's binary.
type program struct {
	path  string
	major int
	minor int
	// version is the whole of it, such as "6.2.6".
	version string
	// valkey is true for Valkey from 8.0 on, which has commands of its own.
	valkey bool
}

var versionPattern = regexp.MustCompile(`v=((\d+)\.(\d+)\S*)`)

func findProgram(ctx context.Context) (program, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		path, err := exec.LookPath(name)
		if err == nil {
			return inspectProgram(ctx, path)
		}
	}
	return program{}, errors.New("the image has neither redis-server nor valkey-server on its PATH")
}

func inspectProgram(ctx context.Context, path string) (program, error) {
	output, err := exec.CommandContext(ctx, path, "--version").Output()
	version := versionPattern.FindStringSubmatch(string(output))
	if version == nil {
		return program{}, errors.Join(fmt.Errorf("%s --version printed %q", path, output), err)
	}

	// The pattern matches only digits.
	major, _ := strconv.Atoi(version[2])
	minor, _ := strconv.Atoi(version[3])
	valkey := bytes.HasPrefix(output, []byte("Valkey"))
	return program{path: path, major: major, minor: minor, version: version[1], valkey: valkey}, nil
}

// name returns a text such as "Redis 6.2.6".
func (p program) name() string {
	if p.valkey {
		return "Valkey " + p.version
	}
	return "Redis " + p.version
}

func (p program) atLeast(major, minor int) bool {
	return p.major > major || (p.major == major && p.minor >= minor)
}

// hasUsers is true from 6.2 on, which has ACLs with channels, and can pause writes alone. Older
// servers are supported because a takeover keeps the image, and the predecessor's default is Redis 5.
func (p program) hasUsers() bool {
	return p.atLeast(6, 2)
}
