package tutorial

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// separator is printed before each step, so that the shell's output can be split into that of each step.
const separator = "=== Next step of the tutorial ==="

// Run runs the steps in one bash process in dir, with errexit, nounset and pipefail. It copies their standard
// output and standard error to log, and returns an error for the first step that fails or lacks its expected output.
func Run(ctx context.Context, steps []Step, dir string, log io.Writer) error {
	script := []string{"set -euo pipefail"}
	for _, step := range steps {
		script = append(script, "echo '"+separator+"'", step.Script)
	}

	// The script is an argument, because a step that reads standard input would consume the later steps.
	command := exec.CommandContext(ctx, "bash", "-c", strings.Join(script, "\n"))
	command.Dir = dir
	// A process that a step leaves running keeps the output open.
	command.WaitDelay = 10 * time.Second

	var output bytes.Buffer
	command.Stdout = io.MultiWriter(&output, log)
	command.Stderr = command.Stdout
	runErr := command.Run()

	outputs := strings.Split(output.String(), separator+"\n")[1:]
	if len(outputs) == 0 && runErr != nil {
		return fmt.Errorf("starting bash: %w", runErr)
	}

	for i, got := range outputs {
		step := steps[i]
		if runErr != nil && i == len(outputs)-1 {
			return fmt.Errorf("running the block at line %d: %w\n%s", step.Line, runErr, got)
		}
		if !strings.Contains(got, step.Want) {
			return fmt.Errorf("the block at line %d printed\n%s\nwhich lacks\n%s", step.Line, got, step.Want)
		}
	}

	if len(outputs) < len(steps) {
		return fmt.Errorf("the shell exited before the block at line %d", steps[len(outputs)].Line)
	}
	return nil
}
