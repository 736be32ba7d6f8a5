package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/test/internal/harness"
)

var _ = Describe("A Redis master in trouble", Ordered, ContinueOnFailure, harness.Needs(redis), func() {
	var r *harness.Redis
	write := func(pod *corev1.Pod) error { return r.Try(pod, "", "SET", "key", time.Now().String()).Err() }

	BeforeAll(func() { r = harness.NewSandbox().Redis("fenced").Start() })
	AfterEach(func() {
		r.Settle()
		r.AwaitSameData()
	})

	It("refuses writes while it is cut off from all but its clients and one Sentinel", func() {
		master := r.Master()
		restore := r.Box.Partition(master, &r.Sentinels()[0])
		defer restore()

		Eventually(write).WithArguments(master).Should(MatchError(HavePrefix("NOREPLICAS")))
		Eventually(r.LabelledMasters).Should(ConsistOf(Not(Equal(master.Name))))
		Expect(write(master)).NotTo(Succeed())

		newMaster := r.Box.Pod(r.LabelledMasters()[0])
		Eventually(write).WithArguments(newMaster).Should(Succeed())
	})

	It("says that it is fenced, and resumes unaided, when it cannot reach the others", harness.Slow, func() {
		master := r.Master()
		restore := harness.ProcessOf(master, "redis").BlockPorts(6379, 26379)
		defer restore()
		Expect(r.Await("MasterAvailable", "MasterFenced")).To(HavePrefix(master.Name))

		restore()
		Eventually(write).WithArguments(master).Should(Succeed())
	})

	It("leaves no client that writes on a former master", harness.Slow, func() {
		oldMaster := r.Master()
		r.SwitchTo(r.Replica().Name)
		// The client connects long after the switchover, as when the master Service is slow to follow.
		time.Sleep(5 * time.Second)

		conn, err := r.Box.Dial(net.JoinHostPort(oldMaster.Status.PodIP, "6379"))
		Expect(err).NotTo(HaveOccurred())
		defer conn.Close()
		Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
		Expect(fmt.Fprint(conn, "SET key 1\r\n")).Error().NotTo(HaveOccurred())

		replies := bufio.NewReader(conn)
		Expect(replies.ReadString('\n')).To(HavePrefix("-READONLY"))
		Expect(replies.ReadString('\n')).Error().To(MatchError(io.EOF))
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
		defer func() {
			_ = input.Close()
			Expect(crowd.Wait()).To(Succeed())
		}()
		Expect(r.Await(common.Ready, "MasterUnreachable")).To(ContainSubstring("maxclients"))

		harness.Delete(master)
		Eventually(func() string {
			// kubectl fails between the old pod and the new one.
			log, _ := harness.Run("kubectl", "logs", "--namespace", r.Namespace, master.Name)
			return log
		}).Should(ContainSubstring("Handed over"))
		harness.AwaitReplacement(master)
	})
})

// Serial, because the script takes a whole core.
var _ = Describe("A Redis master in trouble", Serial, harness.Slow, harness.Needs(redis), func() {
	It("is restarted once replaced, when a script never ends, even in a cluster with no keys", func() {
		r := harness.NewSandbox().Redis("fenced").Start()
		r.Settle()
		master := r.Master()

		Expect(r.RunSlowScript(master, time.Hour)).NotTo(Succeed())
		harness.AwaitRestart(master)
		r.Settle()
		r.AwaitSameData()
	})
})
