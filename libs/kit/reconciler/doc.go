// Package reconciler runs the control loop that all Flotilla controllers share.
//
// A controller fills in a [Controller] and calls its Register method. For each request the loop
// loads the resource, handles deletion and suspension, calls the controller's Reconcile function,
// prunes the children that were not applied, and writes status once. One such run is a [Pass].
//
// A Reconcile function says that its resource is not Ready in one of two ways. It returns the error
// of [Wait] or [Stall] to end the pass, or it calls [Pass.MarkWaiting] or [Pass.MarkStalled] and
// continues. Waiting sets the Reconciling condition. Stalling sets Stalled: a person has to act.
//
// Start reading at controller.go, then loop.go and pass.go.
package reconciler
