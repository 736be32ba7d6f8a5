package upgrade

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// storeData puts data into a resource, and returns a check that the data is still there.
type storeData func(harness.Sandbox) (check func())

func storeInCache(box harness.Sandbox) (check func()) {
	cache := box.Cache("kept")
	cache.Spec.Router.Enabled = new(slices.Contains(installedControllers(), "mcrouter"))
	harness.CreateReady(cache)

	// Without a router, the endpoint lists all shards.
	address, _, _ := strings.Cut(cache.Status.Endpoint, ",")
	return storeKeys(box, cache, address)
}

// returnCacheToJump expects that the upgrade has given the test's cache the hashing Mcrouter, and undoes that. The
// example cache has to keep Jump, because the example router lists its shards.
func returnCacheToJump(box harness.Sandbox) {
	example := harness.Fetch[v1alpha1.Memcached]("default", "example")
	Expect(example.Status.Layout.Hashing).To(BeEmpty())

	cache := harness.Fetch[v1alpha1.Memcached](box.Namespace, "kept")
	Expect(cache.Status.Layout.Hashing).To(Equal(v1alpha1.HashingMcrouter))
	harness.Edit(cache, func() { cache.Spec.Router.Hashing = v1alpha1.HashingJump })
	harness.AwaitReady(cache)
}

func storeThroughRouter(box harness.Sandbox) (check func()) {
	box.RunMemcached("one")
	box.RunMemcached("two")
	router := box.Router("kept", "one:11211", "two:11211")
	harness.CreateReady(router)
	return storeKeys(box, router, router.Status.Endpoint)
}

func storeKeys(box harness.Sandbox, server common.Resource, address string) (check func()) {
	Eventually(box.Memcached(address).Set).WithArguments("probe").Should(Equal("STORED"))
	keys := box.Memcached(address).Fill(300)

	return func() {
		harness.AwaitReady(server)
		Expect(box.Memcached(address).Hits(keys)).To(HaveLen(len(keys)))
	}
}

func storeInRedis(box harness.Sandbox) (check func()) {
	r := box.Redis("kept").WithVolumes().Start()
	r.Do(r.Master(), "EVAL", "for i = 1, 1000 do redis.call('SET', i, ARGV[1]) end return 'OK'", 0, rand.Text())
	data := r.AwaitSameData()
	Expect(data).To(HavePrefix("1000 keys"))

	return func() {
		r.Settle()
		Expect(r.AwaitSameData()).To(Equal(data))
	}
}

// recordSyncmasterCalls checks that the example's replication keeps running, and that the controller changes
// nothing at its destination. The doubles hold no data.
func recordSyncmasterCalls(box harness.Sandbox) (check func()) {
	example := &replicationv1.ArangoDeploymentReplication{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "example"},
	}
	control := &http.Client{Transport: box.Transport()}
	calls := func() []string {
		state, err := double.Remote(control, fmt.Sprint("http://west.default:", double.ControlPort), "{}")
		Expect(err).NotTo(HaveOccurred())
		Expect(state.Status).To(Equal("running"))
		return state.Calls
	}
	before := calls()

	return func() {
		harness.AwaitReady(example)
		Expect(calls()).To(Equal(before))
	}
}
