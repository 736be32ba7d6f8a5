// Command redis-controller runs the Redis servers and Sentinels that RedisCluster resources describe.
package main

import (
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/convert"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel"
)

func main() {
	app := sentinel.App()
	app.Usage = convert.Usage
	app.Command = convert.Command
	app.Main()
}
