package fence

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const (
	histories = 15
	// allowedLoss is the promise in the docs.
	allowedLoss = 1500 * time.Millisecond
)

var everyone = slices.Concat(memberNames, sentinelNames, clientNames, []string{controller})

// shape is a state of the network.
type shape func(w *world)

// oneWay keeps some parties from reaching some others.
func oneWay(from, to []string) shape {
	return func(w *world) {
		for _, a := range from {
			for _, b := range to {
				w.cut[link{a, b}] = a != b
			}
		}
	}
}

// isolate cuts some parties off from all the rest. The client c0 reaches both sides, unless it is named.
func isolate(names ...string) shape {
	rest := slices.DeleteFunc(slices.Clone(everyone), func(name string) bool {
		return name == "c0" || slices.Contains(names, name)
	})
	return func(w *world) {
		oneWay(names, rest)(w)
		oneWay(rest, names)(w)
	}
}

// stopSentinels keeps them from reaching each other too.
func stopSentinels(w *world) {
	isolate(sentinelNames...)(w)
	oneWay(sentinelNames, sentinelNames)(w)
}

func heal(w *world) { clear(w.cut) }

// inEachHistory runs a story on a number of seeds, heals the network, and checks the outcome.
func inEachHistory(story func(w *world), check func(w *world, g Gomega)) {
	GinkgoHelper()
	for n := range uint64(histories) {
		seed := uint64(GinkgoRandomSeed())*histories + n
		w := newWorld(seed)
		story(w)
		w.note("healed")
		heal(w)
		w.run(30 * time.Second)
		g := NewGomega(func(message string, _ ...int) {
			Fail(message + "\n" + strings.Join(w.log, "\n"))
		})
		g.Expect(w.writes[len(w.writes)-1].acknowledged).To(Equal(w.now), "writes did not resume in history %d", seed)
		check(w, g)
	}
}

func losesLittle(w *world, g Gomega) { g.Expect(w.lost()).To(BeNumerically("<=", allowedLoss)) }

func refusesNothing(w *world, g Gomega) {
	g.Expect(w.refused).To(BeZero())
	g.Expect(w.lost()).To(BeZero())
}

var shapes = []TableEntry{
	Entry("the master with its clients", isolate("m0", "c1")),
	Entry("the master, with a client that reaches both sides", isolate("m0")),
	Entry("the master without clients", func(w *world) {
		isolate("m0")(w)
		oneWay(clientNames, []string{"m0"})(w)
	}),
	Entry("the master with one Sentinel", isolate("m0", "s0")),
	Entry("the master with one replica", isolate("m0", "m1")),
	Entry("the master with one of each", isolate("m0", "m1", "s0")),
	Entry("the master with the controller and one Sentinel", isolate("m0", "s0", controller)),
	Entry("the master with two Sentinels", isolate("m0", "s0", "s1")),
	Entry("the master with both replicas", isolate("m0", "m1", "m2")),
	Entry("nobody reaches the master, which reaches all",
		oneWay(slices.Concat(memberNames, sentinelNames), []string{"m0"})),
	Entry("the master reaches nobody, and all reach it", oneWay([]string{"m0"}, everyone)),
	Entry("only the Sentinels do not reach the master", oneWay(sentinelNames, []string{"m0"})),
}

var _ = Describe("On a model of the network", func() {
	DescribeTable("a partition loses at most 1.5 s of writes, however long it lasts", func(cut shape) {
		inEachHistory(func(w *world) {
			cut(w)
			w.run(time.Duration(w.random.IntN(400)) * Tick)
		}, losesLittle)
	}, shapes)

	DescribeTable("so does one that flaps", func(cut shape) {
		inEachHistory(func(w *world) {
			for range 6 {
				w.note("cut")
				cut(w)
				w.run(time.Duration(15+w.random.IntN(60)) * Tick)
				w.note("healed")
				heal(w)
				w.run(time.Duration(1+w.random.IntN(20)) * Tick)
			}
		}, losesLittle)
	}, shapes)

	It("so does any split into two sides", func() {
		for range 5 {
			inEachHistory(func(w *world) {
				side := slices.DeleteFunc(slices.Clone(everyone), func(string) bool { return w.random.IntN(2) == 0 })
				w.note("isolated %v", side)
				isolate(side...)(w)
				w.run(40 * time.Second)
			}, losesLittle)
		}
	})

	It("so does a master that regains a majority just as the other side promotes a replica", func() {
		inEachHistory(func(w *world) {
			isolate("m0")(w)
			for w.sentinels["s0"].promotesAt.IsZero() && w.members["m1"].follows == "m0" {
				w.run(Tick)
			}
			heal(w)
			isolate("s0", "m1", "m2", controller)(w)
			w.run(30 * time.Second)
		}, losesLittle)
	})

	It("so does one that heals last between the Sentinels", func() {
		inEachHistory(func(w *world) {
			isolate("m0", "s0", controller)(w)
			w.run(20 * time.Second)
			heal(w)
			oneWay([]string{"s1", "s2"}, []string{"s0", "m0"})(w)
			oneWay([]string{controller}, everyone)(w)
			w.run(15 * time.Second)
		}, losesLittle)
	})

	It("loses far more with no fence", func() {
		inEachHistory(func(w *world) {
			w.unfenced = true
			isolate("m0")(w)
			w.run(30 * time.Second)
		}, func(w *world, g Gomega) { g.Expect(w.lost()).To(BeNumerically(">", 25*time.Second)) })
	})

	DescribeTable("no write is refused", func(cut shape) {
		inEachHistory(func(w *world) {
			cut(w)
			w.run(30 * time.Second)
		}, refusesNothing)
	},
		Entry("with no Sentinel", stopSentinels),
		Entry("with no replica", isolate("m1", "m2")),
		Entry("with no controller", isolate(controller)),
		Entry("with one Sentinel and one replica gone", isolate("s0", "m1")),
	)

	DescribeTable("no write is refused after commands of 3 s", func(cut shape) {
		inEachHistory(func(w *world) {
			cut(w)
			for range 5 {
				w.members["m0"].stalled = true
				w.run(3 * time.Second)
				w.members["m0"].stalled = false
				w.run(time.Second)
			}
		}, refusesNothing)
	},
		Entry("in a whole cluster", heal),
		Entry("with no Sentinel", stopSentinels),
		Entry("with no replica", isolate("m1", "m2")),
	)

	DescribeTable("a master that comes back from a stop loses no write", func(stop func(m *modelMember, stopped bool)) {
		inEachHistory(func(w *world) {
			w.run(Tick)
			// What a replica has yet to receive is under way.
			for _, name := range memberNames {
				w.replicate(w.members[name])
			}
			stop(w.members["m0"], true)
			w.run(time.Duration(40+w.random.IntN(60)) * Tick)
			stop(w.members["m0"], false)
		}, func(w *world, g Gomega) { g.Expect(w.lost()).To(BeZero()) })
	},
		Entry("of its server", func(m *modelMember, stopped bool) { m.stalled = stopped }),
		Entry("of its node", func(m *modelMember, stopped bool) { m.paused = stopped }),
	)
})
