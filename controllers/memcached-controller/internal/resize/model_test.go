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
	totalPasses  = 200
	faultyPasses = 100
	// lastCheckedPass ends the checks soon after the faults, since later ones would all be alike.
	lastCheckedPass = 110
)

// positionsOf returns the shards on which a router with that layout keeps a key. As with both real
// hashings, an added shard takes keys from all the others, and no other key moves.
func positionsOf(layout resize.Layout, key int) []int {
	if layout.Mode == v1alpha1.ModeReplicated {
		var all []int
		for position := range int(layout.Shards) {
			all = append(all, position)
		}
		return all
	}

	hash := fnv.New64()
	fmt.Fprint(hash, key, v1alpha1.HashingOf(layout.Engine, layout.Hashing))
	random := rand.New(rand.NewPCG(hash.Sum64(), 0))

	chosen := 0
	for position := range int(layout.Shards) {
		if random.IntN(position+1) == 0 {
			chosen = position
		}
	}
	return []int{chosen}
}

// routing is what a router serves. mirror has no shards if there is none.
type routing struct {
	layout resize.Layout
	mirror resize.Layout
}

func routingOf(state resize.State) routing {
	if state.Resize == nil || state.Resize.Mirror == nil {
		return routing{layout: state.Layout}
	}
	return routing{layout: state.Layout, mirror: *state.Resize.Mirror}
}

type model struct {
	random *rand.Rand
	// faulty is false once the faults have ended.
	faulty bool

	goal resize.Goal
	// recorded is in status, and applied is what the children were last built from.
	recorded resize.State
	applied  resize.State
	routers  [routerCount]routing
	// onlyCopies keeps a history to the resizes that can copy.
	onlyCopies bool
	// workDone is true once the job of the present step has run to its end.
	workDone bool

	// shards holds each shard's version of each key, or 0 for none. A shard that has been removed
	// keeps its contents, since its pod may not have stopped by the time that it is added again.
	shards [maxShards][keyCount]int
	// latest is the version that a client last wrote for each key, or 0 if it deleted the key.
	latest      [keyCount]int
	lastVersion int
}

func newModel(history uint64, flush, onlyCopies bool) *model {
	m := &model{random: rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), history)), onlyCopies: onlyCopies}

	layout := m.randomLayout()
	m.goal = resize.Goal{Layout: layout, Flush: flush, CanCopy: onlyCopies, DefaultEngine: v1alpha1.EngineMemcachedProxy}
	m.recorded = resize.State{Layout: layout}
	for i := range m.routers {
		m.routers[i] = routing{layout: layout}
	}
	return m
}

// faultOneIn is true once in n calls, on average, until the faults end.
func (m *model) faultOneIn(n int) bool {
	return m.faulty && m.random.IntN(n) == 0
}

func (m *model) randomLayout() resize.Layout {
	layout := sharded(1 + m.random.Int32N(maxShards))
	if m.random.IntN(2) == 0 {
		layout.Hashing = v1alpha1.HashingMcrouter
	}
	if m.onlyCopies {
		return layout
	}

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
			m.routers[router] = routingOf(m.applied)
		}

		m.lastVersion++
		m.latest[key] = m.lastVersion
		if m.random.IntN(2) == 0 {
			m.latest[key] = 0
		}
		if mirror := m.routers[router].mirror; mirror.Shards > 0 {
			m.shards[positionsOf(mirror, key)[0]][key] = 0
		}
		for _, position := range positionsOf(m.routers[router].layout, key) {
			m.shards[position][key] = m.latest[key]
		}
	}
}

// purge deletes from some shards the keys that belong to another.
func (m *model) purge(positions []int, layout resize.Layout) {
	for _, position := range positions {
		for key := range keyCount {
			if positionsOf(layout, key)[0] != position {
				m.shards[position][key] = 0
			}
		}
	}
}

// copyKeys does what package move does, with clients between its steps. It reports false after a crash.
func (m *model) copyKeys(from, to resize.Layout) bool {
	m.purge(resize.Gaining(from, to), from)
	for key := range keyCount {
		source, target := positionsOf(from, key)[0], positionsOf(to, key)[0]
		if source == target {
			continue
		}

		version := m.shards[source][key]
		m.runClients()
		m.shards[target][key] = version
		if m.faultOneIn(20) {
			return false
		}
		m.runClients()
		if m.shards[source][key] != version {
			m.shards[target][key] = 0
		}
	}
	return true
}

// work runs the job of the present step, if it has one.
func (m *model) work() {
	state := m.recorded
	switch {
	case state.Resize != nil && state.Resize.Step == v1alpha1.ResizeCopying:
		m.workDone = m.workDone || m.copyKeys(state.Layout, state.Resize.To)
	case state.Resize != nil && state.Resize.Step == v1alpha1.ResizeCleaning:
		// Cleaning may fail, and nothing may depend on it.
		if m.random.IntN(2) == 0 {
			m.purge(resize.Gaining(resize.Layout{}, state.Layout), state.Layout)
		}
		m.workDone = true
	default:
		m.workDone = false
	}
}

func (m *model) observe() resize.Observation {
	observed := resize.Observation{RoutersUpdated: true, WorkDone: m.workDone}
	for _, router := range m.routers {
		if router != routingOf(m.applied) {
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
		if max(router.layout.Shards, router.mirror.Shards) > m.applied.Pods() {
			Fail(fmt.Sprintf("a router uses %+v, but only %d pods run", router, m.applied.Pods()))
		}
	}
	m.runClients()
	m.work()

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
			for _, position := range positionsOf(router.layout, key) {
				version := m.shards[position][key]
				if version != 0 && version != latest {
					return true
				}
			}
		}
	}
	return false
}

// runHistory runs one random history, and checks the cache whenever no resize that flushes is in progress.
// It returns the number of checks, and how many of them found a stale key.
func runHistory(history uint64, flush, onlyCopies bool) (checks, staleChecks int) {
	m := newModel(history, flush, onlyCopies)
	for pass := range totalPasses {
		m.faulty = pass < faultyPasses
		if m.faultOneIn(12) {
			m.goal.Layout = m.randomLayout()
		}
		if !onlyCopies && flush && m.faultOneIn(15) {
			m.goal.CanCopy = !m.goal.CanCopy
		}
		m.reconcile()

		if (m.recorded.Resize != nil && !onlyCopies) || pass > lastCheckedPass {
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
			checks, staleChecks := runHistory(history, true, false)
			Expect(staleChecks).To(BeZero(), "history %d", history)
			totalChecks += checks
		}
		Expect(totalChecks).To(BeNumerically(">", 15000))
	})

	It("that copy serve no stale key at any step, and need no flush for that", func() {
		for history := range uint64(1000) {
			_, staleChecks := runHistory(history, false, true)
			Expect(staleChecks).To(BeZero(), "history %d", history)
		}
	})

	// This shows that the model is able to find a stale key.
	It("leave stale keys in most of the same histories when flushing is off", func() {
		staleHistories := 0
		for history := range uint64(200) {
			_, staleChecks := runHistory(history, false, false)
			if staleChecks > 0 {
				staleHistories++
			}
		}
		Expect(staleHistories).To(BeNumerically(">", 100))
	})
})
