package agent

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// The limits of a command from the exporter.
const (
	maxCommandWords = 64
	maxWordLength   = 16 << 10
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

func (m *member) renewExporterLogin() {
	login := conn.Login{Password: m.settings.Password}
	if m.program.hasUsers() {
		login = conn.Login{User: protocol.ExporterUser, Password: m.settings.PasswordOf(protocol.ExporterUser)}
	}
	m.exporterDialer.Store(new(conn.ToLocalMember(m.settings).As(login)))
}

// serveExporter relays the exporter's connections to the server, and logs them in. If the exporter
// had the password itself, each new one would restart it.
func (m *member) serveExporter(ctx context.Context) error {
	_ = os.Remove(protocol.ExporterSocket) // An earlier container may have left one.

	var listenConfig net.ListenConfig
	listener, err := listenConfig.Listen(ctx, "unix", protocol.ExporterSocket)
	if err != nil {
		return fmt.Errorf("opening the exporter's socket: %w", err)
	}

	go func() {
		for {
			exporter, err := listener.Accept()
			if err != nil {
				log.Print(err)
				return
			}
			go relay(ctx, exporter, *m.exporterDialer.Load(), m.localAddress, m.program.exporterCommands())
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
		words, err := readCommand(from)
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

// readCommand reads one command in the form that client libraries send.
func readCommand(from *bufio.Reader) ([]string, error) {
	count, err := readLength(from, "*", 1, maxCommandWords)
	if err != nil {
		return nil, err
	}

	words := make([]string, count)
	for i := range words {
		length, err := readLength(from, "$", 0, maxWordLength)
		if err != nil {
			return nil, err
		}
		word := make([]byte, length+len("\r\n"))
		if _, err := io.ReadFull(from, word); err != nil {
			return nil, fmt.Errorf("reading a command: %w", err)
		}
		words[i] = string(word[:length])
	}
	return words, nil
}

// readLength reads a line such as "*3" or "$4".
func readLength(from *bufio.Reader, prefix string, minimum, maximum int) (int, error) {
	line, err := from.ReadSlice('\n')
	if err != nil {
		return 0, fmt.Errorf("reading a command: %w", err)
	}

	digits, hasPrefix := strings.CutPrefix(strings.TrimSpace(string(line)), prefix)
	length, err := strconv.Atoi(digits)
	if !hasPrefix || err != nil || length < minimum || length > maximum {
		return 0, fmt.Errorf("expected %s and a length from %d to %d", prefix, minimum, maximum)
	}
	return length, nil
}
