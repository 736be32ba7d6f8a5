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

// storeData has a function for each controller. It puts data into a resource, and returns a check that the data
// is still there.
var storeData = map[harness.Controller]func(harness.Sandbox) (check func()){
	"memcached":          storeInCache,
	"mcrouter":           storeThroughRouter,
	"redis":              storeInRedis,
	"arango-replication": recordSyncmasterCalls,
	"openstack":          storeInKeystone,
}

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

func storeInKeystone(box harness.Sandbox) (check func()) {
	cloud := &v1alpha1.OpenStack{ObjectMeta: box.Meta("kept")}
	cloud.Spec.Keystone = &v1alpha1.Keystone{}
	cloud.Spec.Keystone.Workers = 1
	harness.Create(cloud)
	harness.AwaitCloud(cloud)

	// Keystone encrypts a credential, so reading it back shows that both the database and the keys are intact.
	shell := box.StartShell(cloud)
	secret := rand.Text()
	id := shell.Run(`openstack credential create --type cert admin "$1" -f value -c id`, secret)

	return func() {
		harness.AwaitCloud(cloud)
		// A shell keeps the address that Keystone had when it started.
		harness.DeleteAndWait(box.Namespace, "pod", shell.Pod)
		shell = box.StartShell(cloud)
		Expect(shell.Run(`openstack credential show "$1" -f value -c blob`, id)).To(ContainSubstring(secret))
	}
}

// makeCloudHighlyAvailable also turns on TLS, which a cloud of the first release does not have.
func makeCloudHighlyAvailable(box harness.Sandbox) {
	cloud := harness.Fetch[v1alpha1.OpenStack](box.Namespace, "kept")
	harness.Edit(cloud, func() {
		cloud.Spec.HighAvailability = true
		cloud.Spec.TLS.Enabled = new(true)
		cloud.Spec.Database.Tolerations = harness.AnyNode
	})
	harness.AwaitCloud(cloud)
	harness.Await(cloud, v1alpha1.HighlyAvailable, v1alpha1.ReasonRedundant)
	harness.Await(cloud, v1alpha1.Encrypted, v1alpha1.ReasonTLSRequired)
}
