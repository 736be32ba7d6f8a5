package backup

import (
	"fmt"
	"os/exec"
	"strings"
)

// stderrLines is how many lines of a failed program's output go into its error.
const stderrLines = 2

// RunCommand runs a program. If that fails, the error ends with the last lines of its standard error.
func RunCommand(command *exec.Cmd) error {
	var stderr strings.Builder
	command.Stderr = &stderr

	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w: %s", command.Args[0], err, lastLines(stderr.String(), stderrLines))
	}
	return nil
}

// lastLines returns the last count lines of text, joined into one.
func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > count {
		lines = lines[len(lines)-count:]
	}
	return strings.Join(lines, " ")
}
