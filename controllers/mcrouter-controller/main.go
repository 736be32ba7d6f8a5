// Command mcrouter-controller runs the routers that Mcrouter resources describe.
package main

import "github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/controller"

func main() { controller.App().Main() }
