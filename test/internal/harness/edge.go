package harness

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/podspec"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/load"
)

const (
	// EdgeDomain ends the public host names of a cloud.
	EdgeDomain = "cloud.test"

	edgeName = "edge"
	edgePort = 8443
)

// Edge is Traefik, as both the ingress controller and the Gateway of one namespace.
type Edge struct {
	box Sandbox
	// IP is that of its pod, which no name in EdgeDomain resolves to.
	IP string
	// Authority has signed its certificate.
	Authority []byte
}

// StartEdge starts an Edge for the clouds in a namespace. It runs in the sandbox, on the control plane's node.
func (s Sandbox) StartEdge(namespace string) Edge {
	GinkgoHelper()
	crds := Env("FLOTILLA_CACHE") + "/edge-crds/"
	Kubectl("apply", "--server-side", "--filename", crds)
	Kubectl("wait", "--for=condition=Established", "--filename", crds)

	request := certs.Request{Name: edgeName, Hosts: []string{"*." + EdgeDomain}, Server: true}
	authority, pairs, err := certs.Issue(edgeName, request)
	Expect(err).NotTo(HaveOccurred())
	createForSpec(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: edgeName},
		Data:       map[string][]byte{corev1.TLSCertKey: pairs[0].Certificate, corev1.TLSPrivateKeyKey: pairs[0].Key},
	})
	s.createGateway(namespace)
	s.grantEdgeRights()

	port := workload.Port("https", edgePort)
	pod := corev1.PodSpec{NodeName: controlPlaneNode, Containers: []corev1.Container{{
		Name:  edgeName,
		Image: Image("traefik:dev"),
		Command: []string{
			"traefik",
			"--global.checkNewVersion=false",
			"--global.sendAnonymousUsage=false",
			"--entryPoints.https.address=:8443",
			"--entryPoints.https.http.tls=true",
			// The docs ask for this. By default, Traefik ends a request whose body takes over a minute.
			"--entryPoints.https.transport.respondingTimeouts.readTimeout=0",
			"--providers.kubernetesIngress.namespaces=" + namespace,
			"--providers.kubernetesCRD.namespaces=" + namespace,
			"--providers.kubernetesGateway.namespaces=" + namespace,
		},
		Ports:          []corev1.ContainerPort{port},
		ReadinessProbe: workload.TCPProbe(port, 1, 3),
	}}}
	podspec.Mount(&pod, "token", "/var/run/secrets/kubernetes.io/serviceaccount", serviceAccountVolume())
	return Edge{box: s, IP: s.runPod(edgeName, pod).Status.PodIP, Authority: authority}
}

func (s Sandbox) createGateway(namespace string) {
	GinkgoHelper()
	createForSpec(&gatewayv1.GatewayClass{
		ObjectMeta: metav1.ObjectMeta{Name: s.Namespace},
		Spec:       gatewayv1.GatewayClassSpec{ControllerName: "traefik.io/gateway-controller"},
	})
	createForSpec(&gatewayv1.Gateway{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: edgeName},
		Spec: gatewayv1.GatewaySpec{
			GatewayClassName: gatewayv1.ObjectName(s.Namespace),
			Listeners: []gatewayv1.Listener{{
				Name:     "https",
				Port:     edgePort,
				Protocol: gatewayv1.HTTPSProtocolType,
				TLS:      &gatewayv1.ListenerTLSConfig{CertificateRefs: []gatewayv1.SecretObjectReference{{Name: edgeName}}},
			}},
		},
	})
}

func (s Sandbox) grantEdgeRights() {
	GinkgoHelper()
	name := metav1.ObjectMeta{Name: s.Namespace + "-" + edgeName}
	all := []string{"*"}
	createForSpec(&rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{
		{APIGroups: all, Resources: all, Verbs: []string{"get", "list", "watch"}},
		{APIGroups: []string{gatewayv1.GroupName}, Resources: all, Verbs: []string{"update"}},
	}})
	createForSpec(&rbacv1.ClusterRoleBinding{
		ObjectMeta: name,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: name.Name},
		Subjects:   []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: s.Namespace, Name: "default"}},
	})
}

// serviceAccountVolume is what the kubelet would mount by itself, if runPod did not turn that off.
func serviceAccountVolume() corev1.VolumeSource {
	clusterAuthority := corev1.LocalObjectReference{Name: "kube-root-ca.crt"}
	return corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}},
		{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: clusterAuthority}},
	}}}
}

// ByIngress and ByGateway are the two ways to publish a service through an Edge.
var (
	ByIngress = v1alpha1.IngressSettings{TLSSecretName: edgeName}
	ByGateway = v1alpha1.IngressSettings{Gateway: &v1alpha1.GatewayRef{Name: edgeName}}
)

// Publish returns the ingress section for a host in EdgeDomain.
func Publish(name string, way v1alpha1.IngressSettings) *v1alpha1.Ingress {
	return &v1alpha1.Ingress{Host: v1alpha1.Host(name + "." + EdgeDomain), IngressSettings: way}
}

func (e Edge) address() string { return net.JoinHostPort(e.IP, "8443") }

// Transport returns an HTTP transport that sends every request to the Edge.
func (e Edge) Transport() *http.Transport {
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: certs.Pool(e.Authority)},
		DialContext:     func(context.Context, string, string) (net.Conn, error) { return e.box.Dial(e.address()) },
	}
	DeferCleanup(transport.CloseIdleConnections)
	return transport
}

// StartLoad starts a client that issues tokens, and creates projects, networks and images through the Edge.
func (e Edge) StartLoad(cloud *v1alpha1.OpenStack) (stop func() load.CloudResult) {
	GinkgoHelper()
	settings := load.CloudSettings{Domain: EdgeDomain, Authority: e.Authority, Password: AdminPassword(cloud)}
	repeatSettings := func(input io.Writer) {
		// kubectl exec fails a minute after its last input.
		for encoder := json.NewEncoder(input); encoder.Encode(settings) == nil; {
			time.Sleep(10 * time.Second)
		}
	}
	return startCommand[load.CloudResult](e.box.Client("openstack", "write", e.address()), repeatSettings)
}

// createForSpec creates an object outside the sandbox, and deletes it after the spec.
func createForSpec(object client.Object) {
	GinkgoHelper()
	Create(object)
	DeferCleanup(func() error { return client.IgnoreNotFound(Cluster.Delete(ctx, object)) })
}
