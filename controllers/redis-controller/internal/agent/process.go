package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// stopRetryInterval is long, because a second signal cuts short the server's wait for its replicas.
const stopRetryInterval = 12 * time.Second

// process is a running server.
type process struct {
	*os.Process
	// exited is closed when it has exited, and err is then its result.
	exited chan struct{}
	err    error
}

func startProcess(output io.Writer, command ...string) (*process, error) {
	// No context may kill it: a server is asked to stop, and given time to save.
	cmd := exec.CommandContext(context.Background(), command[0], command[1:]...)
	cmd.Stdout = output
	cmd.Stderr = output
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the server: %w", err)
	}

	p := &process{Process: cmd.Process, exited: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// exitsWithin waits for the server to exit, and reports whether it did in time.
func (p *process) exitsWithin(timeout time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(timeout):
		return false
	}
}

// stop signals the server until it exits. It declines to while it writes its first append-only file.
func (p *process) stop() error {
	for {
		_ = p.Signal(syscall.SIGTERM) // It fails only if the process has exited.
		if p.exitsWithin(stopRetryInterval) {
			return p.err
		}
	}
}

// unexpectedExit returns the error for a server that exited by itself, even with status 0.
func (p *process) unexpectedExit() error {
	return errors.Join(errors.New("the server ended"), p.err)
}
