package reconciler_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// eventListCounter counts the requests that list events.
type eventListCounter struct {
	lists *atomic.Int64
	next  http.RoundTripper
}

func (c eventListCounter) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet && strings.HasSuffix(request.URL.Path, "/events") {
		c.lists.Add(1)
	}
	return c.next.RoundTrip(request)
}

var _ = Describe("Many resources that lack pods", func() {
	It("share their lists of events, and each is Stalled by its own", func() {
		var lists atomic.Int64
		counted := *cluster
		counted.Config = rest.CopyConfig(cluster.Config)
		counted.Config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return eventListCounter{lists: &lists, next: next}
		})

		namespace := kittest.Namespace(ctx, cluster)
		start := time.Now()
		counted.Run(ctx, testApp, namespace, "testdata/role.yaml")

		var parents []*v1alpha1.Mcrouter
		for i := range 30 {
			parents = append(parents, createResource(namespace, fmt.Sprint("parent-", i), routeOwnSet, "a"))
		}
		for _, parent := range parents {
			var set appsv1.StatefulSet
			Eventually(cluster.Get).WithArguments(ctx, client.ObjectKeyFromObject(parent), &set).Should(Succeed())
			recordEvent(&set, time.Now(), "FailedCreate", "refused "+parent.Name)
		}
		for _, parent := range parents {
			stalled := kittest.Await(ctx, cluster, parent, common.Stalled, "PodCannotBeMade")
			Expect(stalled.Message).To(HaveSuffix("refused " + parent.Name))
		}

		// The cache's lifetime allows this many, however slow the machine is.
		mostLists := 1 + time.Since(start)/(reconciler.PodGracePeriod/3)
		Expect(lists.Load()).To(BeNumerically("<=", int64(mostLists)))
	})
})
