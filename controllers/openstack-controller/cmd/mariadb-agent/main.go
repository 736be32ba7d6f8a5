// Command mariadb-agent runs a cloud's MariaDB server, as the first process of its container. With the argument
// install, it copies itself to a volume, from which it can run in the server's image. Start at package dbagent.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/dbagent"
)

func main() {
	log.SetFlags(log.LstdFlags | log.Lmicroseconds | log.Lmsgprefix)
	log.SetPrefix("mariadb-agent: ")
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) == 1 && args[0] == dbagent.CommandInstall {
		return install()
	}
	if len(args) > 0 {
		return errors.New("give no argument, or install")
	}

	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	return dbagent.Run(stopping, os.Getenv)
}

func install() error {
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return fmt.Errorf("reading the agent: %w", err)
	}
	if err := os.WriteFile(dbagent.Program, program, 0o755); err != nil { //nolint:gosec // It has to be executable.
		return fmt.Errorf("installing the agent: %w", err)
	}
	return nil
}
