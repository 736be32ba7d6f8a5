package harness

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// Stranger is a pod in a namespace of its own, with Python and no Secret.
type Stranger struct{ Shell }

// Stranger starts one.
func (s Sandbox) Stranger() Stranger {
	GinkgoHelper()
	const name = "stranger"
	s.run(name, corev1.PodSpec{
		Containers:                    []corev1.Container{{Name: name, Image: Env("FLOTILLA_OPENSTACK_CLIENT_IMAGE")}},
		TerminationGracePeriodSeconds: new(int64(1)),
	})
	return Stranger{Shell{Namespace: s.Namespace, Pod: name}}
}

// ask prints "refused", or what the server says to a line: first in the clear, then over TLS with no certificate.
const ask = `import socket, ssl, sys
host, port, line = sys.argv[1:]
context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
context.check_hostname = False
context.verify_mode = ssl.CERT_NONE
for wrap in (lambda plain: plain, context.wrap_socket):
    try:
        connection = wrap(socket.create_connection((host, int(port)), 30))
        connection.sendall(line.encode() + b"\r\n")
        print(connection.recv(999))
    except ConnectionRefusedError:
        print("refused")
    except (ssl.SSLError, ConnectionError):
        print("cut off")`

// Ask returns the answers of a server to one line, without TLS and with it. One is "refused" if nothing listens.
func (s Stranger) Ask(host, port, line string) []string {
	GinkgoHelper()
	return strings.Split(s.Run(`python3 -c "$@"`, ask, host, port, line), "\n")
}

// ExpectCachesClosed checks that each shard and router in namespace listens, and takes no command from s.
func (s Stranger) ExpectCachesClosed(namespace string) {
	GinkgoHelper()
	for _, controller := range []string{"memcached", "mcrouter"} {
		pods := workload.NotTerminating(Pods(namespace, client.MatchingLabels{labels.Controller: controller}))
		Expect(pods).NotTo(BeEmpty())
		for _, pod := range pods {
			// Every reply of memcached ends a line.
			Expect(s.Ask(pod.Status.PodIP, "11211", "get key")).
				To(HaveEach(Not(Or(Equal("refused"), ContainSubstring(`\r\n`)))), pod.Name)
		}
	}
}
