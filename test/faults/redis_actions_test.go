package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// kill kills the first process of a member or Sentinel, and waits for the kubelet to restart it.
func kill(pod *corev1.Pod) {
	GinkgoHelper()
	harness.ProcessOf(pod, pod.Spec.Containers[0].Name).Signal("KILL")
	harness.AwaitRestart(pod)
}

func deleteAllPods(r *harness.Redis) {
	GinkgoHelper()
	pods := slices.Concat(r.Members(), r.Sentinels())
	r.Box.Kubectl("delete", "pods", "--selector", labels.Resource+"="+r.Name, "--wait=false")
	harness.AwaitReplacements(pods)
}

// awaitFailover waits until another member has taken over from a master, and then a little longer.
func awaitFailover(r *harness.Redis, master *corev1.Pod) {
	GinkgoHelper()
	Eventually(r.LabelledMasters, "50s").Should(ConsistOf(Not(Equal(master.Name))))
	time.Sleep(2 * time.Second)
}

// freezeMaster freezes the master until it has been replaced.
func freezeMaster(r *harness.Redis) {
	master := r.Master()
	server := harness.ProcessOf(master, "redis").Child()
	server.Signal("STOP")
	defer server.Signal("CONT")
	awaitFailover(r, master)
}

// cutOffMaster drops the master's traffic until it has been replaced.
func cutOffMaster(r *harness.Redis) {
	master := r.Master()
	restore := harness.ProcessOf(master, "redis").CutOff()
	defer restore()
	awaitFailover(r, master)
}

// moveMasterTo makes sure that a node has a member and a Sentinel, and makes that member the master.
func moveMasterTo(r *harness.Redis, node string) {
	GinkgoHelper()
	Eventually(func() []string { return spread(r, r.Members()) }).Should(ContainElement(node))
	Eventually(func() []string { return spread(r, r.Sentinels()) }).Should(ContainElement(node))

	members := r.Members()
	index := slices.IndexFunc(members, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node })
	r.SwitchTo(members[index].Name)
}

// spread replaces each pod that shares a node with an earlier one, as happens after a drain. It returns their nodes.
func spread(r *harness.Redis, pods []corev1.Pod) []string {
	GinkgoHelper()
	var nodes []string
	for _, pod := range pods {
		node := pod.Spec.NodeName
		if slices.Contains(nodes, node) {
			node = harness.Replace(&pod).Spec.NodeName
			r.Settle()
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// resetBackoff replaces a pod that has restarted so often that the kubelet would next make it wait for minutes.
func resetBackoff(r interface{ Settle() }, pod *corev1.Pod) *corev1.Pod {
	GinkgoHelper()
	if pod.Status.ContainerStatuses[0].RestartCount > 1 {
		pod = harness.Replace(pod)
		r.Settle()
	}
	return pod
}

// fault is one thing that can go wrong.
type fault struct {
	name   string
	inject func()
}

// allFaults returns the faults that the spec "random faults" chooses from.
func allFaults(r *harness.Redis, random *rand.Rand) []fault {
	anyMember := func() *corev1.Pod { return &r.Members()[random.IntN(3)] }
	anySentinel := func() *corev1.Pod { return &r.Sentinels()[random.IntN(3)] }

	return []fault{
		{name: "delete a member", inject: func() { harness.Replace(anyMember()) }},
		{name: "delete a Sentinel", inject: func() { harness.Replace(anySentinel()) }},
		{name: "delete every pod", inject: func() { deleteAllPods(r) }},
		{name: "kill a member", inject: func() { kill(resetBackoff(r, anyMember())) }},
		{name: "kill the master", inject: func() { kill(resetBackoff(r, r.Master())) }},
		{name: "kill a Sentinel", inject: func() { kill(resetBackoff(r, anySentinel())) }},
		{name: "freeze the master", inject: func() { freezeMaster(r) }},
		{name: "cut off the master", inject: func() { cutOffMaster(r) }},
		{name: "force-delete the master", inject: func() {
			master := r.Master()
			r.Box.Kubectl("delete", "pod", master.Name, "--force", "--wait=false")
			harness.AwaitReplacement(master)
		}},
		{name: "reset every Sentinel, then kill the master", inject: func() {
			master := resetBackoff(r, r.Master())
			for _, pod := range r.Sentinels() {
				r.DoAsController(&pod, "SENTINEL", "RESET", "*")
			}
			kill(master)
		}},
		{name: "kill the controller as it starts a switchover", inject: func() {
			leader := redis.Leader()
			r.Annotate(v1beta1.SwitchoverAnnotation, fmt.Sprint(random.Int()))
			harness.Delete(leader, client.GracePeriodSeconds(0))
			redis.Leader()
		}},
	}
}
