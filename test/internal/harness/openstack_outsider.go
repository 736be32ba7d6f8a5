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

// sendLine sends a line to a server twice: in plain text, and then over TLS with no client certificate.
// It prints each reply, or "refused" if nothing listens.
const sendLine = `import socket, ssl, sys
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

// Outsider is a pod that has Python and no credentials. Specs start it outside the cloud's namespace.
type Outsider struct {
	shell Shell
}

// StartOutsider starts an Outsider in the sandbox.
func (s Sandbox) StartOutsider() Outsider {
	GinkgoHelper()
	const name = "outsider"
	s.runPod(name, corev1.PodSpec{
		Containers:                    []corev1.Container{{Name: name, Image: Env("FLOTILLA_OPENSTACK_CLIENT_IMAGE")}},
		TerminationGracePeriodSeconds: new(int64(1)),
	})
	return Outsider{shell: Shell{Namespace: s.Namespace, Pod: name}}
}

// Send returns a server's replies to one line, without TLS and with it. A reply is "refused" if nothing listens.
func (o Outsider) Send(host, port, line string) []string {
	GinkgoHelper()
	return strings.Split(o.shell.Python(sendLine, host, port, line), "\n")
}

// ExpectCachesClosed checks that each shard and router in a namespace listens, but runs no command of the outsider.
func (o Outsider) ExpectCachesClosed(namespace string) {
	GinkgoHelper()
	// Every reply of memcached ends a line.
	memcachedReply := ContainSubstring(`\r\n`)

	for _, controller := range []string{"memcached", "mcrouter"} {
		pods := workload.NotTerminating(Pods(namespace, client.MatchingLabels{labels.Controller: controller}))
		Expect(pods).NotTo(BeEmpty())

		for _, pod := range pods {
			replies := o.Send(pod.Status.PodIP, "11211", "get key")
			Expect(replies).To(HaveEach(Not(Or(Equal("refused"), memcachedReply))), pod.Name)
		}
	}
}
