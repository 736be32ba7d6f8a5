package harness

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/load"
)

// digestScript hashes the keys, the strings and the sizes of the sets, which is all that specs write.
const digestScript = `local keys, sum = redis.call('KEYS', '*'), ''
table.sort(keys)
for _, key in ipairs(keys) do
  local read = redis.call('TYPE', key).ok == 'set' and 'SCARD' or 'GET'
  sum = redis.sha1hex(sum .. key .. redis.call(read, key))
end
return #keys .. ' keys ' .. sum`

// slowScript runs for ARGV[1] milliseconds. TIME stands still during a script's first 5 s, so it reads how long
// its own commands have taken instead. It writes first, because Sentinel kills a script that has not written.
const slowScript = `redis.call('SETRANGE', 'script', 4000000, 'x')
local function work()
  for _ = 1, 20 do redis.call('BITCOUNT', 'script') end
  return redis.call('INFO', 'commandstats'):match('cmdstat_bitcount:calls=%d+,usec=(%d+)') / 1000
end
local finish = work() + tonumber(ARGV[1])
while work() < finish do end
return redis.call('DEL', 'script')`

func isSentinel(pod *corev1.Pod) bool {
	return pod.Labels[labels.Component] == "sentinel"
}

// TLSConfig returns how a client verifies the servers, or nil while the connection Secret does not ask for TLS.
func (r *Redis) TLSConfig() *tls.Config {
	GinkgoHelper()
	if r.Spec.TLS == nil {
		return nil
	}

	secret := r.ConnectionSecret("default").Data
	config, err := load.TLSConfig(secret, string(secret["host"]))
	Expect(err).NotTo(HaveOccurred())
	return config
}

// TryAs sends one command to the server in a pod, as that user would.
func (r *Redis) TryAs(pod *corev1.Pod, user, password string, command ...any) *redis.Cmd {
	return r.TryWith(r.TLSConfig(), pod, user, password, command...)
}

// TryWith is TryAs for a client with that TLS configuration, which is nil for plaintext.
func (r *Redis) TryWith(config *tls.Config, pod *corev1.Pod, user, password string, command ...any) *redis.Cmd {
	conn := r.Box.connectRedis(config, pod, user, password)
	defer conn.Close()
	return conn.Do(ctx, command...)
}

// connectRedis returns a client of the server in a pod, which connects from the sandbox's client pod.
func (s Sandbox) connectRedis(config *tls.Config, pod *corev1.Pod, user, password string) *redis.Client {
	port := "6379"
	if isSentinel(pod) {
		port = "26379"
	}

	return redis.NewClient(&redis.Options{
		Addr:            net.JoinHostPort(pod.Status.PodIP, port),
		Username:        user,
		Password:        password,
		Protocol:        2,
		DisableIdentity: true,
		MaxRetries:      -1,
		ReadTimeout:     20 * time.Second,
		Dialer: func(_ context.Context, _, address string) (net.Conn, error) {
			socket, err := s.Dial(address)
			if err != nil || config == nil {
				return socket, err
			}
			return tls.Client(socket, config), nil
		},
	})
}

// Try sends one command to the server in a pod, as a client with that password would.
func (r *Redis) Try(pod *corev1.Pod, password string, command ...any) *redis.Cmd {
	return r.TryAs(pod, "", password, command...)
}

// Do sends a command that has to succeed, and returns the reply as text. It gives spec.password to a member.
func (r *Redis) Do(pod *corev1.Pod, command ...any) string {
	GinkgoHelper()
	password := r.Spec.Password
	if isSentinel(pod) {
		password = ""
	}

	reply, err := r.Try(pod, password, command...).Result()
	Expect(err).NotTo(HaveOccurred(), "%v on %s", command, pod.Name)
	return fmt.Sprint(reply)
}

// DoAsController sends a command that has to succeed, as the controller's user. It is for commands that
// clients may not send.
func (r *Redis) DoAsController(pod *corev1.Pod, command ...any) {
	GinkgoHelper()
	secret := Fetch[corev1.Secret](r.Namespace, "redis-settings-"+r.Name)
	var settings struct{ SystemPassword string }
	Expect(json.Unmarshal(secret.Data["settings.json"], &settings)).To(Succeed())

	reply := r.TryAs(pod, "flotilla", settings.SystemPassword, command...)
	Expect(reply.Err()).To(Succeed(), "%v on %s", command, pod.Name)
}

// Info returns the lines of a server's INFO that start with one of the prefixes.
func (r *Redis) Info(pod *corev1.Pod, prefixes ...string) []string {
	GinkgoHelper()
	var lines []string
	for line := range strings.Lines(r.Do(pod, "INFO", "all")) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) }) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// RunSlowScript keeps a member busy with one script. The error is nil only if the script's reply arrived.
func (r *Redis) RunSlowScript(pod *corev1.Pod, duration time.Duration) error {
	if err := r.Try(pod, r.Spec.Password, "EVAL", slowScript, 0, duration.Milliseconds()).Err(); err != nil {
		return fmt.Errorf("running a script of %s on %s: %w", duration, pod.Name, err)
	}
	return nil
}

// AwaitSameData waits until there is one master, the master Service selects it, and all members hold the same
// data. It returns a digest of that data, such as "100 keys 5ba9…".
func (r *Redis) AwaitSameData() string {
	GinkgoHelper()
	var digest string
	Eventually(func(g Gomega) {
		var masters, digests []string
		for _, pod := range r.Members() {
			role, err := r.Try(&pod, r.Spec.Password, "ROLE").Slice()
			g.Expect(err).NotTo(HaveOccurred())
			if role[0] == "master" {
				masters = append(masters, pod.Name)
			}

			digest, err = r.Try(&pod, r.Spec.Password, "EVAL", digestScript, 0).Text()
			g.Expect(err).NotTo(HaveOccurred())
			digests = append(digests, digest)
		}

		g.Expect(masters).To(And(HaveLen(1), Equal(r.LabelledMasters())))
		g.Expect(digests).To(HaveEach(digest))
	}).Should(Succeed())
	return digest
}

// ServedCertificate returns the certificate that the server in a pod presents to a client that verifies it.
func (r *Redis) ServedCertificate(pod *corev1.Pod) ([]byte, error) {
	GinkgoHelper()
	var served []byte
	config := r.TLSConfig()
	config.VerifyConnection = func(state tls.ConnectionState) error {
		served = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: state.PeerCertificates[0].Raw})
		return nil
	}

	// Only the handshake counts, and not whether the command is allowed.
	err := r.TryWith(config, pod, "", "", "PING").Err()
	if served == nil {
		return nil, fmt.Errorf("connecting to %s: %w", pod.Name, err)
	}
	return served, nil
}

// HostNames returns the names that a certificate for the cluster must have.
func (r *Redis) HostNames() []string {
	suffix := "-" + r.Name + "." + r.Namespace + ".svc"
	pods := "*." + r.Namespace + ".pod"
	return []string{"redis-master" + suffix, "redis-replicas" + suffix, "redis-sentinel" + suffix, pods}
}
