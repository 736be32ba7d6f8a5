package core

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const histories = 50

// inEachHistory runs a story on a number of seeds. The story schedules what happens, and returns what to check.
func inEachHistory(story func(w *world) (check func(g Gomega))) {
	GinkgoHelper()
	for n := range uint64(histories) {
		seed := uint64(GinkgoRandomSeed())*histories + n
		w := newWorld(seed)
		check := story(w)
		w.run()

		g := NewGomega(func(message string, _ ...int) {
			recent := w.log[max(0, len(w.log)-100):]
			Fail(fmt.Sprintf("history %d: %s\n%s", seed, message, strings.Join(recent, "\n")))
		})
		g.Expect(w.violations).To(BeEmpty())
		check(g)
	}
}

// becomeMaster schedules a promotion for when the member is in sync, and lets its agent see that.
func becomeMaster(w *world) {
	w.after(15*time.Second, w.promote)
	w.after(2*time.Second+w.upTo(time.Second), func() {})
}

var _ = Describe("On a model of its pod, a member that starts", func() {
	DescribeTable("joins the master only if that loses no data",
		func(joins bool, prepare func(w *world)) {
			inEachHistory(func(w *world) func(Gomega) {
				prepare(w)
				w.after(15*time.Second, func() {})
				return func(g Gomega) {
					g.Expect(w.server.linked).To(Equal(joins))
					g.Expect(w.server.eligible).To(Equal(joins))
				}
			})
		},
		Entry("when it is empty", true, func(*world) {}),
		Entry("when its data is older", true, func(w *world) {
			w.storeData("a")
			w.setMaster(true, "a", "b")
		}),
		Entry("not when its data is newer", false, func(w *world) { w.storeData("a", "b") }),
		Entry("not when the master came back empty", false, func(w *world) {
			w.storeData("a")
			w.setMaster(false, "z")
		}),
		Entry("not before the master's agent has control", false, func(w *world) { w.master.unconfigured = true }),
	)

	It("records the master's whole history, once the data is on its volume", func() {
		inEachHistory(func(w *world) func(Gomega) {
			w.storeData("a")
			w.setMaster(true, "a", "b", "c")
			w.after(15*time.Second, func() {})
			return func(g Gomega) { g.Expect(w.record.Position.History).To(Equal([]string{"a", "b", "c"})) }
		})
	})

	It("detaches a server that a custom command started as master, before it counts as one", func() {
		inEachHistory(func(w *world) func(Gomega) {
			w.member = NewMember(w.now, Options{HasUsers: true, CustomCommand: true})
			w.server.follows = ""
			w.after(15*time.Second, func() {})
			return func(g Gomega) { g.Expect(w.server.linked).To(BeTrue()) }
		})
	})

	DescribeTable("and cannot load its data has its volume cleared only if the master has that data",
		func(cleared bool, masterHistory ...string) {
			inEachHistory(func(w *world) func(Gomega) {
				w.storeData("a", "b")
				w.setMaster(len(masterHistory) > 0, masterHistory...)
				w.server.loadEnds = w.now.Add(time.Hour)
				w.after(w.upTo(time.Second), w.crash)
				return func(g Gomega) { g.Expect(w.cleared).To(Equal(cleared)) }
			})
		},
		Entry("with the same data", true, "a", "b"),
		Entry("with newer data", true, "a", "b", "c"),
		Entry("not with older data", false, "a"),
		Entry("not with none", false),
	)

	It("keeps its volume if it crashes after loading it", func() {
		inEachHistory(func(w *world) func(Gomega) {
			w.after(2*time.Second+w.upTo(5*time.Second), w.crash)
			return func(g Gomega) { g.Expect(w.cleared).To(BeFalse()) }
		})
	})

	It("backs off from full syncs that fail, and tries again as soon as there is room", func() {
		inEachHistory(func(w *world) func(Gomega) {
			w.syncsFail = true
			w.freeBytes = dataBytes / 2

			var attempts int
			var reportedFull bool
			w.after(10*time.Minute, func() {
				attempts = w.master.fullSyncs
				reportedFull = w.member.LacksRoom()
				w.syncsFail = false
				w.freeBytes = plentyOfSpace
			})
			w.after(6*time.Second, func() {})

			return func(g Gomega) {
				// With no back-off, there would be one a second.
				g.Expect(attempts).To(BeNumerically("<", 50))
				g.Expect(reportedFull).To(BeTrue())
				g.Expect(w.server.eligible).To(BeTrue())
			}
		})
	})
})

