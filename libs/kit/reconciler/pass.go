package reconciler

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/libs/apis/common"
)

const (
	// waitRecheck is how often a waiting resource is reconciled, since what it waits for may send no event.
	waitRecheck = 3 * time.Second
	// noPodsRecheck replaces waitRecheck while a resource has no pods. Its first pod sends an event.
	noPodsRecheck = time.Minute
)

// Pass is one reconciliation of one resource. It is not safe for concurrent use, except for
// Client, Reader and RefreshVolumes.
type Pass struct {
	*dependencies

	state    *resourceState
	resource common.Resource
	// stored is the resource as the API server has it.
	stored common.Resource

	// applied and skipPruning say which children are still wanted.
	applied     map[childKey]bool
	skipPruning []func(client.Object) bool

	// notReady is what MarkWaiting or MarkStalled recorded, or nil.
	notReady     *outcome
	readyMessage string
	requeueAfter time.Duration

	awaitsPods bool
	hasPods    bool
}

func newPass(deps *dependencies, resource common.Resource, state *resourceState) *Pass {
	return &Pass{
		dependencies: deps,
		state:        state,
		resource:     resource,
		stored:       clone(resource),
		applied:      map[childKey]bool{},
	}
}

// Client writes to the API server and reads from the cache, which holds only objects with this
// controller's label.
func (p *Pass) Client() client.Client { return p.client }

// Reader reads from the API server.
func (p *Pass) Reader() client.Reader { return p.reader }

// Installed reports whether the CRD of one of the Optional kinds exists. When that changes, every
// resource is reconciled.
func (p *Pass) Installed(kind client.Object) bool { return p.optional.installed(kind) }

// MarkWaiting records that the resource is not Ready yet, and why. The pass continues, and the
// first reason given is the one that is reported.
func (p *Pass) MarkWaiting(reason, message string) {
	if p.notReady == nil {
		p.notReady = &outcome{state: stateWaiting, reason: reason, message: message}
	}
}

// MarkStalled records that the resource cannot become Ready until a person acts. It takes
// precedence over MarkWaiting. The pass continues, so that other repairs do not stop.
func (p *Pass) MarkStalled(reason, message string) {
	if p.notReady == nil || p.notReady.state != stateStalled {
		p.notReady = &outcome{state: stateStalled, reason: reason, message: message}
	}
}

// ReportError records the error of one part of the resource, so that the pass can continue with
// the others. An error from Stall marks the resource as stalled, and any other marks it as waiting.
// It returns the reason and message.
func (p *Pass) ReportError(err error) (reason, message string) {
	result := p.outcome(err)
	if result.state == stateStalled {
		p.MarkStalled(result.reason, result.message)
	} else {
		p.MarkWaiting(result.reason, result.message)
	}
	return result.reason, result.message
}

// Waiting reports whether the resource has been marked as waiting or stalled.
func (p *Pass) Waiting() bool { return p.notReady != nil }

// SetReadyMessage sets the message that the Ready condition gets if it turns out true.
func (p *Pass) SetReadyMessage(message string) { p.readyMessage = message }

// RequeueAfter asks for another pass after delay. The shortest delay of a pass wins.
func (p *Pass) RequeueAfter(delay time.Duration) {
	if p.requeueAfter == 0 || delay < p.requeueAfter {
		p.requeueAfter = delay
	}
}

// Event records an event on the resource, and logs it.
func (p *Pass) Event(eventType, reason, message string) {
	p.EventAbout(nil, eventType, reason, message)
}

// EventAbout is Event with a related object. Use it for one that can recur, because the recorder merges events that
// differ only in their message.
func (p *Pass) EventAbout(child runtime.Object, eventType, reason, message string) {
	log.Log.Info(message, "kind", p.kind.Kind, "resource", client.ObjectKeyFromObject(p.resource), "reason", reason)
	p.recorder.Eventf(p.resource, child, eventType, reason, "Reconcile", "%s", truncateMessage(message))
}
