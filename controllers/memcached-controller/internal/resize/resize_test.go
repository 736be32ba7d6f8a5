package resize_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

func sharded(shards int32) resize.Layout {
	return resize.Layout{Shards: shards, Mode: v1alpha1.ModeSharded}
}

func withEngine(layout resize.Layout, engine v1alpha1.Engine) resize.Layout {
	layout.Engine = engine
	return layout
}

func likeMcrouter(layout resize.Layout) resize.Layout {
	layout.Hashing = v1alpha1.HashingMcrouter
	return layout
}

// copyingTo returns a goal that can be reached by copying.
func copyingTo(layout resize.Layout) resize.Goal {
	return resize.Goal{Layout: layout, Flush: true, CanCopy: true, DefaultEngine: v1alpha1.EngineMemcachedProxy}
}

// mirroring returns the state in which routers have been told to mirror a new layout.
func mirroring(from, to resize.Layout) resize.State {
	observed := resize.Observation{Answering: slices.Repeat([]bool{true}, maxShards)}
	return resize.Decide(started(from, to), copyingTo(to), observed).Next
}

// started returns the state just after a resize between those layouts has begun.
func started(from, to resize.Layout) resize.State {
	return resize.Decide(resize.State{Layout: from}, resize.Goal{Layout: to}, resize.Observation{}).Next
}

// actions lists what happens on the way from state to goal, when every shard and router keeps up.
func actions(state resize.State, goal resize.Goal) string {
	healthy := resize.Observation{Answering: slices.Repeat([]bool{true}, maxShards), RoutersUpdated: true, WorkDone: true}

	var taken []string
	for range 10 {
		decision := resize.Decide(state, goal, healthy)
		if len(decision.Flush) > 0 {
			taken = append(taken, fmt.Sprintf("flush%v", decision.Flush))
		}
		if decision.DeletePredecessorDeployment {
			taken = append(taken, "delete")
		}
		if decision.Next.Pods() != state.Pods() {
			taken = append(taken, fmt.Sprintf("pods=%d", decision.Next.Pods()))
		}
		if decision.Next.Layout != state.Layout {
			taken = append(taken, "publish")
		}
		if mirror := routingOf(decision.Next).mirror; mirror != routingOf(state).mirror {
			taken = append(taken, fmt.Sprintf("mirror=%d", mirror.Shards))
		}
		state = decision.Next
	}
	return strings.Join(taken, " ")
}

var _ = Describe("Decide", func() {
	DescribeTable("takes the right steps",
		func(state resize.State, goal resize.Goal, want string) {
			Expect(actions(state, goal)).To(Equal(want))
		},
		Entry("when the goal is reached",
			resize.State{Layout: sharded(2)},
			resize.Goal{Layout: sharded(2), Flush: true},
			""),
		Entry("to more shards, and keeps the contents of the others",
			resize.State{Layout: sharded(2)},
			resize.Goal{Layout: sharded(3), Flush: true},
			"pods=3 flush[2] publish flush[2]"),
		Entry("to fewer shards",
			resize.State{Layout: sharded(3)},
			resize.Goal{Layout: sharded(2), Flush: true},
			"flush[0 1] publish flush[0 1] pods=2"),
		Entry("to fewer shards when flushing is off",
			resize.State{Layout: sharded(3)},
			resize.Goal{Layout: sharded(2)},
			"publish pods=2"),
		Entry("to more shards by copying",
			resize.State{Layout: sharded(2)},
			copyingTo(sharded(3)),
			"pods=3 mirror=3 publish mirror=2 mirror=0"),
		Entry("to fewer shards by copying, and removes none while a router mirrors it",
			resize.State{Layout: sharded(3)},
			copyingTo(sharded(2)),
			"mirror=2 publish mirror=3 mirror=0 pods=2"),
		Entry("to another hashing by copying",
			resize.State{Layout: sharded(2)},
			copyingTo(likeMcrouter(sharded(2))),
			"mirror=2 publish mirror=2 mirror=0"),
		Entry("back from a copy that is no longer wanted",
			mirroring(sharded(2), sharded(3)),
			copyingTo(sharded(2)),
			"mirror=0 pods=2"),
		Entry("on from a copy whose routers have lost their mirrors",
			resize.WithoutHashing(mirroring(sharded(2), likeMcrouter(sharded(3)))),
			resize.Goal{Layout: sharded(3), Flush: true},
			"flush[0 1 2] publish flush[0 1 2]"),
		Entry("to an engine with the same hashing",
			resize.State{Layout: likeMcrouter(sharded(2))},
			copyingTo(withEngine(likeMcrouter(sharded(2)), v1alpha1.EngineMcrouter)),
			"publish"),
		Entry("to another mode",
			resize.State{Layout: sharded(2)},
			resize.Goal{Layout: resize.Layout{Shards: 2, Mode: v1alpha1.ModeReplicated}, Flush: true},
			"flush[0 1] publish flush[0 1]"),
		Entry("to another engine",
			resize.State{Layout: sharded(1)},
			resize.Goal{
				Layout:        withEngine(sharded(1), v1alpha1.EngineMemcachedProxy),
				Flush:         true,
				DefaultEngine: v1alpha1.EngineMcrouter,
			},
			"flush[0] publish flush[0]"),
		Entry("to the engine that the router runs anyway",
			resize.State{Layout: sharded(1)},
			resize.Goal{
				Layout:        withEngine(sharded(1), v1alpha1.EngineMcrouter),
				Flush:         true,
				DefaultEngine: v1alpha1.EngineMcrouter,
			},
			"publish"),
		Entry("back from a resize that has published nothing",
			started(sharded(2), sharded(9)),
			resize.Goal{Layout: sharded(2), Flush: true},
			"pods=2"),
		Entry("from a predecessor's Deployment",
			resize.Takeover(sharded(2), sharded(1)),
			resize.Goal{Layout: sharded(2), Flush: true},
			"pods=2 flush[0 1] publish flush[0 1] delete"),
	)

	It("waits for an added shard even when flushing is off, but not for a shard that it leaves alone", func() {
		state := started(sharded(2), sharded(3))
		observed := resize.Observation{Answering: []bool{false, true, false}}

		decision := resize.Decide(state, resize.Goal{Layout: sharded(3)}, observed)
		Expect(decision).To(Equal(resize.Decision{Next: state, WaitingFor: []int{2}}))
	})
})