var _ = Describe("On a model of its pod, a member that is demoted", func() {
	It("disconnects its clients when it refuses a write, and again once the Service has moved", func() {
		inEachHistory(func(w *world) func(Gomega) {
			becomeMaster(w)
			w.after(0, func() {
				w.follow("10.0.0.2:6379")
				w.server.refusals++
			})
			w.after(10*time.Second, func() {})

			return func(g Gomega) {
				g.Expect(w.disconnects).To(HaveExactElements(
					BeTemporally("~", w.demotedAt, PollSettled),
					BeTemporally("~", w.demotedAt.Add(serviceDelay+PollSettled), PollSettled)))
			}
		})
	})
})

var _ = Describe("On a model of its pod, a member that is stopped", func() {
	It("hands over to the best replica, and stays until the Service has moved", func() {
		inEachHistory(func(w *world) func(Gomega) {
			becomeMaster(w)
			for _, offset := range w.random.Perm(4) {
				w.addReplica(int64(offset), offset != 3)
			}
			w.after(0, w.requestStop)

			return func(g Gomega) {
				g.Expect(w.server.follows).To(Equal("replica2"))
				g.Expect(w.stoppedAt.Sub(w.demotedAt)).To(BeNumerically("~", serviceDelay, PollBusy))
			}
		})
	})

	It("hands over if it is promoted just before it gives up its priority", func() {
		inEachHistory(func(w *world) func(Gomega) {
			w.addReplica(1, true)
			w.after(15*time.Second, w.requestStop)
			w.beforeConfigure = func() {
				if w.member.Leaving() && w.server.eligible {
					w.promote()
				}
			}
			return func(g Gomega) { g.Expect(w.server.follows).To(Equal("replica1")) }
		})
	})

	It("waits for a silent master, a replica that returns, and a switchover that fails at first", func() {
		inEachHistory(func(w *world) func(Gomega) {
			becomeMaster(w)
			w.switchoversFail = true
			w.after(0, func() { w.server.silent = true })
			w.after(0, w.requestStop)
			w.after(w.upTo(9*time.Second), func() { w.server.silent = false })
			w.after(w.upTo(9*time.Second), func() { w.addReplica(1, true) })
			w.after(w.upTo(9*time.Second), func() { w.switchoversFail = false })
			return func(g Gomega) { g.Expect(w.server.follows).To(Equal("replica1")) }
		})
	})

	DescribeTable("as a master with no successor",
		func(wait time.Duration, facts string) {
			has := func(fact string) bool { return strings.Contains(facts, fact) }
			inEachHistory(func(w *world) func(Gomega) {
				w.settings.Volatile = has("volatile")
				w.deleted = has("deleted")
				if has("feeding") {
					w.syncingReplicas = 1
				}
				// Without a master to join, it is never a replica.
				w.master.unconfigured = !has("replicated")
				becomeMaster(w)
				w.after(0, w.requestStop)

				return func(g Gomega) {
					g.Expect(w.stoppedAt.Sub(w.stopRequestedAt)).To(BeNumerically("~", wait, handOverInterval))
					g.Expect(w.server.paused).To(BeTrue())
					g.Expect(w.record.Position.Offset).To(Equal(w.server.offset))
				}
			})
		},
		Entry("always waits a while", 30*time.Second, "deleted"),
		Entry("then leaves its data on its volume", 30*time.Second, "replicated"),
		Entry("lets a replica finish copying", 100*time.Second, "feeding"),
		Entry("holds on to the only copy", 100*time.Second, "volatile replicated"),
		Entry("but not if it never had a replica", 30*time.Second, "volatile"),
		Entry("nor once the cluster is deleted", 30*time.Second, "volatile replicated deleted"),
		Entry("and stops within its grace period", 100*time.Second, "volatile replicated feeding"),
	)

	It("as a master pauses writes even if its server answers again only at the last moment", func() {
		inEachHistory(func(w *world) func(Gomega) {
			becomeMaster(w)
			w.after(0, w.requestStop)
			w.after(time.Second, func() { w.server.silent = true })
			w.after(successorTimeout-2*time.Second+w.upTo(2*time.Second), func() { w.server.silent = false })
			return func(g Gomega) { g.Expect(w.server.paused || w.server.silent).To(BeTrue()) }
		})
	})

	It("as a replica stays until the master's fence has seen it resign, and until its record is current", func() {
		inEachHistory(func(w *world) func(Gomega) {
			w.after(4*time.Second+w.upTo(8*time.Second), w.requestStop)
			return func(g Gomega) {
				g.Expect(w.stoppedAt.Sub(w.stopRequestedAt)).To(BeNumerically(">=", resignDelay))
				g.Expect(w.server.eligible).To(BeFalse())
				g.Expect(w.record.Position).To(And(HaveField("ID()", "a"), HaveField("Offset", w.server.offset)))
			}
		})
	})
})

