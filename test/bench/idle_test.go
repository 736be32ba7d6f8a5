package bench

import (
	"crypto/rand"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var allControllers = []string{"memcached", "mcrouter", "redis", "arango-replication", "openstack"}

// idleMemory returns the resident size of each controller, 30 s after its start. That includes the cost of listing.
func idleMemory(s *server) map[string]float64 {
	GinkgoHelper()
	var controllers []*controller
	for _, name := range allControllers {
		controllers = append(controllers, startController(name, s.Config))
	}
	time.Sleep(30 * time.Second)

	sizes := map[string]float64{}
	for _, c := range controllers {
		Expect(c.sumMetric("controller_runtime_max_concurrent_reconciles", "")).
			To(BeNumerically(">", 0), "%s has not started", c.name)
		sizes[c.name] = c.memory("VmRSS")
		c.stop()
	}
	return sizes
}

func createUnrelatedObjects(s *server) {
	GinkgoHelper()
	otherNamespace := kittest.Namespace(ctx, s)
	concurrently(300, func(i int) {
		blob := make([]byte, 1e6)
		must(rand.Read(blob))
		Expect(s.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: otherNamespace, Name: fmt.Sprint("secret", i)},
			Data:       map[string][]byte{"blob": blob},
		})).To(Succeed())
	})

	concurrently(5000, func(i int) {
		Expect(s.Create(ctx, &corev1.Pod{
			ObjectMeta: objectMeta(fmt.Sprint("pod", i)),
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "other", Image: "other"}}},
		})).To(Succeed())
	})
}

var _ = It("Idle controllers, beside objects that are not theirs", func() {
	s := newServer()
	before := idleMemory(s)
	createUnrelatedObjects(s)
	after := idleMemory(s)

	for _, name := range allControllers {
		target := 30.0
		if name == "openstack" {
			target = 40
		}
		reportMemory("Memory of "+name+"-controller, idle", before[name], target)
		growth := 100 * (after[name]/before[name] - 1)
		reportTarget("Its growth from 300 Secrets of 1 MB and 5,000 pods", fmt.Sprintf("%.0f%%", growth), "10%", growth <= 10)
	}
})
