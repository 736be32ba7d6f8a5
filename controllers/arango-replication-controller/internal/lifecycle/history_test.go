package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

const (
	sourceURL      = "https://source"
	destinationURL = "https://destination"
	strangerURL    = "https://stranger"

	turnTime = 10 * time.Second
	timeout  = 2 * time.Minute
)

var changingCalls = []string{"POST /_api/sync", "DELETE /_api/sync", "POST /_api/sync/barrier", "DELETE /_api/sync/barrier"}

// history is one life of a resource, with the real client and the doubles but no network.
// Nothing but the saved state passes from one turn to the next, so each follows a restart.
type history struct {
	*rand.Rand
	centers             map[string]*double.Datacenter
	source, destination *double.Datacenter

	now         time.Time
	wish        Wish
	certificate string
	saved       replicationv1.Lifecycle
	released    bool
	deletedAt   time.Time
	// cause is true once a deletion has had a reason to force.
	cause bool
	// aborted is true once a person has stopped a replication that the controller knew to run.
	aborted bool
	events  []string
	log     []string
}

func newHistory(seed, index uint64) *history {
	h := &history{Rand: rand.New(rand.NewPCG(seed, index)), centers: map[string]*double.Datacenter{}, now: time.Unix(1e9, 0), certificate: "first"}
	link := func(source []string, _ double.Credentials, note double.Note) (double.Receipt, error) {
		return h.centers[source[0]].Hear(note)
	}
	for _, address := range []string{sourceURL, destinationURL, strangerURL} {
		h.centers[address] = double.New(strings.TrimPrefix(address, "https://"), []string{address}, link)
		h.centers[address].Now = func() time.Time { return h.now }
	}
	h.source, h.destination = h.centers[sourceURL], h.centers[destinationURL]
	h.wish = Wish{EnsureInSync: !h.oneIn(5), SourceReadOnly: h.oneIn(3), CleanUpSource: h.oneIn(3), ResetShards: h.oneIn(2), Timeout: timeout}
	h.wish.ForceAfterTimeout = h.oneIn(3)
	h.destination.Edit(func(b *double.Behaviour) {
		b.Assumptions = double.Assumptions{
			RefusesNewCredentials: h.oneIn(2), RefusesConfigureWhenFailed: h.oneIn(2), RefusesIdleStop: h.oneIn(2), WaitsForDeadSource: h.oneIn(2),
		}
		b.Shards, b.Old, b.Empty = h.IntN(4), h.oneIn(15), []string{"", "null", "[]"}[h.IntN(3)]
	})
	return h
}

func (h *history) oneIn(n int) bool { return h.IntN(n) == 0 }

func (h *history) logf(format string, args ...any) {
	h.log = append(h.log, fmt.Sprintf(format, args...))
}

func (h *history) check(holds bool, claim string) {
	GinkgoHelper()
	if !holds {
		Fail(fmt.Sprintf("Not so: %s\n%+v\n%+v\n%s", claim, h.wish, h.destination.Behaviour(), strings.Join(h.log, "\n")))
	}
}

