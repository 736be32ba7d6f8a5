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

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

const (
	sourceURL      = "https://source"
	destinationURL = "https://destination"
	// otherURL is a third datacenter, which the resource does not name.
	otherURL = "https://other"

	// pollInterval is the simulated time between two polls.
	pollInterval = 10 * time.Second
	stopTimeout  = 2 * time.Minute
)

// simulator plays the controller for one resource. It uses the real client and the doubles, with a
// simulated clock and no network. Only the saved state passes from one poll to the next, as if the
// controller restarted each time.
type simulator struct {
	random      *rand.Rand
	now         time.Time
	datacenters map[string]*double.Datacenter
	source      *double.Datacenter
	destination *double.Datacenter

	// These are the resource and the source's keyfile.
	intent      Intent
	certificate string
	saved       replicationv1.Lifecycle
	deletedAt   time.Time
	finalized   bool

	// crashing makes polls end at random points.
	crashing bool
	// forceWasJustified is true once the deletion has had a valid cause to force the stop.
	forceWasJustified bool
	// abortedByPerson is true once a person has stopped a replication that the controller knew to be running.
	abortedByPerson bool

	eventReasons []string
	log          []string
}

// newSimulator returns a simulator with a random spec and a random kind of syncmaster.
func newSimulator(seed, index uint64) *simulator {
	s := &simulator{
		random:      rand.New(rand.NewPCG(seed, index)),
		now:         time.Unix(1e9, 0),
		datacenters: map[string]*double.Datacenter{},
		certificate: "first",
	}
	s.source = s.addDatacenter(sourceURL)
	s.destination = s.addDatacenter(destinationURL)
	s.addDatacenter(otherURL)

	s.intent = Intent{
		EnsureInSync:      !s.oneIn(5),
		SourceReadOnly:    s.oneIn(3),
		CleanUpSource:     s.oneIn(3),
		ResetFailedShards: s.oneIn(2),
		ForceAfterTimeout: s.oneIn(3),
		StopTimeout:       stopTimeout,
	}
	s.destination.EditBehaviour(func(b *double.Behaviour) {
		b.Assumptions = double.Assumptions{
			RefusesNewCredentials:      s.oneIn(2),
			RefusesConfigureWhenFailed: s.oneIn(2),
			RefusesIdleStop:            s.oneIn(2),
			WaitsForDeadSource:         s.oneIn(2),
		}
		b.Shards = s.random.IntN(4)
		b.Old = s.oneIn(15)
		b.Empty = oneOf(s.random, "", "null", "[]")
	})
	return s
}

func (s *simulator) addDatacenter(url string) *double.Datacenter {
	link := func(source []string, _ double.Credentials, message double.Message) (double.Reply, error) {
		return s.datacenters[source[0]].Receive(message)
	}
	datacenter := double.New(strings.TrimPrefix(url, "https://"), []string{url}, link)
	datacenter.Now = func() time.Time { return s.now }

	s.datacenters[url] = datacenter
	return datacenter
}

func (s *simulator) oneIn(n int) bool {
	return s.random.IntN(n) == 0
}

func oneOf[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

func (s *simulator) logf(format string, args ...any) {
	s.log = append(s.log, fmt.Sprintf(format, args...))
}

// require fails the spec, with the log of the simulation, unless a rule holds.
func (s *simulator) require(holds bool, rule string) {
	GinkgoHelper()
	if !holds {
		Fail(fmt.Sprintf("Broken rule: %s\n%+v\n%+v\n%s",
			rule, s.intent, s.destination.Behaviour(), strings.Join(s.log, "\n")))
	}
}

// RoundTrip passes a request of the client straight to a double.
func (s *simulator) RoundTrip(request *http.Request) (*http.Response, error) {
	datacenter := s.datacenters["https://"+request.URL.Host]
	if datacenter.Behaviour().Dead {
		return nil, errors.New("connection refused")
	}

	recorder := httptest.NewRecorder()
	datacenter.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func (s *simulator) datacenterAt(url string) Datacenter {
	return Datacenter{Config: syncmaster.Config{
		Endpoints: []string{url},
		Keyfile:   &syncmaster.Keyfile{Certificate: s.certificate, Key: "key"},
		CA:        []byte("ca"),
		Transport: s,
	}}
}

func (s *simulator) deleteResource() {
	s.intent.Deleted = true
	s.deletedAt = s.now
	s.logf("  deleted")
}

// poll lets pollInterval pass, and then does what the controller does in a poll.
func (s *simulator) poll() Decision {
	GinkgoHelper()
	ctx := context.Background()
	s.advanceClock()

	obs := &Observation{
		Now:         s.now,
		Timing:      DefaultTiming,
		Intent:      s.intent,
		Source:      s.datacenterAt(sourceURL),
		Destination: s.datacenterAt(destinationURL),
	}
	destination := syncmaster.New(obs.Destination.Config)
	Observe(ctx, s.saved, obs, destination)
	decision := Decide(s.saved, obs)

	if decision.Action != NoAction {
		s.record(decision)
		if s.crashes("before saving") {
			return decision
		}

		s.saved = decision.State
		if s.crashes("before acting") {
			return decision
		}

		before := s.destination.State()
		err := Act(ctx, decision, obs, destination)
		s.checkAction(before)
		if s.crashes("after acting") {
			return decision
		}
		decision = HandleResult(decision, obs, err)
	}

	s.record(decision)
	if s.crashes("at the end") {
		return decision
	}
	s.saved = decision.State
	s.finalized = decision.Outcome == Finalized
	return decision
}

func (s *simulator) advanceClock() {
	s.now = s.now.Add(pollInterval)
	s.source.Tick()
	s.destination.Tick()

	if s.intent.Deleted && s.forceIsJustified() {
		s.forceWasJustified = true
	}
}

// crashes decides whether the controller crashes at this point of a poll.
func (s *simulator) crashes(point string) bool {
	if !s.crashing || !s.oneIn(12) {
		return false
	}
	s.logf("  crash %s", point)
	return true
}

func (s *simulator) record(decision Decision) {
	for _, event := range decision.Events {
		s.eventReasons = append(s.eventReasons, event.Reason)
	}
	state := decision.State
	s.logf("%s %s %q %s %v", state.Step, state.Stop.Barrier, decision.Action, decision.Reason, decision.Events)
}

// sawEvent reports whether there was an event with any of those reasons.
func (s *simulator) sawEvent(reasons ...string) bool {
	for _, reason := range reasons {
		if slices.Contains(s.eventReasons, reason) {
			return true
		}
	}
	return false
}
