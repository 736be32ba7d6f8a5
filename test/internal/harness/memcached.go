package harness

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Memcached is one connection to a server or router. Unlike a client library it never reconnects,
// so a dropped connection fails the spec.
type Memcached struct {
	conn    net.Conn
	replies *bufio.Reader
}

// Memcached connects to address. The connection is closed after the spec.
func (s Sandbox) Memcached(address string) Memcached {
	GinkgoHelper()
	return s.MemcachedWithTLS(address, nil)
}

// Shard connects to a cache's shard by its IP address, because DNS may still have that of an earlier pod.
func (s Sandbox) Shard(cache *v1alpha1.Memcached, position int) Memcached {
	GinkgoHelper()
	return s.Memcached(net.JoinHostPort(cache.Status.Addresses[position], "11211"))
}

// MemcachedWithTLS is Memcached over TLS, unless config is nil.
func (s Sandbox) MemcachedWithTLS(address string, config *tls.Config) Memcached {
	GinkgoHelper()
	var m Memcached

	// A new Service takes a moment to reach every node.
	Eventually(func() (string, error) {
		conn, err := s.Dial(address)
		if err != nil {
			return "", err
		}
		if config != nil {
			conn = tls.Client(conn, config)
		}

		m = Memcached{conn: conn, replies: bufio.NewReader(conn)}
		reply, err := m.exchange("version")
		if err != nil {
			_ = conn.Close()
		}
		return reply, err
	}).Should(HavePrefix("VERSION"))

	// Closing a TLS connection sends an alert, which fails if the server has closed it first.
	DeferCleanup(func() { _ = m.conn.Close() })
	return m
}

// exchange sends a command, and reads its whole reply.
func (m Memcached) exchange(command string) (string, error) {
	if err := m.conn.SetDeadline(time.Now().Add(20 * time.Second)); err != nil {
		return "", fmt.Errorf("setting a deadline: %w", err)
	}
	if _, err := io.WriteString(m.conn, command+"\r\n"); err != nil {
		return "", fmt.Errorf("sending the command: %w", err)
	}

	var reply strings.Builder
	valueFollows := false
	for {
		line, err := m.replies.ReadString('\n')
		if err != nil {
			return "", fmt.Errorf("reading the reply after %q: %w", reply.String()+line, err)
		}
		reply.WriteString(line)

		switch {
		case valueFollows:
			valueFollows = false
		case strings.HasPrefix(line, "VALUE "):
			valueFollows = true
		case !strings.HasPrefix(line, "STAT "):
			return strings.TrimSpace(reply.String()), nil
		}
	}
}

// Send returns the reply to a command. Only get and gets may return a value, and it has to be one line.
func (m Memcached) Send(command string) string {
	GinkgoHelper()
	reply, err := m.exchange(command)
	Expect(err).NotTo(HaveOccurred(), "the connection broke at %q", command)
	return reply
}

// Set stores the value "x" under a key, and returns the reply.
func (m Memcached) Set(key string) string {
	GinkgoHelper()
	return m.Send("set " + key + " 0 0 1\r\nx")
}

// pipeline sends a command for each key without waiting, and returns the one-line replies.
func (m Memcached) pipeline(format string, keys []string) []string {
	GinkgoHelper()
	var commands strings.Builder
	for _, key := range keys {
		fmt.Fprintf(&commands, format+"\r\n", key)
	}

	Expect(m.conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	// If writing fails, so does reading the replies.
	go func() { _, _ = io.WriteString(m.conn, commands.String()) }()

	replies := make([]string, len(keys))
	for i, key := range keys {
		line, err := m.replies.ReadString('\n')
		Expect(err).NotTo(HaveOccurred(), "the connection broke at %s", key)
		replies[i] = strings.TrimSpace(line)
	}
	return replies
}

// Fill stores count keys, and returns them.
func (m Memcached) Fill(count int) []string {
	GinkgoHelper()
	keys := make([]string, count)
	for i := range keys {
		keys[i] = fmt.Sprint("key-", i)
	}

	replies := m.pipeline("set %s 0 0 1\r\nx", keys)
	Expect(slices.Compact(replies)).To(ConsistOf("STORED"))
	return keys
}

// Hits returns those of the keys that the server has.
func (m Memcached) Hits(keys []string) []string {
	GinkgoHelper()
	var hits []string
	for i, reply := range m.pipeline("mg %s", keys) {
		// In the meta protocol, HD is a hit and EN is a miss.
		Expect(reply).To(BeElementOf("HD", "EN"))
		if reply == "HD" {
			hits = append(hits, keys[i])
		}
	}
	return hits
}

// Delete deletes keys, whether they exist or not.
func (m Memcached) Delete(keys []string) {
	GinkgoHelper()
	for _, reply := range m.pipeline("delete %s", keys) {
		Expect(reply).To(BeElementOf("DELETED", "NOT_FOUND"))
	}
}
