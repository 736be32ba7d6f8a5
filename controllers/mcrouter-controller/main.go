// Command mcrouter-controller runs the routers that Mcrouter resources describe. Its subcommands validate and
// explain work on a configuration without a cluster.
//
// Start reading at internal/controller.
package main

import (
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/cli"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/controller"
)

func main() {
	application := controller.App()
	application.Usage = cli.Usage
	application.Command = cli.Run
	application.Main()
}
