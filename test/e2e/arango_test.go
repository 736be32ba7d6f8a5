package e2e

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// setDouble changes how a syncmaster double behaves, and returns its state. change is JSON for double.State.
func setDouble(control *http.Client, name, change string) double.State {
	GinkgoHelper()
	url := fmt.Sprintf("http://%s:%d", name, double.ControlPort)

	var state double.State
	Eventually(func() error {
		var err error
		state, err = double.Remote(control, url, change)
		return err
	}).Should(Succeed())
	return state
}

func datacenterOf(box harness.Sandbox, name replicationv1.ObjectName) replicationv1.Datacenter {
	return replicationv1.Datacenter{
		MasterEndpoint: []string{double.Endpoint(box.Namespace, string(name))},
		Auth:           replicationv1.Auth{KeyfileSecretName: name + "-auth"},
		TLS:            replicationv1.TLS{CASecretName: name + "-ca"},
	}
}

// Serial, because it kills the controller.
var _ = Describe("A replication between two doubles", Ordered, Serial, harness.Needs(arango), func() {
	var (
		box         harness.Sandbox
		control     *http.Client
		replication *replicationv1.ArangoDeploymentReplication
	)
	cleanStop := And(HaveField("Drained", true), HaveField("Force", false))

	set := func(name, change string) double.State {
		GinkgoHelper()
		return setDouble(control, name, change)
	}
	state := func(name string) double.State {
		GinkgoHelper()
		return setDouble(control, name, "{}")
	}
	awaitStep := func(step replicationv1.Step) {
		GinkgoHelper()
		Eventually(func(g Gomega) {
			g.Expect(harness.Reload(replication)).To(Succeed())
			g.Expect(replication.Status.Lifecycle.Step).To(Equal(step))
		}).Should(Succeed())
	}
	killControllerAt := func(step replicationv1.Step) {
		GinkgoHelper()
		awaitStep(step)
		arango.Kill()
		// Without the Lease, the next pod does not have to wait for it to expire.
		harness.KubectlIn(harness.System, "delete", "lease", "--wait=false", arango.Release()+".flotilla.dev")
		arango.Leader()
	}

	BeforeAll(func() {
		box = harness.NewSandbox()
		control = &http.Client{Transport: box.Transport()}
		for _, name := range []string{"east", "west"} {
			for _, object := range double.Objects(box.Namespace, name, harness.Image("syncmaster-double:dev")) {
				harness.Create(object.(client.Object))
			}
		}
	})

	BeforeEach(func() {
		replication = &replicationv1.ArangoDeploymentReplication{
			ObjectMeta: box.Meta("copy"),
			Spec:       replicationv1.Spec{Source: datacenterOf(box, "east"), Destination: datacenterOf(box, "west")},
		}
		set("east", `{"Dead": false}`)
		set("west", `{"Paused": false}`)
	})

	It("comes into sync, and stops cleanly when deleted", func() {
		harness.CreateReady(replication)
		Expect(replication.Status.Incoming).To(And(HaveField("AllInSync", true), HaveField("Progress", 1.0)))

		harness.Delete(replication)
		harness.AwaitGone(replication)
		Expect(state("west")).To(And(HaveField("Status", "inactive"), HaveField("Stops", ConsistOf(cleanStop))))
		Expect(state("east")).To(And(HaveField("ReadOnly", false), HaveField("Outgoing", BeEmpty())))
	})

	It("loses no write, though the controller is killed at each step", func() {
		earlierStops := len(state("west").Stops)

		By("starting the replication")
		set("west", `{"Answers": {"POST /_api/sync": {"Code": 503}}}`)
		replication.Spec.Cancellation.SourceReadOnly = new(true)
		harness.Create(replication)
		killControllerAt(replicationv1.Configuring)
		set("west", `{"Answers": null, "Lag": 1000000000}`)
		killControllerAt(replicationv1.Replicating)
		harness.AwaitReady(replication)

		By("draining it")
		harness.Delete(replication)
		Eventually(state).WithArguments("east").Should(HaveField("ReadOnly", true))
		killControllerAt(replicationv1.Draining)
		west := set("west", `{"Lag": 0, "Answers": {"DELETE /_api/sync": {"Code": 503}}}`)
		Expect(west.Stops).To(HaveLen(earlierStops))

		By("stopping it")
		awaitStep(replicationv1.Stopping)
		set("west", `{"Paused": true, "Answers": null}`)
		Eventually(state).WithArguments("west").Should(HaveField("Status", "cancelling"))
		killControllerAt(replicationv1.Stopping)
		set("west", `{"Paused": false}`)
		harness.AwaitGone(replication)

		Expect(state("west").Stops[earlierStops:]).To(ConsistOf(cleanStop))
		Expect(state("east")).To(And(HaveField("ReadOnly", true), HaveField("Writes", state("west").Received)))
	})

	It("is forced with the source dead, though the controller is killed at each step", func() {
		replication.Spec.Cancellation = replicationv1.Cancellation{TimeoutSeconds: new(int32(3)), CleanUpSource: true}
		harness.CreateReady(replication)

		set("east", `{"Dead": true}`)
		set("west", `{"Paused": true}`)
		harness.Delete(replication)
		killControllerAt(replicationv1.Forcing)

		set("west", `{"Paused": false}`)
		Eventually(state).WithArguments("west").Should(HaveField("Status", "inactive"))
		killControllerAt(replicationv1.Thawing)

		harness.AwaitGone(replication)
		Expect(box.Kubectl("events", "--types", "Warning")).To(ContainSubstring("writes may be lost"))
	})
})
