package faults

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// plannedChanges are measured twice: in plaintext, and with TLS.
type plannedChanges struct {
	withTLS      bool
	start        func(*harness.Redis) *harness.Redis
	rolloutTimes *harness.Times
}

func (c plannedChanges) name(event string) string {
	if c.withTLS {
		return event + ", with TLS"
	}
	return event
}

func (c plannedChanges) target() target {
	if c.withTLS {
		return plannedWithTLS
	}
	return planned
}

func (c plannedChanges) newRedis() *harness.Redis {
	GinkgoHelper()
	if c.withTLS {
		return newRedis().WithTLS()
	}
	return newRedis()
}

func (c plannedChanges) addSpecs() {
	It(c.name("master pod deleted"), func() {
		r := c.start(c.newRedis())
		measure(r, event{
			name:   c.name("Master pod deleted"),
			target: c.target(),
			action: func() { harness.Replace(r.Master()) },
		})
	})

	It(c.name("master pod deleted, controller down"), func() {
		r := c.start(c.newRedis())
		want := c.target()
		want.ignoreService = true

		measure(r, event{
			name:    c.name("The same, with the controller down"),
			target:  want,
			prepare: func(int) { redis.Scale(0) },
			action: func() {
				defer redis.Scale(1)
				harness.Replace(r.Master())
			},
		})
	})

	It(c.name("node drained"), func() {
		DeferCleanup(redis.Install)
		redis.Install("replicas=2")
		r := c.start(c.newRedis())
		// The example is left alone, because its volumes tie its pods to their nodes.
		selector := labels.Name + " in (redis, redis-controller), " + labels.Resource + " != example"

		var node string
		measure(r, event{
			name:   c.name("Drain of a node with the master, a Sentinel and the leading controller"),
			target: c.target(),
			prepare: func(int) {
				node = redis.Leader().Spec.NodeName
				moveMasterTo(r, node)
			},
			action: func() {
				defer harness.Kubectl("uncordon", node)
				harness.Kubectl("drain", node, "--delete-emptydir-data", "--pod-selector", selector)
			},
		})
	})

	It(c.name("rolling update"), func() {
		r := c.start(c.newRedis().WithVolumes())
		measure(r, event{
			name:    c.name("Rolling update"),
			target:  c.target(),
			prepare: func(run int) { r.SwitchTo(r.MemberName(run % 3)) },
			action: func() {
				began := time.Now()
				r.Roll()
				harness.AwaitReady(r.RedisCluster)
				*c.rolloutTimes = append(*c.rolloutTimes, time.Since(began))
			},
		})
	})

	It(c.name("scale-down"), func() {
		r := c.start(c.newRedis())
		measure(r, event{
			name:   c.name("Scale-down off the master"),
			target: c.target(),
			prepare: func(int) {
				r.Edit(func() { r.Spec.Size = 4 })
				r.Settle()
				r.SwitchTo(r.MemberName(3))
			},
			action: func() {
				r.Edit(func() { r.Spec.Size = 3 })
			},
		})
	})

	It(c.name("password"), func() {
		r := c.newRedis()
		r.Spec.OverlapSeconds = new(int32(0))
		c.start(r)
		r.Passwords = []string{"first", "second"}
		r.LoadOptions.IgnoreLogin = true
		master := r.Master()
		replicationState := func() []string { return r.Info(master, "sync_", "run_id", "master_replid:") }
		before := replicationState()
		want := target{medianGap: 500 * time.Millisecond, worstGap: time.Second, loss: noLoss}
		if c.withTLS {
			want = plannedWithTLS
		}

		measure(r, event{
			name:   c.name("Password set, changed and removed"),
			target: want,
			action: func() {
				for _, password := range []string{"first", "second", ""} {
					r.Edit(func() { r.Spec.Password = password })
					harness.AwaitReady(r.RedisCluster)
				}
			},
		})
		Expect(replicationState()).To(Equal(before))
	})

	It(c.name("every pod deleted"), func() {
		r := c.start(c.newRedis().WithVolumes())
		measure(r, event{
			name:   c.name("Every pod deleted at once, keeping the volumes"),
			target: target{loss: noLoss},
			action: func() { deleteAllPods(r) },
		})
	})
}
