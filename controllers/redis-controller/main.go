// Command redis-controller runs the Redis servers and Sentinels that RedisCluster resources describe.
package main

import "github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel"

func main() {
	sentinel.App().Main()
}
