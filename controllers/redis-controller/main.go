// Command redis-controller runs the Redis servers that RedisCluster and DistributedRedisCluster resources describe.
package main

import (
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/convert"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded"
)

func main() {
	var defaultImages children.Images
	app := sharded.AddTo(sentinel.App(&defaultImages), &defaultImages)
	app.Usage = convert.Usage
	app.Command = convert.Command
	app.Main()
}
