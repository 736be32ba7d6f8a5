package upgrade

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// stores put data into what a controller runs, and return the check that it is whole.
var stores = map[string]func(harness.Sandbox) (check func()){
	"memcached": func(box harness.Sandbox) func() {
		cache := box.Cache("kept")
		cache.Spec.Router.Enabled = new(slices.Contains(strings.Fields(harness.Env("FLOTILLA_CONTROLLERS")), "mcrouter"))
		harness.Create(cache)
		address, _, _ := strings.Cut(cache.Status.Endpoint, ",")
		return fill(box, address, func() { harness.AwaitReady(cache) })
	},

	"mcrouter": func(box harness.Sandbox) func() {
		box.RunMemcached("one")
		box.RunMemcached("two")
		router := box.Router("kept", "one:11211", "two:11211")
		harness.Create(router)
		return fill(box, router.Status.Endpoint, func() { harness.AwaitReady(router) })
	},

	"redis": func(box harness.Sandbox) func() {
		r := box.Redis("kept").WithVolumes().Start()
		r.Do(r.Master(), "EVAL", "for i = 1, 1000 do redis.call('SET', i, ARGV[1]) end return 'OK'", 0, rand.Text())
		data := r.Data()
		Expect(data).To(HavePrefix("1000 keys"))
		return func() {
			r.Settle()
			Expect(r.Data()).To(Equal(data))
		}
	},

	"arango-replication": func(box harness.Sandbox) func() {
		example := &replicationv1.ArangoDeploymentReplication{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "example"}}
		control := &http.Client{Transport: &http.Transport{DialContext: func(_ context.Context, _, address string) (net.Conn, error) { return box.Dial(address) }}}
		DeferCleanup(control.CloseIdleConnections)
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
	},

	"openstack": func(box harness.Sandbox) func() {
		cloud := &v1alpha1.OpenStack{ObjectMeta: metav1.ObjectMeta{Namespace: box.Namespace, Name: "kept"}}
		cloud.Spec.Keystone = &v1alpha1.Keystone{}
		cloud.Spec.Keystone.Workers = 1
		Expect(harness.Cluster.Create(ctx, cloud)).To(Succeed())
		harness.AwaitCloud(cloud)
		shell := box.Shell(cloud)
		// Keystone encrypts a credential, so reading it back proves the database and the keys.
		secret := rand.Text()
		id := strings.TrimSpace(shell.Run(`openstack credential create --type cert admin "$1" -f value -c id`, secret))
		return func() {
			harness.AwaitCloud(cloud)
			Expect(shell.Run(`openstack credential show "$1" -f value -c blob`, id)).To(ContainSubstring(secret))
		}
	},
}

func fill(box harness.Sandbox, address string, awaitReady func()) (check func()) {
	Eventually(box.Memcached(address).Set).WithArguments("probe").Should(Equal("STORED"))
	keys := box.Memcached(address).Fill(300)
	return func() {
		awaitReady()
		Expect(box.Memcached(address).Holding(keys)).To(HaveLen(len(keys)))
	}
}
