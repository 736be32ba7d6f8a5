// Command redis-agent is the first process of each Redis and Sentinel pod. It needs
// no API token and no controller.
package main

import (
	"fmt"
	"os"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent"
)

func main() {
	if err := agent.Run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "redis-agent:", err)
		os.Exit(1)
	}
}
