// Package cli holds the commands that need no cluster, validate and render. Start at [Run].
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Usage describes the commands.
const Usage = `openstack-controller [FLAGS]         runs the controller
openstack-controller validate FILE   checks a cloud, with no cluster
openstack-controller render FILE     prints the objects of a cloud, with no cluster

FILE holds an OpenStack, ConfigMap operator-config, its bare document, or the
predecessor's chart values. - is standard input.

`

const (
	exitOK       = 0
	exitBadFile  = 1
	exitBadUsage = 2
)

// commands print something about a cloud that has been read and found valid.
var commands = map[string]func(io.Writer, *v1alpha1.OpenStack) error{
	"validate": printSummary,
	"render":   printObjects,
}

// Run runs the command in args, which must not be empty, and returns the exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if asksForHelp(args) {
		fmt.Fprint(stdout, Usage)
		return exitOK
	}
	command, known := commands[args[0]]
	if !known || len(args) != 2 {
		fmt.Fprint(stderr, Usage)
		return exitBadUsage
	}
	fileName := args[1]

	clouds, err := readClouds(fileName, stdin)
	if err != nil {
		printDiagnostic(stderr, fileName, err.Error())
		return exitBadFile
	}
	for _, parsed := range clouds {
		for _, warning := range parsed.Warnings {
			printDiagnostic(stderr, fileName, "warning: "+warning)
		}
		if err := command(stdout, parsed.Cloud); err != nil {
			printDiagnostic(stderr, fileName, err.Error())
			return exitBadFile
		}
	}
	return exitOK
}

func asksForHelp(args []string) bool {
	if args[0] == "help" {
		return true
	}
	return len(args) == 2 && (args[1] == "--help" || args[1] == "-h")
}

// printDiagnostic starts each line with the file's name.
func printDiagnostic(stderr io.Writer, fileName, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintf(stderr, "%s: %s\n", fileName, line)
	}
}

func readClouds(fileName string, stdin io.Reader) ([]document.Parsed, error) {
	if fileName == "-" {
		return document.FromFile(stdin)
	}

	file, err := os.Open(fileName)
	if err != nil {
		// The wrapper only adds the file's name, which the diagnostic has already.
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return document.FromFile(file)
}

func printSummary(out io.Writer, cloud *v1alpha1.OpenStack) error {
	var names []string
	for _, s := range service.Wanted(&cloud.Spec) {
		names = append(names, s.Name)
	}
	services := cmp.Or(strings.Join(names, ", "), "no service")

	_, err := fmt.Fprintf(out, "OpenStack %s/%s is valid, and runs %s\n", cloud.Namespace, cloud.Name, services)
	if err != nil {
		return fmt.Errorf("writing the summary: %w", err)
	}
	return nil
}
