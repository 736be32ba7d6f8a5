// Command mcrouter-tunnel is the sidecar of a router with TLS. It forwards the proxy's connections to servers over
// TLS, and tells the proxy to load a renewed certificate. See package tunnel.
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

func main() {
	// A pod keeps its image when the controller is upgraded, so a flag can be added but never changed or removed.
	tableFile := flag.String("table", "", "`file` that maps local addresses to servers")
	secretDir := flag.String("secret", "", "`folder` with ca.crt, tls.crt and tls.key")
	adminAddress := flag.String("renew", "", "`address` at which to have the proxy load renewed certificates")
	mutualTLS := flag.Bool("client-certificate", false, "present tls.crt to servers that ask for a certificate")
	flag.Parse()
	if *tableFile == "" || *secretDir == "" {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	certificateFile := filepath.Join(*secretDir, "tls.crt")
	keyFile := filepath.Join(*secretDir, "tls.key")

	if *adminAddress != "" {
		renewer := &tunnel.Renewer{
			CertificateFile: certificateFile,
			KeyFile:         keyFile,
			AdminAddress:    *adminAddress,
			Log:             log,
		}
		go renewer.Run(ctx)
	}

	forwarder := &tunnel.Forwarder{TableFile: *tableFile, CAFile: filepath.Join(*secretDir, "ca.crt"), Log: log}
	if *mutualTLS {
		forwarder.CertificateFile = certificateFile
		forwarder.KeyFile = keyFile
	}
	forwarder.Run(ctx)
}
