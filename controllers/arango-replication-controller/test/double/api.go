package double

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The main calls, as Behaviour.Answers and State.Calls name them.
const (
	EndpointsCall    = "GET /_api/endpoints"
	StatusCall       = "GET /_api/sync"
	ConfigureCall    = "POST /_api/sync"
	StopCall         = "DELETE /_api/sync"
	BarrierCall      = "GET /_api/sync/barrier"
	PlaceBarrierCall = "POST /_api/sync/barrier"
	LiftBarrierCall  = "DELETE /_api/sync/barrier"
)

// forcedStopAttempts is how many ticks a forced stop tries to notify the source.
const forcedStopAttempts = 3

var (
	resetShardCall = regexp.MustCompile(`^PUT /_api/sync/database/[^/]+/collection/[^/]+/shard/\d+/reset$`)
	emptySuccess   = Answer{Code: http.StatusOK, Body: "{}"}
)

func success[T any](reply T) Answer {
	return Answer{Code: http.StatusOK, Body: string(must(json.Marshal(reply)))}
}

func refusal(code int, format string, args ...any) Answer {
	reply := map[string]string{"Error": fmt.Sprintf(format, args...)}
	return Answer{Code: code, Body: string(must(json.Marshal(reply)))}
}

// wrongStatus refuses a call that the current status does not allow.
func (d *Datacenter) wrongStatus() Answer {
	return refusal(http.StatusPreconditionFailed, "synchronization is %s", d.state.Status)
}

func sourceUnreachable(err error) Answer {
	return refusal(http.StatusInternalServerError, "cannot reach the source: %s", err)
}

// ServeHTTP serves the API without authentication. Serve adds that.
func (d *Datacenter) ServeHTTP(writer http.ResponseWriter, request *http.Request) {
	// A body that is cut short is refused as bad JSON.
	body, _ := io.ReadAll(request.Body)
	answer := d.answer(request, body)

	writer.WriteHeader(answer.Code)
	_, _ = io.WriteString(writer, answer.Body)
}

// answer records a call and handles it, unless Behaviour.Answers says otherwise.
func (d *Datacenter) answer(request *http.Request, body []byte) Answer {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	call := request.Method + " " + request.URL.EscapedPath()
	if request.Method != http.MethodGet {
		d.state.Calls = append(d.state.Calls, call)
	}

	replacement, isReplaced := d.behaviour.Answers[call]
	if !isReplaced {
		return d.handle(call, request, body)
	}
	if replacement.Applied {
		d.handle(call, request, body)
	}
	return replacement
}

func (d *Datacenter) handle(call string, request *http.Request, body []byte) Answer {
	// The double acts as a follower, which needs this header to forward a call to its leader.
	if request.Header.Get("X-Allow-Forward-To-Leader") != "true" {
		return refusal(http.StatusServiceUnavailable, "not the leader")
	}

	query := request.URL.Query()
	switch call {
	case "GET /_api/version":
		return success(map[string]string{"version": "2.12.0", "build": "double"})
	case "GET /_api/role":
		return success(map[string]string{"role": "master"})
	case EndpointsCall:
		return success(map[string][]string{"endpoints": d.endpoints})
	case StatusCall:
		withShards := query.Get("details") == "full"
		return success(d.status(withShards))
	case ConfigureCall:
		return d.configure(body)
	case StopCall:
		return d.stop(body)
	case BarrierCall:
		return success(d.barrier())
	case PlaceBarrierCall:
		return d.placeBarrier()
	case LiftBarrierCall:
		return d.liftBarrier()
	}

	if id, found := strings.CutPrefix(call, "DELETE /_api/sync/outgoing/"); found {
		d.removeOutgoing(id)
		d.state.ReadOnly = query.Get("server_mode") == readOnlyMode
		return emptySuccess
	}
	if resetShardCall.MatchString(call) {
		d.behaviour.FailedShards = max(d.behaviour.FailedShards-1, 0)
		return emptySuccess
	}
	return refusal(http.StatusNotFound, "no such call: %s", call)
}

type configureRequest struct {
	Source      []string    `json:"source"`
	Credentials Credentials `json:"authentication"`
}

