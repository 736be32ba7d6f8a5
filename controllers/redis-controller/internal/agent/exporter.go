package agent

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// serveExporter logs the exporter's connections in. With a password of its own, the
// exporter would need a restart for each new one.
func (m *member) serveExporter(ctx context.Context) error {
	_ = os.Remove(settings.ExporterSocket) // That of an earlier run, if any.
	listener, err := (&net.ListenConfig{}).Listen(ctx, "unix", settings.ExporterSocket)
	if err != nil {
		return err
	}
	go func() {
		for {
			exporter, err := listener.Accept()
			if err != nil {
				log.Print(err)
				return
			}
			go relay(ctx, exporter, m.local, m.exporterLogin.Load())
		}
	}()
	return nil
}

// relay shows any failure by closing the connection, which the exporter reports as a server that is down.
func relay(ctx context.Context, exporter net.Conn, address string, login *server.Login) {
	defer exporter.Close()
	conn, err := (&net.Dialer{Timeout: server.Timeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	defer conn.Close()
	replies := bufio.NewReader(conn)
	if login != nil && login.Password != "" {
		words := []string{login.Password}
		if login.User != "" {
			words = []string{login.User, login.Password}
		}
		_, _ = fmt.Fprint(conn, line("AUTH", words...))
		_, _ = replies.ReadString('\n')
	}
	go func() {
		_, _ = io.Copy(conn, exporter)
		_ = conn.Close()
	}()
	_, _ = io.Copy(exporter, replies)
}
