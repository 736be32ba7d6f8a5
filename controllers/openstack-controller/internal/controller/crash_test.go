package controller

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// oneWriteTransport lets one write reach the API server, and loses its answer and all later writes.
type oneWriteTransport struct {
	next       http.RoundTripper
	once       *sync.Once
	afterWrite func()
}

func (t oneWriteTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return t.next.RoundTrip(request)
	}
	if strings.Contains(request.URL.Path, "/events") {
		return nil, context.Canceled
	}

	t.once.Do(func() {
		response, err := t.next.RoundTrip(request)
		if err == nil {
			_ = response.Body.Close()
		}
		GinkgoWriter.Println("died after", request.Method, request.URL.Path)
		t.afterWrite()
	})
	return nil, context.Canceled
}

// runUntilFirstWrite starts the controller, and kills it as soon as it has written anything.
func runUntilFirstWrite() {
	GinkgoHelper()
	running, kill := context.WithTimeout(ctx, time.Minute)
	defer kill()

	once := &sync.Once{}
	config := rest.CopyConfig(cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return oneWriteTransport{next: next, once: once, afterWrite: kill}
	})

	wait := startAsAdmin(running, config, noEnv, "--namespaces="+namespace)
	wait()
	Expect(running.Err()).To(MatchError(context.Canceled), "it has stopped writing")
}

var _ = It("arrives at the same cloud when the controller dies after every write", func() {
	cloud := submit("keystone: {}, barbican: {}")
	bothDeployed := func() bool {
		var deployments appsv1.DeploymentList
		Expect(cluster.List(ctx, &deployments, client.InNamespace(namespace))).To(Succeed())
		return len(deployments.Items) == 2
	}

	firstData := map[string]map[string][]byte{}
	startedJobs := map[string]bool{}
	for deaths := 0; !bothDeployed(); deaths++ {
		Expect(deaths).To(BeNumerically("<", 80), "it makes no progress")
		runUntilFirstWrite()

		// No Secret ever changes once it is written.
		var list corev1.SecretList
		Expect(cluster.List(ctx, &list, client.InNamespace(namespace))).To(Succeed())
		for _, secret := range list.Items {
			if firstData[secret.Name] == nil {
				firstData[secret.Name] = secret.Data
			}
			Expect(secret.Data).To(Equal(firstData[secret.Name]), secret.Name)
		}

		for _, job := range jobs("") {
			startedJobs[job.Name] = true
		}
		finishJobs("")
	}

	controller := runController()
	await(cloud, "BarbicanReady", "MemcachedNotReady")
	controller.ExpectNoWrites()
	Expect(startedJobs).To(HaveLen(3))
	Expect(cloud.Status.Services).To(HaveExactElements(HaveField("Steps", HaveLen(2)), HaveField("Steps", HaveLen(1))))

	config := configOf("barbican", "barbican.conf")
	Expect(config).To(ContainSubstring(accountOf("barbican").URL()))
	Expect(config).To(ContainSubstring(string(fetchSecret("barbican-kek").Data["kek"])))
	Expect(execute("barbican", "SELECT 1")).To(Succeed())
})