func (r configureRequest) isValid() bool {
	for _, address := range r.Source {
		parsed, err := url.Parse(address)
		if err != nil || parsed.Host == "" {
			return false
		}
	}
	credentials := r.Credentials
	return len(r.Source) > 0 && credentials.Certificate != "" && credentials.Key != "" && credentials.CA != ""
}

func (d *Datacenter) configure(body []byte) Answer {
	var request configureRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return refusal(http.StatusBadRequest, "%s", err)
	}
	if !request.isValid() {
		return refusal(http.StatusBadRequest, "source and authentication are required")
	}

	switch d.state.Status {
	case Inactive:
		return d.start(request)
	case Failed:
		if d.behaviour.RefusesConfigureWhenFailed {
			return d.wrongStatus()
		}
		return d.start(request)
	case Cancelling:
		return d.wrongStatus()
	default:
		return d.reconfigure(request)
	}
}

// start begins a replication, which discards the writes that had been received.
func (d *Datacenter) start(request configureRequest) Answer {
	d.clearBarrier()
	_, err := d.link(request.Source, request.Credentials, Message{Outgoing: d.ownEntry()})
	if err != nil && !d.behaviour.WaitsForDeadSource {
		return sourceUnreachable(err)
	}

	d.state.Status = Initializing
	d.state.Source = request.Source
	d.state.Credentials = request.Credentials
	d.state.Received = 0
	d.aborted = false
	return emptySuccess
}

// reconfigure changes the credentials of an active replication. Its source cannot be changed.
func (d *Datacenter) reconfigure(request configureRequest) Answer {
	sameSource := slices.ContainsFunc(request.Source, func(address string) bool {
		return slices.Contains(d.state.Source, address)
	})
	if !sameSource {
		return d.wrongStatus()
	}
	if d.behaviour.RefusesNewCredentials && request.Credentials != d.state.Credentials {
		return d.wrongStatus()
	}

	d.state.Credentials = request.Credentials
	return emptySuccess
}

type stopRequest struct {
	Force        bool          `json:"force"`
	ForceTimeout time.Duration `json:"force_timeout"`
	Mode         string        `json:"source_server_mode"`
}

func (r stopRequest) isValid() bool {
	if r.ForceTimeout != 0 && !r.Force {
		return false
	}
	return r.Mode == "" || r.Mode == writableMode || r.Mode == readOnlyMode
}

func (d *Datacenter) stop(body []byte) Answer {
	var request stopRequest
	err := json.Unmarshal(body, &request)
	if err != nil || !request.isValid() {
		return refusal(http.StatusBadRequest, "bad stop request")
	}

	if d.state.Status == Inactive {
		if d.behaviour.RefusesIdleStop {
			return d.wrongStatus()
		}
		return emptySuccess
	}

	if d.behaviour.Old {
		request.Mode = ""
	}
	d.currentStop = Stop{
		Force:   request.Force,
		Mode:    request.Mode,
		Source:  d.state.Source,
		Drained: d.drained && d.behaviour.Unassigned == 0,
	}
	d.state.Stops = append(d.state.Stops, d.currentStop)

	d.clearBarrier()
	d.state.Status = Cancelling
	d.notifyAttemptsLeft = forcedStopAttempts
	return success(map[string]bool{"cancelling": true})
}

func (d *Datacenter) placeBarrier() Answer {
	if d.state.Status != Running {
		return d.wrongStatus()
	}
	if d.state.Barrier {
		return emptySuccess
	}

	d.state.Barrier = true
	_, err := d.updateSource()
	if err != nil && !d.behaviour.WaitsForDeadSource {
		d.state.Barrier = false
		return sourceUnreachable(err)
	}

	// Only the next tick confirms the barrier.
	d.sourceReadOnly = false
	d.drained = false
	return emptySuccess
}

func (d *Datacenter) liftBarrier() Answer {
	if !d.state.Barrier {
		return emptySuccess
	}

	d.state.Barrier = false
	if _, err := d.updateSource(); err != nil {
		d.state.Barrier = true
		return sourceUnreachable(err)
	}

	d.clearBarrier()
	return emptySuccess
}
