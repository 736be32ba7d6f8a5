package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/test/internal/harness"
)

// The positions of the images in FLOTILLA_REDIS_IMAGES.
const (
	redis8Image = iota
	redis6Image
	valkeyImage
)

func redisImage(position int) string {
	GinkgoHelper()
	return strings.Fields(harness.Env("FLOTILLA_REDIS_IMAGES"))[position]
}

func memoryLimit(quantity string) *corev1.ResourceRequirements {
	return &corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(quantity)}}
}

// fillRedis adds keys of 1 KiB each, whose names start with prefix.
func fillRedis(r *harness.Redis, prefix string, count int) {
	GinkgoHelper()
	const script = `for i = 1, tonumber(ARGV[2]) do redis.call('SET', ARGV[1] .. i, string.rep('x', 1024) .. i) end
return 1`
	r.Do(r.Master(), "EVAL", script, 0, prefix, count)
}

// writeMegabytes adds keys of 1 MB each, whose names start with prefix.
func writeMegabytes(r *harness.Redis, master *corev1.Pod, prefix string, count int) {
	GinkgoHelper()
	const script = `for i = ARGV[2], ARGV[3] do redis.call('SETRANGE', ARGV[1] .. i, 999999, 'x') end return 'OK'`
	// A server evicts nothing while a script runs, so each script writes only a few.
	const batch = 15

	for first := 1; first <= count; first += batch {
		last := min(count, first+batch-1)
		r.Do(master, "EVAL", script, 0, prefix, first, last)
	}
}

// agentsOf returns the first process of each member. That is the agent, whose child is the server.
func agentsOf(members []corev1.Pod) []harness.Process {
	GinkgoHelper()
	var agents []harness.Process
	for _, pod := range members {
		agents = append(agents, harness.ProcessOf(&pod, "redis"))
	}
	return agents
}

// crashMembers kills every member. It freezes all servers first, so that none sees another go.
func crashMembers(r *harness.Redis) {
	GinkgoHelper()
	agents := agentsOf(r.Members())
	for _, agent := range agents {
		agent.Child().Signal("STOP")
	}
	for _, agent := range agents {
		agent.Signal("KILL")
	}
}

// awaitFailover waits until the master Service selects one pod, and that is not the old master.
func awaitFailover(r *harness.Redis, oldMaster *corev1.Pod) {
	GinkgoHelper()
	Eventually(r.LabelledMasters, "45s").Should(ConsistOf(Not(Equal(oldMaster.Name))))
}

func membersStatefulSet(r *harness.Redis) *appsv1.StatefulSet {
	GinkgoHelper()
	return harness.Fetch[appsv1.StatefulSet](r.Namespace, "redis-cluster-"+r.Name)
}

// awaitNewStatefulSet waits until the members' StatefulSet has been created again, and has all its pods Ready.
func awaitNewStatefulSet(r *harness.Redis, old *appsv1.StatefulSet) {
	GinkgoHelper()
	Eventually(membersStatefulSet).WithArguments(r).Should(And(
		HaveField("UID", Not(Equal(old.UID))),
		HaveField("Status.ReadyReplicas", r.Spec.Size),
	))
}

// expectSentinelRefusesAdminCommands checks that a client can neither read a Sentinel's secrets nor change it.
func expectSentinelRefusesAdminCommands(r *harness.Redis) {
	GinkgoHelper()
	commands := [][]any{
		{"SENTINEL", "CONFIG", "GET", "sentinel-pass"},
		{"SENTINEL", "REMOVE", "mymaster"},
		{"ACL", "LIST"},
	}
	for _, command := range commands {
		Expect(r.Try(&r.Sentinels()[0], "", command...).Err()).To(MatchError(ContainSubstring("NOPERM")))
	}
}
