package move_test

import (
	"bufio"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/move"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

var secondsPattern = regexp.MustCompile(` t\d+`)

// withoutSeconds leaves of a reply's expiry only whether it has one.
func withoutSeconds(reply string) string {
	return secondsPattern.ReplaceAllString(reply, " t")
}

// racer changes each key once, after Copy has read it and before its copy is stored.
type racer struct {
	cache cache
	plan  move.Plan

	mutex   sync.Mutex
	changed map[string]bool
}

// withRacingClient returns the servers of a cache behind relays that run a racer.
func withRacingClient(c cache, plan move.Plan) shard.Set {
	GinkgoHelper()
	r := &racer{cache: c, plan: plan, changed: map[string]bool{}}

	var relays shard.Set
	for _, server := range c.servers {
		listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)
		relays = append(relays, &memcached.Server{Address: listener.Addr().String()})

		go func() {
			for {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				go r.relay(conn, server)
			}
		}()
	}
	return relays
}

func (r *racer) relay(copier net.Conn, server *memcached.Server) {
	defer GinkgoRecover()
	defer copier.Close()
	conn, err := server.Dial(ctx)
	Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	go func() { _, _ = io.Copy(copier, conn) }()

	for lines := bufio.NewScanner(copier); lines.Scan(); {
		if words := strings.Fields(lines.Text()); words[0] == "ms" {
			r.change(words[1])
		}
		_, _ = io.WriteString(conn, lines.Text()+"\r\n")
	}
}

// change does what a router with a mirror does for a client's set, delete or touch.
func (r *racer) change(key string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.changed[key] {
		return
	}
	r.changed[key] = true

	commands := []string{"ms %s 3\r\nnew", "md %s", "mg %s T500"}
	Expect(r.cache.at(key, r.plan.From).send(commands[len(r.changed)%3], key)).To(Equal("HD"))
	r.cache.at(key, r.plan.To).send("md %s", key)
}
