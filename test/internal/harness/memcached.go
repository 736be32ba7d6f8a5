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
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Cache returns a small cache that rolls quickly.
func (s Sandbox) Cache(name string) *v1alpha1.Memcached {
	return &v1alpha1.Memcached{
		ObjectMeta: s.Meta(name),
		Spec:       v1alpha1.MemcachedSpec{ShardMegabytes: new(int32(16)), RolloutPauseSeconds: 8},
	}
}

// Router returns a router over servers.
func (s Sandbox) Router(name string, servers ...string) *v1alpha1.Mcrouter {
	return &v1alpha1.Mcrouter{
		ObjectMeta: s.Meta(name),
		Spec:       v1alpha1.McrouterSpec{Route: "PoolRoute|default", Pools: map[string]v1alpha1.Pool{"default": {Servers: servers}}},
	}
}

// Memcached is one connection to a server or router. Unlike a client library it
// never reconnects, so a dropped connection fails the spec.
type Memcached struct {
	conn    net.Conn
	replies *bufio.Reader
}

// Memcached connects to address until the end of the current node.
func (s Sandbox) Memcached(address string) Memcached {
	GinkgoHelper()
	return s.MemcachedWithTLS(address, nil)
}

// Shard connects to a cache's shard by its address, since its name may still lead to an earlier pod.
func (s Sandbox) Shard(cache *v1alpha1.Memcached, position int) Memcached {
	GinkgoHelper()
	return s.Memcached(net.JoinHostPort(cache.Status.Addresses[position], fmt.Sprint(memcached.Port)))
}

// MemcachedWithTLS is Memcached over TLS, unless config is nil.
func (s Sandbox) MemcachedWithTLS(address string, config *tls.Config) Memcached {
	GinkgoHelper()
	var m Memcached
	// A new Service takes a moment to reach every node.
	Eventually(func() (line string, err error) {
		if m.conn, err = s.Dial(address); err != nil {
			return "", err
		}
		if config != nil {
			m.conn = tls.Client(m.conn, config)
		}
		m.replies = bufio.NewReader(m.conn)
		if line, err = m.exchange("version"); err != nil {
			_ = m.conn.Close()
		}
		return line, err
	}).Should(HavePrefix("VERSION"))
	// TLS says goodbye, which fails if the server has gone first.
	DeferCleanup(func() { _ = m.conn.Close() })
	return m
}

func (m Memcached) exchange(command string) (string, error) {
	if err := m.conn.SetDeadline(time.Now().Add(20 * time.Second)); err != nil {
		return "", err
	}
	if _, err := io.WriteString(m.conn, command+"\r\n"); err != nil {
		return "", err
	}
	var reply strings.Builder
	for {
		line, err := m.replies.ReadString('\n')
		reply.WriteString(line)
		if strings.HasPrefix(line, "VALUE ") {
			line, err = m.replies.ReadString('\n')
			if reply.WriteString(line); err == nil {
				continue
			}
		}
		if err != nil || !strings.HasPrefix(line, "STAT ") {
			return strings.TrimSpace(reply.String()), err
		}
	}
}

// Send returns the reply to a command. A value comes back only from get and gets, and must be one line.
func (m Memcached) Send(command string) string {
	GinkgoHelper()
	reply, err := m.exchange(command)
	Expect(err).NotTo(HaveOccurred(), "the connection broke at %q", command)
	return reply
}

// Set stores key, and returns the reply.
func (m Memcached) Set(key string) string {
	GinkgoHelper()
	return m.Send("set " + key + " 0 0 1\r\nx")
}

// sendEach sends a command for each key without waiting, and returns the one-line replies.
func (m Memcached) sendEach(format string, keys []string) []string {
	GinkgoHelper()
	var commands strings.Builder
	for _, key := range keys {
		fmt.Fprintf(&commands, format+"\r\n", key)
	}
	Expect(m.conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	// A failure shows in the replies.
	go func() { _, _ = io.WriteString(m.conn, commands.String()) }()
	replies := make([]string, len(keys))
	for i := range replies {
		line, err := m.replies.ReadString('\n')
		Expect(err).NotTo(HaveOccurred(), "the connection broke at %s", keys[i])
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
	Expect(slices.Compact(m.sendEach("set %s 0 0 1\r\nx", keys))).To(ConsistOf("STORED"))
	return keys
}

// Holding returns those of keys that are hits.
func (m Memcached) Holding(keys []string) (hits []string) {
	GinkgoHelper()
	for i, reply := range m.sendEach("mg %s", keys) {
		Expect(reply).To(BeElementOf("HD", "EN"))
		if reply == "HD" {
			hits = append(hits, keys[i])
		}
	}
	return hits
}

// Delete deletes keys, whether they are there or not.
func (m Memcached) Delete(keys []string) {
	GinkgoHelper()
	for _, reply := range m.sendEach("delete %s", keys) {
		Expect(reply).To(BeElementOf("DELETED", "NOT_FOUND"))
	}
}

// Traffic is what a client under load saw.
type Traffic struct {
	Requests, Failed int
	// Stale counts the reads of a value that had been replaced or deleted.
	Stale int
}

// LoadMemcached has a client that reconnects use address until stop is called.
func (s Sandbox) LoadMemcached(address string) (stop func() Traffic) {
	GinkgoHelper()
	command := s.Client("memcached", "load", address)
	input, err := command.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	output, err := command.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(command.Start()).To(Succeed())
	DeferCleanup(func() { _, _ = input.Close(), command.Wait() })
	Expect(fmt.Fscanln(output, new(string))).To(Equal(1))

	return func() (traffic Traffic) {
		GinkgoHelper()
		Expect(input.Close()).To(Succeed())
		Expect(fmt.Fscanln(output, &traffic.Requests, &traffic.Failed, &traffic.Stale)).To(Equal(3))
		GinkgoWriter.Printf("Under load: %+v\n", traffic)
		Expect(traffic.Requests).To(BeNumerically(">", 100))
		return traffic
	}
}

// RunMemcached starts a server that no controller knows of, at name:11211.
func (s Sandbox) RunMemcached(name string) {
	GinkgoHelper()
	port := workload.Port("memcached", memcached.Port)
	pod := s.pod(name, corev1.Container{Name: name, Image: Env("FLOTILLA_MEMCACHED_IMAGE"), Ports: []corev1.ContainerPort{port}})
	service := workload.Service(labels.Identity{Parent: pod, Selector: pod.Labels}, name, port)
	service.Labels = nil
	Expect(Cluster.Create(ctx, service)).To(Succeed())
}
