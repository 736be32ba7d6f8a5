// Package syncmaster is a client for the HTTP API of ArangoDB's syncmasters, which are the
// processes that run datacenter-to-datacenter replication.
//
// A replication is configured, watched and stopped at its destination, which pulls from the source.
// The source only keeps an [Outgoing] entry for each destination.
//
// Start at calls.go, which has a method for each API call. client.go tries a call on the endpoints
// of a datacenter, and request.go sends it to one of them.
//
// The text of an error ends up in the status of a resource. So it holds no secret, and nothing that
// differs from one attempt to the next, which would cause a status write for each attempt.
package syncmaster
