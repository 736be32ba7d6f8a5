// Command memcached-controller runs the caches that Memcached resources describe.
// Start reading at package internal/controller.
package main

import "github.com/flotilla/flotilla/controllers/memcached-controller/internal/controller"

func main() {
	controller.App().Main()
}
