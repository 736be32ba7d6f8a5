// Command openstack-controller runs the clouds that OpenStack resources describe, and
// checks or renders their documents with no cluster.
package main

import (
	"os"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/cli"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/controller"
)

func main() {
	application := controller.App(os.Getenv)
	application.Usage = cli.Usage
	application.Command = cli.Run
	application.Main()
}
