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

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// exporterCommands are all that the exporter may send, as ACL rules name them. None reads or lists keys.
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
	login := server.Login{Password: m.settings.Password}
	if m.program.users {
		login = server.Login{User: settings.ExporterUser, Password: m.settings.PasswordOf(settings.ExporterUser)}
	}
	m.exporterLogin.Store(&login)
}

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
			go relay(ctx, exporter, m.local, m.exporterLogin.Load(), m.program.exporterCommands())
		}
	}()
	return nil
}

// relay shows any failure by closing the connection, which the exporter reports as a server that is down.
func relay(ctx context.Context, exporter net.Conn, address string, login *server.Login, allowed []string) {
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
		_ = forwardCommands(conn, bufio.NewReader(exporter), allowed)
		_ = conn.Close()
	}()
	_, _ = io.Copy(exporter, replies)
}

// forwardCommands passes on the allowed commands until either side fails. It repeats what the exporter's
// user enforces, for the servers before 6.2, which have no users.
func forwardCommands(to io.Writer, from *bufio.Reader, allowed []string) error {
	for {
		words, err := readCommand(from)
		if err != nil {
			return err
		}
		name := strings.ToLower(words[0])
		subcommand := strings.ToLower(strings.Join(words[:min(2, len(words))], "|"))
		if !slices.Contains(allowed, name) && !slices.Contains(allowed, subcommand) {
			// The server refuses this one in its place, which keeps the replies in order.
			words = []string{"NOT-ALLOWED-FOR-THE-EXPORTER"}
		}
		if _, err := io.WriteString(to, encodeCommand(words)); err != nil {
			return fmt.Errorf("forwarding a command: %w", err)
		}
	}
}

func encodeCommand(words []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "*%d\r\n", len(words))
	for _, word := range words {
		fmt.Fprintf(&text, "$%d\r\n%s\r\n", len(word), word)
	}
	return text.String()
}

// readCommand reads one command in the form that client libraries send.
func readCommand(from *bufio.Reader) ([]string, error) {
	const mostWords, longestWord = 64, 16 << 10
	count, err := readLength(from, "*", 1, mostWords)
	if err != nil {
		return nil, err
	}
	words := make([]string, count)
	for i := range words {
		size, err := readLength(from, "$", 0, longestWord)
		if err != nil {
			return nil, err
		}
		word := make([]byte, size+len("\r\n"))
		if _, err := io.ReadFull(from, word); err != nil {
			return nil, fmt.Errorf("reading a command: %w", err)
		}
		words[i] = string(word[:size])
	}
	return words, nil
}

func readLength(from *bufio.Reader, marker string, least, most int) (int, error) {
	header, err := from.ReadSlice('\n')
	if err != nil {
		return 0, fmt.Errorf("reading a command: %w", err)
	}
	digits, marked := strings.CutPrefix(strings.TrimSpace(string(header)), marker)
	length, err := strconv.Atoi(digits)
	if !marked || err != nil || length < least || length > most {
		return 0, fmt.Errorf("expected %s and a length from %d to %d", marker, least, most)
	}
	return length, nil
}
