package move

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// This file speaks memcached's meta commands: https://github.com/memcached/memcached/blob/master/doc/protocol.txt
// The Go clients have neither those nor a way to list keys.

const (
	// batchKeys is how many requests are sent before their replies are read. So few fit into a socket's buffer, and
	// sending them cannot wait for a server that is itself waiting to send.
	batchKeys = 64
	// stallTimeout is how long a shard can take over one reply, or over the next line of a list of keys.
	stallTimeout = 30 * time.Second
)

// key is a key as it is written in a command.
type key struct {
	text     string
	isBase64 bool
}

func (k key) decoded() string {
	if !k.isBase64 {
		return k.text
	}
	// The shard or this package has encoded it.
	bytes, _ := base64.StdEncoding.DecodeString(k.text)
	return string(bytes)
}

// command returns a line for this key.
func (k key) command(name, arguments string) string {
	if k.isBase64 {
		arguments += " b"
	}
	return name + " " + k.text + " " + arguments + "\r\n"
}

// reply is the first line of an answer, split into words.
type reply []string

func (r reply) is(code string) bool {
	return len(r) > 0 && r[0] == code
}

// flag returns what follows a flag's letter, and whether the reply has that flag.
func (r reply) flag(letter string) (string, bool) {
	for _, word := range r[1:] {
		if value, found := strings.CutPrefix(word, letter); found {
			return value, true
		}
	}
	return "", false
}

// conn is a connection to one shard. It is closed when its context ends.
type conn struct {
	socket net.Conn
	in     *bufio.Reader
	// out keeps its first error until it is flushed.
	out       *bufio.Writer
	stopWatch func() bool
}

func connect(ctx context.Context, server *memcached.Server) (*conn, error) {
	if server == nil {
		return nil, errors.New("the shard does not answer")
	}
	dialCtx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	socket, err := server.Dial(dialCtx)
	if err != nil {
		return nil, err
	}

	c := &conn{socket: socket, in: bufio.NewReader(socket), out: bufio.NewWriter(socket)}
	c.stopWatch = context.AfterFunc(ctx, func() { _ = socket.Close() })
	return c, nil
}

func (c *conn) close() {
	c.stopWatch()
	_ = c.socket.Close()
}

func (c *conn) send(text string) {
	_ = c.socket.SetDeadline(time.Now().Add(stallTimeout))
	_, _ = c.out.WriteString(text)
}

// readLine sends what is waiting, and returns the words of the next line.
func (c *conn) readLine() (reply, error) {
	_ = c.socket.SetDeadline(time.Now().Add(stallTimeout))
	if err := c.out.Flush(); err != nil {
		return nil, fmt.Errorf("sending: %w", err)
	}
	line, err := c.in.ReadSlice('\n')
	if err != nil {
		return nil, fmt.Errorf("reading a reply: %w", err)
	}

	// A key can hold any other kind of blank.
	text := strings.TrimRight(string(line), "\r\n")
	return strings.FieldsFunc(text, func(character rune) bool { return character == ' ' }), nil
}

// readReply is readLine for a reply that has to start with one of some codes.
func (c *conn) readReply(codes ...string) (reply, error) {
	answer, err := c.readLine()
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(codes, answer.is) {
		return nil, fmt.Errorf("the shard answered %.100q", strings.Join(answer, " "))
	}
	return answer, nil
}

// askAll sends the same command for each key, and returns the replies, which must have no value.
func (c *conn) askAll(keys []key, name, arguments string) ([]reply, error) {
	for _, k := range keys {
		c.send(k.command(name, arguments))
	}

	var replies []reply
	for range keys {
		answer, err := c.readReply("HD", "EN", "NF")
		if err != nil {
			return nil, err
		}
		replies = append(replies, answer)
	}
	return replies, nil
}

func (c *conn) deleteAll(keys []key) error {
	_, err := c.askAll(keys, "md", "")
	return err
}
