// Command arango-replication-controller starts, watches and stops the replications that
// ArangoDeploymentReplication resources describe. Start reading at internal/controller.
package main

import "github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/controller"

func main() {
	controller.App().Main()
}
