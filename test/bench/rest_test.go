package bench

import (
	"fmt"
	"net"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const restPeriod = 2 * time.Minute

func (s *server) awaitReady(resource common.Resource) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(kittest.Reload(ctx, s, resource)).To(Succeed())
		ready := meta.FindStatusCondition(resource.CommonStatus().Conditions, common.Ready)
		g.Expect(ready).To(HaveValue(HaveField("Status", BeEquivalentTo("True"))), resource.GetName())
	}, 10*time.Minute, time.Second).Should(Succeed())
}

// measureRest reports what controllers cost while all their resources are Ready.
func measureRest(controllers ...*controller) {
	GinkgoHelper()
	time.Sleep(quietPeriod)
	writesBefore := countWrites(controllers...)
	var cpuBefore []time.Duration
	for _, c := range controllers {
		cpuBefore = append(cpuBefore, c.cpuTime())
	}

	time.Sleep(restPeriod)
	for i, c := range controllers {
		percent := 100 * float64(c.cpuTime()-cpuBefore[i]) / float64(restPeriod)
		reportTarget("CPU of "+c.name+"-controller at rest", fmt.Sprintf("%.1f%% of a core", percent), "5%", percent < 5)
		reportMemory("Its memory", c.memory("VmRSS"), loadedMemoryTarget)
	}
	writes := countWrites(controllers...) - writesBefore
	reportTarget("Writes at rest", fmt.Sprint(writes), "0", writes == 0)
}

// startShards runs one memcached that stands behind all shards, and returns the address for their pods. It also listens
// on the addresses of their Services, to which the routers connect.
func (s *server) startShards(caches []v1alpha1.Memcached) (address string) {
	GinkgoHelper()
	args := []string{"-c", "16384"}
	for i := range caches {
		Expect(kittest.Reload(ctx, s, &caches[i])).To(Succeed())
		args = append(args, "-l", strings.Join(caches[i].Status.Addresses, ","))
	}

	address = newPodAddress()
	kittest.StartMemcached(net.JoinHostPort(address, "11211"), args...)
	return address
}

// startRouter runs memcached's proxy on the files of a cache's router. One process stands behind all its pods.
func (s *server) startRouter(cache string) {
	GinkgoHelper()
	name := "mcrouter-memcached-" + cache
	folder := GinkgoT().TempDir()
	kittest.WriteFiles(folder, kittest.Fetch[corev1.ConfigMap](ctx, s, namespace, name).Data)

	address := newPodAddress()
	options := fmt.Sprintf("proxy_config=%s/proxy.lua,proxy_arg=%[1]s/routes.lua", folder)
	DeferCleanup(kittest.StartMemcached(net.JoinHostPort(address, "11211"), "-t", "1", "-o", options).Kill)
	addHost(name+"."+namespace+".svc", address)

	deployment := kittest.Fetch[appsv1.Deployment](ctx, s, namespace, name)
	for replica := range *deployment.Spec.Replicas {
		s.createPod(fmt.Sprint(name, "-", replica), deployment.Spec.Template, address)
	}
	s.RollOut(ctx, deployment)
}

var _ = It("Ready caches at rest", func() {
	s := newServer()
	caches := s.createCaches(*cacheCount)
	var controllers []*controller
	s.measure(len(caches), func() { controllers = startCacheControllers(s.Config) })

	shards := s.startShards(caches)
	for _, cache := range caches {
		set := kittest.Fetch[appsv1.StatefulSet](ctx, s, namespace, "memcached-"+cache.Name)
		s.createPodsOf(set, shards)
		s.startRouter(cache.Name)
	}
	for i := range caches {
		s.awaitReady(&v1alpha1.Memcached{ObjectMeta: objectMeta(caches[i].Name)})
	}
	measureRest(controllers...)
})
