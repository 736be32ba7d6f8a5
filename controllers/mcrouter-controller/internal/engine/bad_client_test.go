package engine_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// badClient makes random commands, many of them malformed. Its keys start with keyPrefix, so that the commands that
// are valid do not touch the keys of other clients.
type badClient struct {
	random    *rand.Rand
	keyPrefix string
}

func (c badClient) pick(choices ...string) string {
	return choices[c.random.IntN(len(choices))]
}

func (c badClient) oneIn(n int) bool {
	return c.random.IntN(n) == 0
}

func (c badClient) key() string {
	if !c.oneIn(4) {
		return c.keyPrefix + c.pick("a", "b", "c")
	}
	nearMaxLength := strings.Repeat("k", 240+c.random.IntN(20))
	nearMaxLine := strings.Repeat("k", 470)
	return c.keyPrefix + c.pick("\x00", "\r", "\t", "\xff", "|#|x", nearMaxLength, nearMaxLine)
}

func (c badClient) number() string {
	if !c.oneIn(3) {
		return c.pick("0", "1", "500")
	}
	return c.pick(
		"1.5", "-1", "-", "+1", "x", "1x", "0x10", "1e3", "", "\x00", "noreply", strings.Repeat("0", 30),
		"2147483648", "-2147483649", "4294967296", "9223372036854775808", "18446744073709551616",
	)
}

func (c badClient) value() string {
	if c.oneIn(400) {
		// This is larger than the backends take.
		return strings.Repeat("x", 5<<20)
	}
	return c.pick(
		"text", "", "7", "41", "-5", " 5", "5 x", "5x", " ", "1.5", "a\r\nEND",
		"18446744073709551615", "18446744073709551616", strings.Repeat("9", 2000),
	)
}

// sizeOf usually returns the size of value.
func (c badClient) sizeOf(value string) string {
	if c.oneIn(30) {
		return c.pick("0", "3", "-", "-0", "-1", "x", "2147483648")
	}
	return fmt.Sprint(len(value))
}

// metaFlags returns some flags, each after a space.
func (c badClient) metaFlags() string {
	counts := []int{0, 1, 2, 3, 4, 22}
	var flags strings.Builder
	for range counts[c.random.IntN(len(counts))] {
		flags.WriteString(" " + c.metaFlag())
	}
	return flags.String()
}

func (c badClient) metaFlag() string {
	switch c.random.IntN(6) {
	case 0, 1:
		return c.pick("N", "T", "R", "F", "C", "D", "E", "J") + c.number()
	case 2:
		longOpaque := "O" + strings.Repeat("o", 28+c.random.IntN(8))
		return c.pick("M", "MA", "ME", "MP", "MD", "Mx", "MSS", longOpaque, "qq", "Z", "7", "_", "!")
	default:
		return c.pick("b", "c", "f", "h", "k", "l", "q", "s", "t", "u", "v", "x", "I", "N30")
	}
}

// metaKey returns a key for a meta command, and " b" if it is in base64.
func (c badClient) metaKey() (key, base64Flag string) {
	if !c.oneIn(5) {
		return c.key(), ""
	}
	decoded := c.keyPrefix + c.pick("a", "b", "\r\nHD\r\n", " ", "\x00")
	badEnding := c.pick("", "", "", "=", "*")
	return base64.StdEncoding.EncodeToString([]byte(decoded)) + badEnding, " b"
}

// classicLine joins the tokens of a classic command, and ends the line in one of many ways.
func (c badClient) classicLine(tokens ...string) string {
	trailer := c.pick("", "", "", " noreply", " noreply ", " noreply noreply", " x", "  ")
	return strings.Join(tokens, " ") + trailer + c.pick("\r\n", "\r\n", "\n")
}

// command returns a command line, with its value if it has one.
func (c badClient) command() string {
	value := c.value()
	size := c.sizeOf(value)
	metaKey, base64Flag := c.metaKey()

	switch c.random.IntN(12) {
	case 0, 1:
		return c.classicLine("set", c.key(), "0", "0", size) + value + "\r\n"
	case 2:
		name := c.pick("set", "add", "replace", "append", "prepend")
		return c.classicLine(name, c.key(), c.number(), c.number(), size) + value + "\r\n"
	case 3:
		return c.classicLine("cas", c.key(), "0", c.number(), size, c.number()) + value + "\r\n"
	case 4, 5:
		return c.classicLine(c.pick("incr", "decr", "incr", "touch"), c.key(), c.number())
	case 6:
		return c.classicLine("delete", c.key()+c.pick("", " "+c.number()))
	case 7:
		name := c.pick("get", "gets", "gat "+c.number(), "gats 1")
		return c.classicLine(name, c.key()+c.pick("", " "+c.key()))
	case 8:
		return "ms " + metaKey + " " + size + base64Flag + c.metaFlags() + "\r\n" + value + "\r\n"
	case 9, 10:
		name := c.pick("mg", "mg", "ma", "ma", "md", "me")
		return name + " " + metaKey + base64Flag + c.metaFlags() + c.pick("\r\n", "\n")
	default:
		return c.pick(
			"get", "set k", "mn", "ms k", "incr k", "version x", "stats x", "delete noreply  ", "get noreply  ",
			"flush_all", "\x80\x01\x00", "",
			// These two would write the stale marks of a ReplicatedRoute.
			"set __flotilla__.stale.0 0 0 1\r\nx", "mg X19mbG90aWxsYV9fLnN0YWxlLjE= b N0",
		) + "\r\n"
	}
}

// commands returns several commands as one pipeline.
func (c badClient) commands(count int) string {
	var text strings.Builder
	for range count {
		text.WriteString(c.command())
	}
	return text.String()
}

// sendInPieces writes text on a new connection, split at random bytes. It waits until the router has handled all
// of it, or has closed the connection.
func (c badClient) sendInPieces(address, text string) {
	GinkgoHelper()
	conn := dial(address)
	defer conn.Close()

	for text != "" {
		size := min(len(text), 1+c.random.IntN(200+len(text)/4))
		if _, err := io.WriteString(conn, text[:size]); err != nil {
			break
		}
		text = text[size:]
		if c.oneIn(4) {
			// Without a pause, the pieces would arrive as one.
			time.Sleep(200 * time.Microsecond)
		}
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}

	_, err := io.Copy(io.Discard, conn)
	Expect(errors.Is(err, os.ErrDeadlineExceeded)).To(BeFalse(), "the router neither answered nor disconnected")
}
