// Command openstack-controller runs the clouds that OpenStack resources describe, and
// checks or renders their documents with no cluster.
package main

import (
	"os"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/cli"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/controller"
)

func main() {
	if len(os.Args) > 1 && cli.Handles(os.Args[1]) {
		os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	application := controller.App(os.Getenv)
	application.Usage = cli.Usage
	application.Main()
}
