// Command mcrouter-tunnel is the sidecar of a router. With TLS, it forwards the proxy's connections to servers, and
// tells the proxy to load a renewed certificate: see package tunnel. It can also stand between clients and the proxy:
// see package front.
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/front"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/tunnel"
)

// A pod keeps its image when the controller is upgraded, so a flag can be added but never changed or removed.
var (
	tableFile    = flag.String("table", "", "`file` that maps local addresses to servers")
	secretDir    = flag.String("secret", "", "`folder` with ca.crt, tls.crt and tls.key")
	adminAddress = flag.String("renew", "", "`address` at which to have the proxy load renewed certificates")
	mutualTLS    = flag.Bool("client-certificate", false, "present tls.crt to servers, and ask clients for theirs")

	frontAddress = flag.String("front", "", "`address` at which to accept the proxy's clients")
	proxyAddress = flag.String("proxy", "", "`address` of the proxy, for --front")
	flushFile    = flag.String("flush", "", "`file` that says how to serve flush_all, for --front")
	frontTLS     = flag.Bool("front-tls", false, "accept only clients with TLS, for --front")
)

func main() {
	flag.Parse()
	hasTunnels := *tableFile != "" && *secretDir != ""
	if !hasTunnels && *frontAddress == "" {
		flag.Usage()
		os.Exit(2)
	}

	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	if hasTunnels {
		startTunnels(ctx, log)
	}

	var err error
	if *frontAddress != "" {
		err = runFront(ctx, log)
	} else {
		<-ctx.Done()
	}
	stop()
	if err != nil {
		log.Error(err.Error())
		os.Exit(1)
	}
}

func secretFile(name string) string {
	return filepath.Join(*secretDir, name)
}

func startTunnels(ctx context.Context, log *slog.Logger) {
	if *adminAddress != "" {
		renewer := &tunnel.Renewer{
			CertificateFile: secretFile("tls.crt"),
			KeyFile:         secretFile("tls.key"),
			AdminAddress:    *adminAddress,
			Log:             log,
		}
		go renewer.Run(ctx)
	}

	forwarder := &tunnel.Forwarder{TableFile: *tableFile, CAFile: secretFile("ca.crt"), Log: log}
	if *mutualTLS {
		forwarder.CertificateFile = secretFile("tls.crt")
		forwarder.KeyFile = secretFile("tls.key")
	}
	go forwarder.Run(ctx)
}

func runFront(ctx context.Context, log *slog.Logger) error {
	server := &front.Server{Address: *frontAddress, ProxyAddress: *proxyAddress, FlushFile: *flushFile, Log: log}
	if !*frontTLS {
		return server.Run(ctx)
	}

	caFile := ""
	if *mutualTLS {
		caFile = secretFile("ca.crt")
	}
	var err error
	server.TLS, err = front.TLSConfig(secretFile("tls.crt"), secretFile("tls.key"), caFile)
	if err != nil {
		return err
	}
	return server.Run(ctx)
}
