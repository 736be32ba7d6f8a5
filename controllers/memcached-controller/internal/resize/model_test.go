package resize_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/resize"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// This file tests Decide on a model of a cache under load. In the model, the spec keeps changing,
// each router loads a layout whenever it likes, shards fail to answer, and the controller can crash
// between any two things that it does.

const (
	maxShards   = 5
	routerCount = 3
	keyCount    = 12

	// A history has that many passes. Faults and changes of the spec end after the first faultyPasses.
	totalPasses  = 160
	faultyPasses = 100
	// lastCheckedPass ends the checks soon after the faults, since later ones would all be alike.
	lastCheckedPass = 110
)

// positionsOf returns the shards on which a router with that layout keeps a key. As with both real
// engines, an added shard takes keys from all the others, and no other key moves.
func positionsOf(layout resize.Layout, key int) []int {
	if layout.Mode == v1alpha1.ModeReplicated {
		var all []int
		for position := range int(layout.Shards) {
			all = append(all, position)
		}
		return all
	}

	// The engines hash differently.
	hash := fnv.New64()
	fmt.Fprint(hash, key, layout.Engine == v1alpha1.EngineMcrouter)
	random := rand.New(rand.NewPCG(hash.Sum64(), 0))

	chosen := 0
	for position := range int(layout.Shards) {
		if random.IntN(position+1) == 0 {
			chosen = position
		}
	}
	return []int{chosen}
}

type model struct {
	random *rand.Rand
	// faulty is false once the faults have ended.
	faulty bool

	goal resize.Goal
	// recorded is in status, and applied is what the children were last built from.
	recorded resize.State
	applied  resize.State
	// routers holds the layout that each router serves.
	routers [routerCount]resize.Layout

	// shards holds each shard's version of each key, or 0 for none. A shard that has been removed
	// keeps its contents, since its pod may not have stopped by the time that it is added again.
	shards [maxShards][keyCount]int
	// latest is the version that a client last wrote for each key, or 0 if it deleted the key.
	latest      [keyCount]int
	lastVersion int
}

func newModel(history uint64, flush bool) *model {
	m := &model{random: rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), history))}

	layout := m.randomLayout()
	m.goal = resize.Goal{Layout: layout, Flush: flush, DefaultEngine: v1alpha1.EngineMemcachedProxy}
	m.recorded = resize.State{Layout: layout}
	for i := range m.routers {
		m.routers[i] = layout
	}
	return m
}

// faultOneIn is true once in n calls, on average, until the faults end.
func (m *model) faultOneIn(n int) bool {
	return m.faulty && m.random.IntN(n) == 0
}

func (m *model) randomLayout() resize.Layout {
	layout := sharded(1 + m.random.Int32N(maxShards))
	switch m.random.IntN(8) {
	case 0:
		layout.Mode = v1alpha1.ModeReplicated
	case 1:
		layout.Engine = v1alpha1.EngineMcrouter
	case 2:
		layout.Engine = v1alpha1.EngineMemcachedProxy
	}
	return layout
}

// runClients sets and deletes a few keys. A router may load the applied layout before it is used.
func (m *model) runClients() {
	for range m.random.IntN(6) {
		router := m.random.IntN(routerCount)
		key := m.random.IntN(keyCount)
		if m.random.IntN(3) == 0 {
			m.routers[router] = m.applied.Layout
		}

		m.lastVersion++
		m.latest[key] = m.lastVersion
		if m.random.IntN(2) == 0 {
			m.latest[key] = 0
		}
		for _, position := range positionsOf(m.routers[router], key) {
			m.shards[position][key] = m.latest[key]
		}
	}
}

func (m *model) observe() resize.Observation {
	observed := resize.Observation{RoutersUpdated: true}
	for _, router := range m.routers {
		if router != m.applied.Layout {
			observed.RoutersUpdated = false
		}
	}
	for range m.applied.Pods() {
		observed.Answering = append(observed.Answering, !m.faultOneIn(12))
	}
	return observed
}

// reconcile is one pass of the controller. Returning early stands for a crash.
func (m *model) reconcile() {
	m.applied = m.recorded
	for _, router := range m.routers {
		if router.Shards > m.applied.Pods() {
			Fail(fmt.Sprintf("a router uses %+v, but only %d pods run", router, m.applied.Pods()))
		}
	}
	m.runClients()

	observed := m.observe()
	decision := resize.Decide(m.recorded, m.goal, observed)

	for _, position := range decision.Flush {
		m.runClients()
		if m.faultOneIn(8) {
			return
		}
		if !observed.Answering[position] {
			Fail("a shard that does not answer was to be flushed")
		}
		m.shards[position] = [keyCount]int{}
	}

	m.runClients()
	if m.faultOneIn(4) {
		return
	}
	m.recorded = decision.Next
}

// servesStaleKey reports whether any router would return something other than the latest version
// of a key, or a miss.
func (m *model) servesStaleKey() bool {
	for _, router := range m.routers {
		for key, latest := range m.latest {
			for _, position := range positionsOf(router, key) {
				version := m.shards[position][key]
				if version != 0 && version != latest {
					return true
				}
			}
		}
	}
	return false
}

// runHistory runs one random history, and checks the cache whenever no resize is in progress.
// It returns the number of checks, and how many of them found a stale key.
func runHistory(history uint64, flush bool) (checks, staleChecks int) {
	m := newModel(history, flush)
	for pass := range totalPasses {
		m.faulty = pass < faultyPasses
		if m.faultOneIn(12) {
			m.goal.Layout = m.randomLayout()
		}
		m.reconcile()

		if m.recorded.Resize != nil || pass > lastCheckedPass {
			continue
		}
		checks++
		if m.servesStaleKey() {
			staleChecks++
		}
	}

	Expect(m.recorded).To(Equal(resize.State{Layout: m.goal.Layout}), "history %d never reaches its goal", history)
	return checks, staleChecks
}

var _ = Describe("Random resizes", func() {
	It("leave no stale key, despite crashes, shards that do not answer, and changes of the spec", func() {
		totalChecks := 0
		for history := range uint64(1500) {
			checks, staleChecks := runHistory(history, true)
			Expect(staleChecks).To(BeZero(), "history %d", history)
			totalChecks += checks
		}
		Expect(totalChecks).To(BeNumerically(">", 15000))
	})

	// This shows that the model is able to find a stale key.
	It("leave stale keys in most of the same histories when flushing is off", func() {
		staleHistories := 0
		for history := range uint64(200) {
			_, staleChecks := runHistory(history, false)
			if staleChecks > 0 {
				staleHistories++
			}
		}
		Expect(staleHistories).To(BeNumerically(">", 100))
	})
})
