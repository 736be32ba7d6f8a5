package bench

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// server is a new API server with every CRD.
type server struct {
	*kittest.Cluster
}

// cost is how long something took, and how much processor time it used.
type cost struct {
	wall time.Duration
	cpu  time.Duration
}

func newServer() *server {
	GinkgoHelper()
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientscheme.AddToScheme, v1alpha1.AddToScheme, v1beta1.AddToScheme)
	Expect(builder.AddToScheme(scheme)).To(Succeed())

	crds := must(filepath.Glob(harness.Root + "deploy/*/chart/generated/crds"))
	crds = append(crds, kittest.Tool("monitoring-crds"))
	s := &server{Cluster: kittest.Start(scheme, crds...)}

	// The default range has only 254 addresses for Services.
	Expect(s.Create(ctx, &networkingv1.ServiceCIDR{
		ObjectMeta: metav1.ObjectMeta{Name: "more"},
		Spec:       networkingv1.ServiceCIDRSpec{CIDRs: []string{"10.1.0.0/16"}},
	})).To(Succeed())

	// The server is busy with the CRDs' schemas for a while.
	Eventually(cpuUsedIn, 2*time.Minute).WithArguments(time.Second).Should(BeNumerically("<", 200*time.Millisecond))
	return s
}

// cacheName returns names of equal length, which replay depends on.
func cacheName(i int) string {
	return fmt.Sprintf("cache%04d", i)
}

func (s *server) createCaches(count int) []v1alpha1.Memcached {
	caches := make([]v1alpha1.Memcached, count)
	concurrently(count, func(i int) {
		caches[i].ObjectMeta = objectMeta(cacheName(i))
		caches[i].Spec.Megabytes = new(int32(64))
		Expect(s.Create(ctx, &caches[i])).To(Succeed())
	})
	return caches
}

// watchFromNow follows the changes to a resource type, and resumes if the server drops the watch.
func watchFromNow(ctx context.Context, resource metadata.ResourceInterface) <-chan watch.Event {
	version := must(resource.List(ctx, metav1.ListOptions{Limit: 1})).ResourceVersion
	source := &cache.ListWatch{WatchFuncWithContext: resource.Watch}
	return must(watchtools.NewRetryWatcherWithContext(ctx, version, source)).ResultChan()
}

// measure calls start, and returns the cost until the last status of count caches and their routers is written.
// A resource's children are written before its status.
func (s *server) measure(count int, start func()) cost {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	api := must(metadata.NewForConfig(s.Config))
	cacheEvents := watchFromNow(ctx, api.Resource(v1alpha1.GroupVersion.WithResource("memcacheds")))
	routerEvents := watchFromNow(ctx, api.Resource(v1alpha1.GroupVersion.WithResource("mcrouters")))

	began := time.Now()
	cpuBefore := cpuTime()
	started := make(chan struct{})
	go func() {
		defer close(started)
		defer GinkgoRecover()
		start()
	}()

	// Reading the processor time is expensive, so it is sampled on a timer and not for each event.
	sample := time.NewTicker(200 * time.Millisecond)
	defer sample.Stop()

	var spent cost
	events := 0
	sampledEvents := 0
	// Each cache causes at least three events: its status, its router, and the router's status.
	for events < 3*count || time.Since(began) < spent.wall+quietPeriod {
		select {
		case <-cacheEvents:
			events++
			spent.wall = time.Since(began)
		case <-routerEvents:
			events++
			spent.wall = time.Since(began)
		case <-sample.C:
			if events > sampledEvents {
				spent.cpu = cpuTime() - cpuBefore
				sampledEvents = events
			}
		case <-ctx.Done():
			Fail("the statuses were never all written")
		}
	}
	<-started

	s.expectStatusesWritten(count)
	return spent
}

func (s *server) expectStatusesWritten(count int) {
	GinkgoHelper()
	var caches v1alpha1.MemcachedList
	Expect(s.List(ctx, &caches)).To(Succeed())
	Expect(caches.Items).To(And(HaveLen(count), HaveEach(HaveField("Status.ObservedGeneration", BeEquivalentTo(1)))))

	var routers v1alpha1.McrouterList
	Expect(s.List(ctx, &routers)).To(Succeed())
	Expect(routers.Items).To(And(HaveLen(count), HaveEach(HaveField("Status.Endpoint", Not(BeEmpty())))))
}

// timeRepairs edits PodDisruptionBudgets one after another, and returns the time from sending each edit until
// a controller had undone it.
func (s *server) timeRepairs(names []string) harness.Times {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	api := must(metadata.NewForConfig(s.Config))
	budgets := api.Resource(policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")).Namespace(namespace)
	events := watchFromNow(ctx, budgets)
	patch := []byte(`{"spec":{"maxUnavailable":7}}`)

	var times harness.Times
	for _, name := range names {
		began := time.Now()
		edited := must(budgets.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{}))
		awaitLaterGeneration(events, edited)
		times = append(times, time.Since(began))
	}
	return times
}

func awaitLaterGeneration(events <-chan watch.Event, edited *metav1.PartialObjectMetadata) {
	GinkgoHelper()
	for event := range events {
		object, isObject := event.Object.(*metav1.PartialObjectMetadata)
		if isObject && object.Name == edited.Name && object.Generation > edited.Generation {
			return
		}
	}
	Fail(edited.Name + " was never repaired")
}
