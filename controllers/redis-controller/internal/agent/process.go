package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// program is the server's binary.
type program struct {
	path  string
	major int
	minor int
	// valkey is true for Valkey from 8.0 on, which has commands of its own.
	valkey bool
	// users is true from 6.2 on, which has ACLs with channels, and a pause for writes alone.
	users bool
}

var version = regexp.MustCompile(`v=(\d+)\.(\d+)`)

func findProgram(ctx context.Context) (program, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return inspectProgram(ctx, path)
		}
	}
	return program{}, errors.New("the image has neither redis-server nor valkey-server on its PATH")
}

func inspectProgram(ctx context.Context, path string) (program, error) {
	output, err := exec.CommandContext(ctx, path, "--version").Output()
	parts := version.FindStringSubmatch(string(output))
	if parts == nil {
		return program{}, errors.Join(fmt.Errorf("%s --version printed %q", path, output), err)
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	return program{
		path: path, major: major, minor: minor, valkey: strings.HasPrefix(string(output), "Valkey"),
		users: major > 6 || major == 6 && minor >= 2,
	}, nil
}

// process is a running server.
type process struct {
	*os.Process
	// done is closed when it has ended, with err.
	done chan struct{}
	err  error
}

func start(output io.Writer, command ...string) (*process, error) {
	// Not tied to a context: a server is asked to stop, and given time to save.
	cmd := exec.CommandContext(context.Background(), command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{Process: cmd.Process, done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.done)
	}()
	return p, nil
}

// endsWithin reports whether the server has ended, after waiting for that.
func (p *process) endsWithin(wait time.Duration) bool {
	select {
	case <-p.done:
		return true
	case <-time.After(wait):
		return false
	}
}

// stop asks until the server ends. It declines while it writes its first AOF. The
// pause is long, because a second request cuts short its wait for replicas.
func (p *process) stop() error {
	for {
		_ = p.Signal(syscall.SIGTERM) // It fails only for a process that has ended.
		if p.endsWithin(12 * time.Second) {
			return p.err
		}
	}
}

func (p *process) ended() error {
	return errors.Join(errors.New("the server ended"), p.err)
}
