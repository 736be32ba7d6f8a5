// Command memcached-controller runs the caches that Memcached resources describe.
package main

import "github.com/flotilla/flotilla/controllers/memcached-controller/internal/controller"

func main() { controller.App().Main() }
