package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/importer"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

// settingsFile is the cluster's settings, as the pod's volume last had them.
type settingsFile struct {
	settings atomic.Pointer[protocol.Settings]
	revision atomic.Pointer[string]
}

// followSettings reads the settings, and keeps reading them until ctx ends.
func followSettings(ctx context.Context) (*settingsFile, error) {
	file := &settingsFile{}
	if err := file.read(); err != nil {
		return nil, err
	}

	go func() {
		for transfer.Sleep(ctx, time.Second) {
			if err := file.read(); err != nil {
				log.Print(err)
			}
		}
	}()
	return file, nil
}

func (f *settingsFile) read() error {
	text, err := os.ReadFile(filepath.Join(protocol.SettingsDir, protocol.SettingsFile))
	if err != nil {
		return fmt.Errorf("reading the settings: %w", err)
	}
	settings, _, err := protocol.Decode(text)
	if err != nil {
		return err
	}

	f.settings.Store(&settings)
	f.revision.Store(new(protocol.Revision(text)))
	return nil
}

func (f *settingsFile) get() protocol.Settings {
	return *f.settings.Load()
}

func (f *settingsFile) cluster() transfer.Cluster {
	return transfer.Cluster{
		Settings: f.get,
		Addresses: func(ctx context.Context) []string {
			return conn.Lookup(ctx, f.get().MembersHost, protocol.RedisPort)
		},
	}
}

// serveReport serves the report in the background, on the port and in the way that an agent does.
func serveReport(ctx context.Context, settings *settingsFile, current func() protocol.Transfer) error {
	address := conn.Address("", protocol.RedisPort+protocol.AgentPortOffset)
	listener, err := conn.ListenAsAgent(ctx, address, func() *tls.Config { return psync.ServerTLS(settings.get()) })
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+protocol.ReportPath, func(w http.ResponseWriter, _ *http.Request) {
		report := current()
		report.Revision = *settings.revision.Load()
		_ = json.NewEncoder(w).Encode(report) // It fails only if the caller has gone.
	})
	httpServer := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	go func() {
		log.Print(httpServer.Serve(listener))
	}()
	return nil
}

// serveMembers poses as a master until ctx ends.
func serveMembers(
	ctx context.Context, settings *settingsFile, master psync.Master, report func() protocol.Transfer,
) error {
	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "tcp", conn.Address("", protocol.RedisPort))
	if err != nil {
		return fmt.Errorf("opening the port for the members: %w", err)
	}
	if err := serveReport(ctx, settings, report); err != nil {
		return err
	}

	master.Settings = settings.get
	return master.Serve(ctx, listener)
}

// readSource adds what the pod's environment and volumes have about the source of an import.
func readSource(given protocol.Source) (importer.Source, error) {
	source := importer.Source{
		Source:           given,
		Password:         os.Getenv(protocol.EnvSourcePassword),
		SentinelPassword: os.Getenv(protocol.EnvSentinelPassword),
	}
	if !given.TLS {
		return source, nil
	}
	source.Config = &tls.Config{}

	if authorities := readPEM("ca.crt"); len(authorities) > 0 {
		source.Config.RootCAs = x509.NewCertPool()
		if !source.Config.RootCAs.AppendCertsFromPEM(authorities) {
			return source, errors.New("spec.import.tls: ca.crt in the Secret holds no certificate in PEM")
		}
	}
	if certificate := readPEM("tls.crt"); len(certificate) > 0 {
		pair, err := tls.X509KeyPair(certificate, readPEM("tls.key"))
		if err != nil {
			return source, fmt.Errorf("spec.import.tls: reading tls.crt and tls.key in the Secret: %w", err)
		}
		source.Config.Certificates = []tls.Certificate{pair}
	}
	return source, nil
}

// readPEM returns nothing for a key that the Secret lacks. It drops a byte-order mark, which would hide a block.
func readPEM(key string) []byte {
	text, err := os.ReadFile(filepath.Join(protocol.SourceTLSDir, key))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Print(err)
	}
	return bytes.ReplaceAll(text, []byte("\ufeff"), nil)
}
