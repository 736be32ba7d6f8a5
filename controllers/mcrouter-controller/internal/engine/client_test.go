package engine_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// backendFailure is the proxy's reply when it cannot reach a server.
const backendFailure = "SERVER_ERROR backend failure"

// client is one connection to a router or a server. It never reconnects, so a dropped connection fails the spec.
type client struct {
	address string
	conn    net.Conn
	replies *bufio.Reader
}

func dial(address string) net.Conn {
	GinkgoHelper()
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	Expect(err).NotTo(HaveOccurred())
	Expect(conn.SetDeadline(time.Now().Add(2 * time.Minute))).To(Succeed())
	return conn
}

func connect(address string) client {
	GinkgoHelper()
	conn := dial(address)
	DeferCleanup(conn.Close)
	return client{address: address, conn: conn, replies: bufio.NewReader(conn)}
}

// write sends text, and reads nothing.
func (c client) write(text string) {
	GinkgoHelper()
	Expect(io.WriteString(c.conn, text)).Error().NotTo(HaveOccurred())
}

// send pipelines lines, and returns all the lines of their replies, joined by " / ". It reads up to the reply to a
// final no-op, so a reply that is missing or one too many shows in the result.
func (c client) send(lines ...string) string {
	GinkgoHelper()
	c.write(strings.Join(lines, "\r\n") + "\r\nmn\r\n")

	var replies []string
	for {
		line, err := c.replies.ReadString('\n')
		Expect(err).NotTo(HaveOccurred(), "after %.200q", replies)
		if line == "MN\r\n" {
			return strings.Join(replies, " / ")
		}
		replies = append(replies, strings.TrimRight(line, " \r\n"))
	}
}

// set stores a value, and returns the reply.
func (c client) set(key, value string) string {
	GinkgoHelper()
	return c.send(fmt.Sprintf("set %s 0 0 %d", key, len(value)), value)
}

// get returns the value of a key, or "" for a miss, or the error.
func (c client) get(key string) string {
	GinkgoHelper()
	reply := c.send("get " + key)
	// A hit is the VALUE line, the value and END.
	if lines := strings.Split(reply, " / "); len(lines) == 3 {
		return lines[1]
	}
	return strings.TrimPrefix(reply, "END")
}

// setAll stores a value under each key, and expects that to succeed.
func (c client) setAll(keys []string) {
	GinkgoHelper()
	for _, key := range keys {
		Expect(c.set(key, "x")).To(Equal("STORED"))
	}
}

// countHits reads keys with one get, and returns how many were found.
func (c client) countHits(keys []string) int {
	GinkgoHelper()
	return strings.Count(c.send("get "+strings.Join(keys, " ")), "VALUE ")
}

// casToken returns the CAS value of a key.
func (c client) casToken(key string) string {
	GinkgoHelper()
	// The reply starts with "VALUE key flags size token".
	return strings.Fields(c.send("gets " + key))[4]
}

// cas stores a value of one byte if the key still has that token, and returns the reply.
func (c client) cas(key, token, value string) string {
	GinkgoHelper()
	return c.send("cas "+key+" 0 0 1 "+token, value)
}

// ttl returns the seconds that a key has left, or -1 if it never expires.
func (c client) ttl(key string) int {
	GinkgoHelper()
	seconds, err := strconv.Atoi(strings.TrimPrefix(c.send("mg "+key+" t"), "HD t"))
	Expect(err).NotTo(HaveOccurred())
	return seconds
}

// stat returns one of memcached's counters.
func (c client) stat(name string) int {
	GinkgoHelper()
	match := regexp.MustCompile("STAT " + name + ` (\d+)`).FindStringSubmatch(c.send("stats", "stats proxy"))
	Expect(match).To(HaveLen(2), name)
	value, err := strconv.Atoi(match[1])
	Expect(err).NotTo(HaveOccurred())
	return value
}

// isExactVersion reports whether the memcached under test is at least engine.MinExactVersion.
func (c client) isExactVersion() bool {
	GinkgoHelper()
	reply, err := memcached.Query(ctx, c.address, "version")
	Expect(err).NotTo(HaveOccurred())
	return engine.VersionOfReply(reply).IsExact()
}

// beTTLOf matches the time that is left of an expiry that was set a moment ago.
func beTTLOf(seconds int) OmegaMatcher {
	return BeNumerically("~", seconds-10, 11)
}

func numberedKeys(count int) []string {
	var keys []string
	for i := range count {
		keys = append(keys, fmt.Sprint("key", i))
	}
	return keys
}