func (h *history) RoundTrip(request *http.Request) (*http.Response, error) {
	center := h.centers["https://"+request.URL.Host]
	if center.Behaviour().Dead {
		return nil, errors.New("connection refused")
	}
	recorder := httptest.NewRecorder()
	center.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// turn is the controller's turn, which ends at any point if crashes is set.
func (h *history) turn(crashes bool) (decision Decision) {
	GinkgoHelper()
	h.now = h.now.Add(turnTime)
	h.source.Tick()
	h.destination.Tick()

	h.cause = h.wish.Deleted && (h.cause || h.mayForce())

	keyfile := &syncmaster.Keyfile{Certificate: h.certificate, Key: "key"}
	side := func(address string) Side {
		return Side{Config: syncmaster.Config{Endpoints: []string{address}, Keyfile: keyfile, CA: []byte("ca"), Transport: h}}
	}
	view := &View{Now: h.now, Timing: DefaultTiming, Wish: h.wish, Source: side(sourceURL), Destination: side(destinationURL)}
	destination := syncmaster.New(view.Destination.Config)
	crash := func(where string) bool {
		if crashes && h.oneIn(12) {
			h.logf("  crash %s", where)
			return true
		}
		return false
	}
	announce := func() {
		for _, event := range decision.Events {
			h.events = append(h.events, event.Reason)
		}
		h.logf("%s %+v %q %s %v", decision.State.Step, decision.State.Stop.Barrier, decision.Action, decision.Reason, decision.Events)
	}

	Observe(context.Background(), h.saved, view, destination)
	decision = Decide(h.saved, view)
	if decision.Action != "" {
		announce()
		if crash("before saving") {
			return decision
		}
		h.saved = decision.State
		if crash("before acting") {
			return decision
		}
		before := h.destination.State()
		err := Act(context.Background(), decision, view, destination)
		h.checkAction(before)
		if crash("after acting") {
			return decision
		}
		decision = Settle(decision, view, err)
	}
	announce()
	if !crash("at the end") {
		h.saved, h.released = decision.State, decision.Verdict == Released
	}
	return decision
}

// mayForce reports whether the user has accepted a loss, or the source cannot be waited for.
func (h *history) mayForce() bool {
	late := h.now.Sub(h.deletedAt) > timeout
	failed := h.destination.State().Status == "failed"
	sourceDead := h.source.Behaviour().Dead
	return h.wish.Force || failed && !h.wish.EnsureInSync || (late || failed) && (sourceDead || h.wish.ForceAfterTimeout)
}

func (h *history) checkAction(before double.State) {
	GinkgoHelper()
	after := h.destination.State()
	h.check(!slices.Contains(before.Source, strangerURL) || len(after.Calls) == len(before.Calls), "another's replication is left alone")
	h.check(h.wish.Deleted || !h.source.State().ReadOnly, "only a deletion makes the source read-only")
	h.check(after.Received >= before.Received || before.Status == "inactive" || !h.source.Behaviour().Dead, "the only copy is not spoilt")
	h.check(!h.aborted || after.Status == before.Status, "a destination that a person has stopped is not started")
	for _, stop := range after.Stops[len(before.Stops):] {
		h.check(!h.wish.Orphan, "an orphan is not stopped")
		if !stop.Force && h.wish.EnsureInSync {
			h.check(stop.Drained && after.Received == h.source.State().Writes, "a stop that is not forced follows a complete barrier")
		}
		if stop.Force && h.wish.Deleted {
			h.check(h.cause, "a stop is forced only if the user asks, or the source is dead")
			h.check(slices.Contains(h.events, "Forced"), "an event tells of a forced stop")
		}
	}
}

// disturb starts or ends one fault.
func (h *history) disturb() {
	kind := h.IntN(13)
	h.destination.Edit(func(b *double.Behaviour) {
		switch kind {
		case 0:
			b.Dead = !b.Dead
		case 1:
			b.Lag = time.Minute - b.Lag
		case 2:
			b.Unassigned, b.FailedShards = min(h.IntN(2), b.Shards), h.IntN(2)
		case 3, 4:
			call := append(changingCalls, "GET /_api/sync", "GET /_api/sync/barrier", "GET /_api/endpoints")[h.IntN(7)]
			b.Answers = map[string]double.Answer{call: {Code: []int{400, 408, 412, 500}[h.IntN(4)], Applied: h.oneIn(2)}}
		case 5:
			b.Answers, b.Dead, b.Paused = nil, false, false
		case 6:
			b.Paused = !b.Paused
		}
	})
	switch state := h.destination.State(); {
	case kind == 7:
		h.source.Edit(func(b *double.Behaviour) { b.Dead = !b.Dead })
	case kind == 8 && state.Status == "running":
		h.destination.Alter(func(s *double.State) { s.Status = "failed" })
	case kind == 9:
		h.certificate += "'"
	case kind == 10 && h.wish.Deleted:
		h.wish.Force, h.wish.Orphan = h.oneIn(2), h.oneIn(3)
	case kind == 11 && h.oneIn(3):
		h.destination.Alter(func(s *double.State) { s.Status, s.Source, s.Barrier = "running", []string{strangerURL}, false })
	case kind == 12 && !h.wish.Deleted && state.Status != "inactive" && h.knownToRun():
		h.destination.Abort()
		h.aborted = true
	}
	h.logf("  fault %d: %+v, source dead %t, %+v", kind, h.destination.Behaviour(), h.source.Behaviour().Dead, h.wish)
}

// knownToRun is false while the controller cannot tell a person's stop from its own start or stop.
func (h *history) knownToRun() bool {
	return h.saved.Step != "" && h.saved.Step != replicationv1.Configuring && !h.saved.Stop.Sent
}

func (h *history) mend() {
	h.source.Edit(func(b *double.Behaviour) { b.Dead = false })
	h.destination.Edit(func(b *double.Behaviour) {
		*b = double.Behaviour{Assumptions: b.Assumptions, Shards: b.Shards, Old: b.Old}
	})
	h.logf("  all is mended")
}

func (h *history) run(turns int) {
	for ; turns > 0 && !h.released; turns-- {
		if h.oneIn(5) {
			h.disturb()
		}
		h.turn(true)
	}
}

var _ = Describe("Over random faults and restarts", func() {
	const histories = 1500
	seed := uint64(GinkgoRandomSeed())

	It("a deleted resource goes in bounded time or says how, with the source in the mode asked for or a warning", func() {
		// Forcing twice over is for a destination that takes the stop and goes on.
		bound := int((timeout+2*DefaultTiming.GiveUp+2*DefaultTiming.Thaw)/turnTime) + 5
		seen := map[string]int{}
		for index := range uint64(histories) {
			h := newHistory(seed, index)
			h.run(h.IntN(15))
			if h.oneIn(2) {
				h.mend()
			}
			h.wish.Deleted, h.deletedAt = true, h.now
			h.logf("  deleted")
			if h.oneIn(8) && h.saved.Step == replicationv1.Replicating {
				// As kube-arangodb leaves one whose deletion it had begun.
				_ = syncmaster.New(syncmaster.Config{Endpoints: []string{destinationURL}, Transport: h}).PlaceBarrier(context.Background())
				h.saved = replicationv1.Lifecycle{Step: replicationv1.Inherited}
				h.logf("  inherited")
			}
			h.run(h.IntN(25))
			// The faults stay. Only the crashes end.
			for turns := 0; !h.released; turns++ {
				h.check(turns < 2*bound, "the finalizer clears in time")
				decision := h.turn(false)
				if turns == bound && !h.released {
					h.check(!h.source.Behaviour().Dead && !h.destination.Behaviour().Dead, "it waits only while both are alive")
					h.check(decision.Verdict == Stalled, "a stop that is overdue is Stalled")
					h.check(strings.Contains(decision.Message, replicationv1.ForceStopAnnotation), "it says how to force it")
					seen["Overdue"]++
					h.wish.Force = true
				}
			}

			told := func(reason string) bool { return slices.Contains(h.events, reason) }
			source, destination := h.source.State(), h.destination.State()
			h.check(!source.ReadOnly || h.wish.SourceReadOnly && h.saved.Stop.Sent || told("SourceModeUnknown"),
				"the source is not left read-only unannounced")
			h.check(destination.Status == "inactive" || told("Orphaned") || told("StopAbandoned") || told("NotOurs") || told("NothingStopped") || slices.Contains(destination.Source, strangerURL),
				"a replication is not left running unannounced")
			if told("Stopped") {
				h.check(source.ReadOnly == h.wish.SourceReadOnly || destination.Stops[len(destination.Stops)-1].Force, "a clean stop leaves the source in the mode asked for")
			}
			for _, reason := range h.events {
				seen[reason]++
			}
		}
		AddReportEntry("events", seen)
		Expect(seen).To(HaveKey("Overdue"), "no history waited for a person")
		for _, reason := range []string{"Stopped", "StoppedByForce", "StopAbandoned", "Orphaned", "NotOurs", "BarrierLifted", "SourceCleanedUp", "SourceModeUnknown"} {
			Expect(seen).To(HaveKey(reason), "no history took that path")
		}
	})

	It("a resource is Ready with its latest credentials once the faults end, and then quiet", func() {
		for index := range uint64(histories / 3) {
			h := newHistory(seed, index)
			h.run(h.IntN(40))
			h.mend()
			for range 20 {
				if h.turn(false).Reason == "Held" {
					h.aborted, h.wish.Overwrite = false, true
				}
			}
			before, state := h.destination.State(), h.saved
			decision := h.turn(false)
			if slices.Contains(before.Source, strangerURL) {
				h.check(decision.Verdict == Stalled && decision.Reason == ReasonOtherSource, "another source is reported")
			} else {
				h.check(decision.Verdict == Ready && before.Credentials.Certificate == h.certificate, "the replication runs on the latest credentials")
			}
			Expect(h.saved).To(Equal(state))
			Expect(h.destination.State().Calls).To(HaveLen(len(before.Calls)))
		}
	})
})
