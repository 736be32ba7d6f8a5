// Package double is a test double for the syncmasters of one ArangoDB datacenter. Real ones come only
// with the Enterprise Edition. It shares no code with the controller's client, so that a mistake in
// one is not hidden by the same mistake in the other.
//
// A test sets a [Behaviour] on a [Datacenter], lets the controller call it, and checks its [State].
// The double has no database. It only counts the writes of imaginary clients.
//
// Start at datacenter.go. replication.go simulates the replication, api.go and status.go are the
// HTTP API, and server.go adds TLS and authentication. pods.go and control.go are for a double that
// runs in a cluster.
package double
