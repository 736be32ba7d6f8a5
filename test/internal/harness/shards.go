package harness

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	redisv1alpha1 "github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// The labels of a sharded cluster's pods, which name the cluster and the shard.
const (
	ShardedClusterLabel = "redis.kun/name"
	ShardLabel          = "statefulSet"
)

// ReshardingTimeout ends a spec whose slots never finish moving. It is not a speed target.
const ReshardingTimeout = 8 * time.Minute

// Sharded is a DistributedRedisCluster in a sandbox.
type Sharded struct {
	*redisv1alpha1.DistributedRedisCluster
	// Box is where clients connect from.
	Box Sandbox
	// Password is the default user's.
	Password string
}

// Sharded returns a cluster of three shards with a replica each, on emptyDirs. It is not created yet. If the spec
// fails, it prints the cluster's state.
func (s Sandbox) Sharded(name string) *Sharded {
	cluster := &redisv1alpha1.DistributedRedisCluster{ObjectMeta: s.Meta(name)}
	cluster.Spec.ToleRations = anyNode()
	cluster.Spec.Storage = &redisv1alpha1.ShardStorage{Type: redisv1alpha1.StorageEphemeral}

	r := &Sharded{DistributedRedisCluster: cluster, Box: s}
	DeferCleanup(func() {
		if CurrentSpecReport().Failed() {
			r.printState()
		}
	})
	return r
}

// WithVolumes has the spec ask for PersistentVolumeClaims.
func (r *Sharded) WithVolumes() *Sharded {
	r.Spec.Storage = &redisv1alpha1.ShardStorage{
		Type: redisv1alpha1.StoragePersistentClaim,
		Size: new(resource.MustParse("1Gi")),
	}
	return r
}

// WithPassword creates a Secret with a password, and names it in the spec.
func (r *Sharded) WithPassword() *Sharded {
	GinkgoHelper()
	r.Password = "client-password"
	secret := &corev1.Secret{
		ObjectMeta: r.Box.Meta(r.Name + "-password"),
		StringData: map[string]string{"password": r.Password},
	}
	Create(secret)
	r.Spec.PasswordSecret = &v1beta1.SecretKey{Name: secret.Name}
	return r
}

// Start creates the cluster, and waits until it is Ready.
func (r *Sharded) Start() *Sharded {
	GinkgoHelper()
	CreateReady(r.DistributedRedisCluster)
	return r
}

// Remove deletes the resource, and waits until its pods are gone.
func (r *Sharded) Remove() {
	GinkgoHelper()
	Delete(r.DistributedRedisCluster)
	AwaitGone(r.DistributedRedisCluster)
	Eventually(r.Members).Should(BeEmpty())
}

// Edit changes the resource.
func (r *Sharded) Edit(change func()) {
	GinkgoHelper()
	Edit(r.DistributedRedisCluster, change)
}

// Annotate sets an annotation on the resource.
func (r *Sharded) Annotate(key, value string) {
	GinkgoHelper()
	r.Edit(func() { metav1.SetMetaDataAnnotation(&r.ObjectMeta, key, value) })
}

// Await waits for a condition to have a reason, and returns its message.
func (r *Sharded) Await(condition, reason string) string {
	GinkgoHelper()
	return Await(r.DistributedRedisCluster, condition, reason)
}

// expectReady reloads the resource, and checks that its current generation is Ready.
func (r *Sharded) expectReady(g Gomega) {
	g.Expect(Reload(r.DistributedRedisCluster)).To(Succeed())
	g.Expect(r.Status.ObservedGeneration).To(Equal(r.Generation), "observedGeneration")
	// This one does not use g, so that it fails the spec at once instead of being retried.
	Expect(kittest.CheckStatus(r.DistributedRedisCluster)).To(Succeed())
	ready := meta.FindStatusCondition(r.Status.Conditions, common.Ready)
	g.Expect(ready.Status).To(Equal(metav1.ConditionTrue), "%s: %s", ready.Reason, ready.Message)
}

// Resize changes the number of shards, and waits until the cluster has settled.
func (r *Sharded) Resize(shards int32) {
	GinkgoHelper()
	r.Edit(func() { r.Spec.MasterSize = shards })
	r.SettleWithin(ReshardingTimeout)
}

// Settle waits until the cluster and all its pods are Ready, and the status describes those pods. The condition
// alone could date from before a fault.
func (r *Sharded) Settle() {
	GinkgoHelper()
	r.SettleWithin(3 * time.Minute)
}

// SettleWithin is Settle with another timeout.
func (r *Sharded) SettleWithin(timeout time.Duration) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		r.expectReady(g)
		g.Expect(r.Status.NumberOfMaster).To(Equal(r.Spec.MasterSize), "status.numberOfMaster")

		var running, reported []string
		for _, pod := range r.Members() {
			g.Expect(pod.DeletionTimestamp).To(BeNil(), "%s is terminating", pod.Name)
			g.Expect(workload.PodReady(&pod)).To(BeTrue(), "%s is not ready", pod.Name)
			running = append(running, pod.Name+" "+pod.Status.PodIP)
		}
		for _, node := range r.Status.Nodes {
			reported = append(reported, node.PodName+" "+node.IP)
		}
		g.Expect(running).To(HaveLen(int(r.Spec.MasterSize) * (1 + r.Replicas())))
		g.Expect(reported).To(ConsistOf(running), "status.nodes")
	}).WithTimeout(timeout).MustPassRepeatedly(4).Should(Succeed())
}

// ConnectionSecret waits for a user's connection Secret to exist, and returns it.
func (r *Sharded) ConnectionSecret(user string) *corev1.Secret {
	GinkgoHelper()
	name := "drc-connection-" + r.Name
	if user != "default" {
		name += "." + user
	}
	return Fetch[corev1.Secret](r.Namespace, name)
}

// ServerImage waits until the status names the image of the members, and returns it.
func (r *Sharded) ServerImage() string {
	GinkgoHelper()
	return serverImage(r.DistributedRedisCluster)
}

// ShardName returns the name of a shard's StatefulSet.
func (r *Sharded) ShardName(shard int) string {
	return fmt.Sprintf("drc-%s-%d", r.Name, shard)
}

// Members returns the pods of all shards.
func (r *Sharded) Members() []corev1.Pod {
	GinkgoHelper()
	return Pods(r.Namespace, client.MatchingLabels{ShardedClusterLabel: r.Name}, client.HasLabels{ShardLabel})
}

// Shard returns the pods of one shard.
func (r *Sharded) Shard(shard int) []corev1.Pod {
	GinkgoHelper()
	return Pods(r.Namespace, client.MatchingLabels{ShardLabel: r.ShardName(shard)})
}

// Master waits until the status names one pod as a shard's master, and returns it.
func (r *Sharded) Master(shard int) *corev1.Pod {
	GinkgoHelper()
	var master redisv1alpha1.Node
	isMaster := And(HaveField("StatefulSet", r.ShardName(shard)), HaveField("Role", redisv1alpha1.RoleMaster))
	Eventually(func(g Gomega) {
		g.Expect(Reload(r.DistributedRedisCluster)).To(Succeed())
		g.Expect(r.Status.Nodes).To(ContainElement(isMaster, &master))
	}).Should(Succeed())
	return r.Box.Pod(master.PodName)
}

// Replica returns a pod of a shard that the status does not name as master.
func (r *Sharded) Replica(shard int) *corev1.Pod {
	GinkgoHelper()
	return &PodsExcept(r.Shard(shard), r.Master(shard).Name)[0]
}
