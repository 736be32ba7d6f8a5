// Command libvirtd-exporter serves the metrics of a node's libvirt to Prometheus. The work is done
// in internal/hypervisor.
package main

import (
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/hypervisor"
)

func main() {
	address := flag.String("listen", ":9474", "`address` to serve at")
	socket := flag.String("socket", "/run/libvirt/libvirt-sock-ro", "`path` of libvirt's read-only socket")
	flag.Parse()

	server := http.Server{
		Addr:              *address,
		Handler:           hypervisor.Handler(*socket),
		ReadHeaderTimeout: 10 * time.Second,
	}
	log.Fatal(server.ListenAndServe())
}