var _ = It("On a model of its pod, a replica does not record a full sync that it missed until the AOF has it", func() {
	inEachHistory(func(w *world) func(Gomega) {
		w.after(15*time.Second, func() {
			w.server.silent = true
			w.setMaster(true, "a", "b")
		})
		w.after(3*time.Second, func() { w.server.silent = false })
		w.after(10*time.Second, func() {})
		return func(g Gomega) {
			g.Expect(w.record.Position.ID()).To(Equal("b"))
		}
	})
})

var _ = It("On a model of its pod, a member keeps every invariant through random faults, and stops in time", func() {
	faults := []func(w *world){
		func(w *world) { w.server.silent = !w.server.silent },
		func(w *world) { w.syncsFail = !w.syncsFail },
		func(w *world) { w.switchoversFail = !w.switchoversFail },
		func(w *world) { w.syncingReplicas = 1 - w.syncingReplicas },
		// The offset is also the replica's name, so two that arrive together must differ in it.
		func(w *world) { w.addReplica(w.now.UnixMilli()+int64(len(w.replicas)), w.random.IntN(2) == 0) },
		func(w *world) { w.replicas = nil },
		func(w *world) { w.server.refusals++ },
		func(w *world) {
			// Sentinel and the controller promote only an eligible replica that answers.
			if w.server.eligible && !w.server.silent && w.server.rewriteEnds.IsZero() {
				w.promote()
			}
		},
		func(w *world) {
			failedOver := w.master.Position.Extend(fmt.Sprint("id", w.now.UnixMilli()))
			w.setMaster(true, failedOver.History...)
		},
	}

	for range 10 {
		inEachHistory(func(w *world) func(Gomega) {
			w.settings.Volatile = w.random.IntN(2) == 0
			stopAt := w.random.IntN(30)
			for i := range 40 {
				w.after(w.upTo(4*time.Second), func() { faults[w.random.IntN(len(faults))](w) })
				if i == stopAt {
					w.after(0, w.requestStop)
				}
			}

			return func(g Gomega) {
				g.Expect(w.stoppedAt).NotTo(BeZero())
				g.Expect(w.stoppedAt.Sub(w.stopRequestedAt)).To(BeNumerically("<", leaveTimeout+serviceDelay+time.Second))
			}
		})
	}
})
