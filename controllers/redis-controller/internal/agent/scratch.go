package agent

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// runScratch runs the server into which a backup is loaded in order to check it. It has the members' settings, which
// decide what can be loaded and how much memory that takes. It has no port, and saves nothing.
func runScratch(stopping context.Context, a *agent) error {
	validated, err := a.program.validate(stopping, a.settings.Redis, nil)
	if err != nil {
		return err
	}

	config := validated.accepted
	maps.Copy(config, map[string]string{"appendonly": "no", "save": "", "repl-diskless-load": "swapdb"})
	file := filepath.Join(a.runDir, "scratch.conf")
	if err := os.WriteFile(file, []byte(trialConfig(config, a.runDir, protocol.ScratchSocket)), 0o600); err != nil {
		return fmt.Errorf("writing the server's configuration: %w", err)
	}

	running, err := startProcess(os.Stdout, a.program.path, file)
	if err != nil {
		return err
	}
	select {
	case <-running.exited:
		return running.unexpectedExit()
	case <-stopping.Done():
		// The server ends with the container.
		return nil
	}
}
