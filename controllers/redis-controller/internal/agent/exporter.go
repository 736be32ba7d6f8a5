package agent

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// exporterCommands returns all that the exporter may send, as ACL rules name it. Nothing reads or lists keys.
func (p program) exporterCommands() []string {
	commands := []string{
		"ping", "info", "client|setname", "command|info", "config|get",
		"latency|latest", "latency|histogram", "slowlog|len", "slowlog|get",
	}
	if p.valkey && p.atLeast(8, 1) {
		commands = append(commands, "commandlog|len")
	}
	return commands
}

func (d *dataServer) exporterCommands() []string {
	if d.sharded {
		return append(d.program.exporterCommands(), "cluster|info")
	}
	return d.program.exporterCommands()
}

func (d *dataServer) renewExporterLogin() {
	login := conn.Login{Password: d.settings.Password}
	if d.program.hasUsers() {
		login = conn.Login{User: protocol.ExporterUser, Password: d.settings.PasswordOf(protocol.ExporterUser)}
	}
	d.exporterDialer.Store(new(conn.ToLocalMember(d.settings).As(login)))
}

// serveExporter relays the exporter's connections to the server, and logs them in. If the exporter
// had the password itself, each new one would restart it.
func (d *dataServer) serveExporter(ctx context.Context) error {
	socket := filepath.Join(d.runDir, filepath.Base(protocol.ExporterSocket))
	_ = os.Remove(socket) // An earlier container may have left one.

	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "unix", socket)
	if err != nil {
		return fmt.Errorf("opening the exporter's socket: %w", err)
	}

	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			exporter, err := listener.Accept()
			if err != nil {
				log.Print(err)
				return
			}
			go relay(ctx, exporter, *d.exporterDialer.Load(), d.localAddress, d.exporterCommands())
		}
	}()
	return nil
}

// relay closes the exporter's connection after any failure. The exporter then reports the server as down.
func relay(ctx context.Context, exporter net.Conn, dialer conn.Dialer, address string, allowed []string) {
	defer exporter.Close()

	stream, err := dialer.DialStream(ctx, address)
	if err != nil {
		return
	}
	defer stream.Close()

	go func() {
		_ = forwardCommands(stream, bufio.NewReader(exporter), allowed)
		_ = stream.Close()
	}()
	_, _ = io.Copy(exporter, stream)
}

// forwardCommands passes on the allowed commands until either side fails. It repeats what the
// exporter's ACL user enforces, for servers before 6.2, which have no users.
func forwardCommands(to io.Writer, from *bufio.Reader, allowed []string) error {
	for {
		words, err := conn.ReadCommand(from)
		if err != nil {
			return err
		}
		if !isAllowed(words, allowed) {
			// The server refuses this command in its place, which keeps the replies in order.
			words = []string{"NOT-ALLOWED-FOR-THE-EXPORTER"}
		}
		if _, err := io.WriteString(to, conn.EncodeCommand(words)); err != nil {
			return fmt.Errorf("forwarding a command: %w", err)
		}
	}
}

func isAllowed(words, allowed []string) bool {
	command := strings.ToLower(words[0])
	if slices.Contains(allowed, command) {
		return true
	}
	return len(words) > 1 && slices.Contains(allowed, command+"|"+strings.ToLower(words[1]))
}
