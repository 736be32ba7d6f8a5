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

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// fuse lets one write through to the API server, and loses the answer and all later writes.
type fuse struct {
	next  http.RoundTripper
	once  *sync.Once
	blown func(*http.Request)
}

func (f fuse) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return f.next.RoundTrip(request)
	}
	if !strings.Contains(request.URL.Path, "/events") {
		f.once.Do(func() {
			if response, err := f.next.RoundTrip(request); err == nil {
				_ = response.Body.Close()
			}
			f.blown(request)
		})
	}
	return nil, context.Canceled
}

var _ = It("comes to the same cloud when the controller dies after every write", func() {
	cloud := submit("keystone: {}, barbican: {}")
	first, started := map[string]map[string][]byte{}, map[string]bool{}
	done := func() bool {
		var deployments appsv1.DeploymentList
		Expect(cluster.List(ctx, &deployments, client.InNamespace(namespace))).To(Succeed())
		return len(deployments.Items) == 2
	}
	for deaths := 0; !done(); deaths++ {
		Expect(deaths).To(BeNumerically("<", 80), "it makes no progress")
		running, kill := context.WithTimeout(ctx, time.Minute)
		config, once := rest.CopyConfig(cluster.Config), &sync.Once{}
		config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return fuse{next, once, func(request *http.Request) {
				GinkgoWriter.Println("died after", request.Method, request.URL.Path)
				kill()
			}}
		})
		start(running, config, noEnv, "--namespaces="+namespace)()
		Expect(running.Err()).To(MatchError(context.Canceled), "it has stopped writing")

		var secrets corev1.SecretList
		Expect(cluster.List(ctx, &secrets, client.InNamespace(namespace))).To(Succeed())
		for _, each := range secrets.Items {
			if first[each.Name] == nil {
				first[each.Name] = each.Data
			}
			Expect(each.Data).To(Equal(first[each.Name]), each.Name)
		}
		for _, job := range jobs("") {
			started[job.Name] = true
		}
		finishJobs("")
	}

	controller := cluster.Run(ctx, App(noEnv), namespace, role)
	kittest.Await(ctx, cluster, cloud, "BarbicanReady", "MemcachedNotReady")
	controller.ExpectNoWrites()
	Expect(started).To(HaveLen(3))
	Expect(cloud.Status.Services).To(HaveExactElements(HaveField("Steps", HaveLen(2)), HaveField("Steps", HaveLen(1))))
	Expect(configOf("barbican", "barbican.conf")).To(And(
		ContainSubstring(accountOf("barbican").URL()), ContainSubstring(string(secret("barbican-kek").Data["kek"]))))
	Expect(execute("barbican", "SELECT 1")).To(Succeed())
})
