package lifecycle

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// These specs check the safety rules on many random simulations. simulator_test.go plays the
// controller, and faults_test.go has what can go wrong.
var _ = Describe("With random faults and crashes", func() {
	const simulations = 1500
	seed := uint64(GinkgoRandomSeed())

	It("a deletion ends in bounded time or asks the user, and warns if the source's mode may be wrong", func() {
		eventCounts := map[string]int{}
		overdueStops := 0

		for index := range uint64(simulations) {
			s := newSimulator(seed, index)
			s.runWithFaults(s.random.IntN(15))
			if s.oneIn(2) {
				s.endFaults()
			}

			s.deleteResource()
			if s.oneIn(8) && s.saved.Step == replicationv1.Replicating {
				s.inheritDeletion()
			}
			s.runWithFaults(s.random.IntN(25))

			neededUser := s.pollUntilFinalized()
			s.checkAfterDeletion()

			if neededUser {
				overdueStops++
			}
			for _, reason := range s.eventReasons {
				eventCounts[reason]++
			}
		}

		AddReportEntry("events", eventCounts)
		Expect(overdueStops).NotTo(BeZero(), "no simulation had to wait for the user")
		for _, reason := range []string{
			"Stopped", "StoppedByForce", "StopAbandoned", "Orphaned", "NotOurs",
			"BarrierLifted", "SourceCleanedUp", "SourceModeUnknown",
		} {
			Expect(eventCounts).To(HaveKey(reason), "no simulation took that path")
		}
	})

	It("a resource is Ready with its latest credentials once the faults end, and then changes nothing", func() {
		for index := range uint64(simulations / 3) {
			s := newSimulator(seed, index)
			s.runWithFaults(s.random.IntN(40))
			s.endFaults()

			for range 20 {
				if s.poll().Reason == "Held" {
					// The user follows the message.
					s.intent.Overwrite = true
					s.abortedByPerson = false
				}
			}

			before := s.destination.State()
			savedBefore := s.saved
			decision := s.poll()

			if slices.Contains(before.Source, otherURL) {
				s.require(decision.Outcome == Stalled && decision.Reason == "OtherSource", "another source is reported")
			} else {
				s.require(decision.Outcome == Ready, "the replication runs")
				s.require(before.Credentials.Certificate == s.certificate, "it has the latest credentials")
			}
			Expect(s.saved).To(Equal(savedBefore))
			Expect(s.destination.State().Calls).To(HaveLen(len(before.Calls)))
		}
	})
})

// checkAction checks what an action has done, given the destination's state before it.
func (s *simulator) checkAction(before double.State) {
	GinkgoHelper()
	after := s.destination.State()

	if slices.Contains(before.Source, otherURL) {
		s.require(len(after.Calls) == len(before.Calls), "a replication from another source is left alone")
	}
	if !s.intent.Deleted {
		s.require(!s.source.State().ReadOnly, "only a deletion makes the source read-only")
	}
	if s.source.Behaviour().Dead && before.Status != double.Inactive {
		s.require(after.Received >= before.Received, "the only copy of the data is not discarded")
	}
	if s.abortedByPerson {
		s.require(after.Status == before.Status, "a destination that a person has stopped is not started")
	}

	for _, stop := range after.Stops[len(before.Stops):] {
		s.require(!s.intent.Orphan, "an orphaned replication is not stopped")
		if !stop.Force && s.intent.EnsureInSync {
			hasAllWrites := after.Received == s.source.State().Writes
			s.require(stop.Drained && hasAllWrites, "a clean stop follows a complete barrier")
		}
		if stop.Force && s.intent.Deleted {
			s.require(s.forceWasJustified, "a stop is forced only if the user asks, or the source is dead")
			s.require(s.sawEvent("Forced"), "an event reports a forced stop")
		}
	}
}

// forceIsJustified reports whether the user has accepted a loss of writes, or the source is dead
// and the stop has no other way to end.
func (s *simulator) forceIsJustified() bool {
	overdue := s.now.Sub(s.deletedAt) > stopTimeout
	failed := s.destination.State().Status == double.Failed

	switch {
	case s.intent.ForceStop:
		return true
	case failed && !s.intent.EnsureInSync:
		return true
	case overdue || failed:
		return s.intent.ForceAfterTimeout || s.source.Behaviour().Dead
	default:
		return false
	}
}

// pollUntilFinalized runs a deletion to its end. If that outlasts all timeouts, it checks that the
// user is being asked, and forces the stop as the user would. It reports whether that was needed.
func (s *simulator) pollUntilFinalized() (neededUser bool) {
	GinkgoHelper()
	// GiveUpAfter counts twice for a destination that accepts a forced stop and keeps replicating.
	longest := stopTimeout + 2*DefaultTiming.GiveUpAfter + 2*DefaultTiming.ThawTimeout
	maxPolls := int(longest/pollInterval) + 5

	for polls := 0; !s.finalized; polls++ {
		s.require(polls < 2*maxPolls, "the finalizer is removed in time")
		decision := s.poll()
		if polls != maxPolls || s.finalized {
			continue
		}

		bothAlive := !s.source.Behaviour().Dead && !s.destination.Behaviour().Dead
		s.require(bothAlive, "a deletion waits for the user only while both datacenters are alive")
		s.require(decision.Outcome == Stalled, "an overdue stop is Stalled")
		s.require(strings.Contains(decision.Message, replicationv1.ForceStopAnnotation), "it says how to force it")

		s.intent.ForceStop = true
		neededUser = true
	}
	return neededUser
}

// checkAfterDeletion checks that the datacenters are as the user asked, or that an event says otherwise.
func (s *simulator) checkAfterDeletion() {
	GinkgoHelper()
	source := s.source.State()
	destination := s.destination.State()

	readOnlyWasAsked := s.intent.SourceReadOnly && s.saved.Stop.Sent
	if source.ReadOnly && !readOnlyWasAsked {
		s.require(s.sawEvent("SourceModeUnknown"), "a source is not left read-only without a warning")
	}

	if destination.Status != double.Inactive && !slices.Contains(destination.Source, otherURL) {
		s.require(s.sawEvent("Orphaned", "StopAbandoned", "NotOurs", "NothingStopped"),
			"a replication is not left running without an event")
	}

	if s.sawEvent("Stopped") && source.ReadOnly != s.intent.SourceReadOnly {
		lastStop := destination.Stops[len(destination.Stops)-1]
		s.require(lastStop.Force, "a clean stop leaves the source in the mode that was asked for")
	}
}
