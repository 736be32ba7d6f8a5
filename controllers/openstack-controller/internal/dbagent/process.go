package dbagent

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const defaultsFile = "--defaults-file=" + ConfigFolder + "/" + OptionFile

// process is a running mariadbd.
type process struct {
	command *exec.Cmd
	// exited is closed once it has ended. err is set by then.
	exited chan struct{}
	err    error
}

func startServer(options ...string) (*process, error) {
	// Only stop ends the server, so it has no context.
	command := exec.CommandContext(context.Background(), "mariadbd", append([]string{defaultsFile}, options...)...)
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("starting the server: %w", err)
	}

	running := &process{command: command, exited: make(chan struct{})}
	go func() {
		running.err = command.Wait()
		close(running.exited)
	}()
	return running, nil
}

// sleep reports false if the server or ctx ended first.
func (p *process) sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-p.exited:
		return false
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// stop asks the server to shut down, and waits until it has.
func (p *process) stop() error {
	_ = p.command.Process.Signal(syscall.SIGTERM) // It may have ended already.
	<-p.exited
	if p.err != nil {
		return fmt.Errorf("stopping the server: %w", p.err)
	}
	return nil
}

// stopOrKill is stop for a server that may hang. The kubelet kills only the server of a pod that is being deleted.
func (p *process) stopOrKill() {
	const patience = 30 * time.Second
	kill := time.AfterFunc(patience, func() { _ = p.command.Process.Kill() }) // It may have ended already.
	defer kill.Stop()

	if err := p.stop(); err != nil {
		log.Print(err)
	}
}

func (p *process) unexpectedExit() error {
	return fmt.Errorf("the server has ended (%s); see the log of its pod", p.command.ProcessState)
}

// endOrphans ends what a server has left running in the container. The helpers of a state transfer outlive a server
// that crashes, and would hold the port of the next.
func endOrphans() {
	// Only the first process of a container has a process namespace to itself, and inherits the orphans.
	if os.Getpid() != 1 {
		return
	}
	_ = syscall.Kill(-1, syscall.SIGKILL) // It fails if there are none.
	for {
		if _, err := syscall.Wait4(-1, nil, 0, nil); err != nil {
			return
		}
	}
}

// runTool runs one of MariaDB's programs to its end.
func runTool(ctx context.Context, env []string, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(), env...)
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s has failed (%w); see the log of its pod", program, err)
	}
	return nil
}

// raiseFileLimit lets the server open as many files as the container may. Some runtimes start with 1024, for which the
// server would lower its connection limit.
func raiseFileLimit() error {
	// The server sizes tables by the limit, and some nodes allow a billion.
	const enough = 1 << 20

	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return fmt.Errorf("reading the limit on open files: %w", err)
	}
	limit.Cur = min(limit.Max, enough)
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return fmt.Errorf("raising the limit on open files: %w", err)
	}
	return nil
}
