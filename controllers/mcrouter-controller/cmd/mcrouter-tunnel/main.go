// Command mcrouter-tunnel runs beside a proxy with TLS: it carries the proxy's
// connections to servers, and has it load renewed certificates.
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/tunnel"
)

// A pod keeps its image when the controller is upgraded, so the flags only ever grow.
func main() {
	table := flag.String("table", "", "`file` that maps local addresses to servers")
	secret := flag.String("secret", "", "`folder` with ca.crt, tls.crt and tls.key")
	admin := flag.String("renew", "", "`address` at which to have the proxy load renewed certificates")
	mutual := flag.Bool("client-certificate", false, "present tls.crt to servers that ask for a certificate")
	flag.Parse()
	if *table == "" || *secret == "" {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	certificate, key := filepath.Join(*secret, "tls.crt"), filepath.Join(*secret, "tls.key")
	if *admin != "" {
		go (&tunnel.Renewer{CertificateFile: certificate, KeyFile: key, Admin: *admin, Log: log}).Run(ctx)
	}
	tunnels := &tunnel.Tunnels{TableFile: *table, AuthorityFile: filepath.Join(*secret, "ca.crt"), Log: log}
	if *mutual {
		tunnels.CertificateFile, tunnels.KeyFile = certificate, key
	}
	tunnels.Run(ctx)
}
