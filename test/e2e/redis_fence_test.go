package e2e

import (
	"bufio"
	"fmt"
	"net"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A Redis master in trouble", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	var r *harness.Redis
	BeforeAll(func() { r = harness.NewSandbox().Redis("fenced").Start() })
	AfterEach(func() {
		r.Settle()
		r.Data()
	})
	write := func(pod *corev1.Pod) error { return r.Try(pod, "", "SET", "key", time.Now().String()).Err() }

	It("refuses writes while it is cut off from all but its clients and one Sentinel", func() {
		master := r.Master()
		mend := r.Box.Partition(master, &r.Pods("sentinel")[0])
		defer mend()
		Eventually(write).WithArguments(master).Should(MatchError(HavePrefix("NOREPLICAS")))
		Eventually(r.Routed).Should(ConsistOf(Not(Equal(master.Name))))
		Expect(write(master)).NotTo(Succeed())
		Eventually(write).WithArguments(r.Box.Pod(r.Routed()[0])).Should(Succeed())
	})

	It("says that it is fenced, and resumes unaided, when it cannot reach the others", harness.Slow, func() {
		master := r.Master()
		mend := harness.ProcessOf(master, "redis").Block("6379 26379")
		defer mend()
		Expect(r.Await(v1beta1.MasterAvailable, "MasterFenced")).To(HavePrefix(master.Name))
		mend()
		Eventually(write).WithArguments(master).Should(Succeed())
	})

	It("leaves no client that writes on a former master", harness.Slow, func() {
		old := r.Master()
		r.SwitchTo(r.Replica().Name)
		// Long after the switchover, as when the master Service is slow to follow.
		time.Sleep(5 * time.Second)
		conn, err := r.Box.Dial(net.JoinHostPort(old.Status.PodIP, "6379"))
		Expect(err).NotTo(HaveOccurred())
		defer conn.Close()
		Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
		Expect(fmt.Fprint(conn, "SET key 1\r\n")).Error().NotTo(HaveOccurred())
		replies := bufio.NewReader(conn)
		Expect(replies.ReadString('\n')).To(HavePrefix("-READONLY"))
		Expect(replies.ReadString('\n')).Error().To(MatchError("EOF"))
	})

	It("is restarted once replaced, when a script never ends", harness.Slow, func() {
		master := r.Master()
		Expect(r.RunScript(master, time.Hour)).NotTo(Succeed())
		harness.AwaitRestart(master)
	})

	It("hands over when its clients have used up maxclients, which status names", harness.Slow, func() {
		r.Edit(func() { r.Spec.Config = map[string]string{"maxclients": "40"} })
		r.Settle()
		master := r.Master()
		Expect(write(master)).To(Succeed())
		crowd := r.Box.Client("redis", "crowd", net.JoinHostPort(master.Status.PodIP, "6379"))
		input, err := crowd.StdinPipe()
		Expect(err).NotTo(HaveOccurred())
		Expect(crowd.Start()).To(Succeed())
		defer func() { Expect(crowd.Wait()).To(Succeed()) }()
		defer input.Close()
		Expect(r.Await(common.Ready, "MasterUnreachable")).To(ContainSubstring("maxclients"))

		Expect(harness.Cluster.Delete(ctx, master)).To(Succeed())
		Eventually(func() string {
			log, _ := harness.Try("kubectl", "logs", "--namespace", r.Namespace, master.Name)
			return log
		}).Should(ContainSubstring("Handed over"))
		harness.AwaitSuccessor(master)
	})
})
