package load

import "time"

// CloudSettings tell the OpenStack client how to reach a cloud through its proxy.
type CloudSettings struct {
	// Domain follows identity, network and image in the host names of the APIs.
	Domain string
	// Authority verifies the proxy.
	Authority []byte
	// Password is the admin's.
	Password string
}

// CloudResult is what the OpenStack client saw.
type CloudResult struct {
	// Requests counts a request and its one retry as one.
	Requests int
	// Retried is how many needed that retry.
	Retried int
	// Failures are the requests whose retry failed too.
	Failures []CloudFailure
	// Acknowledged counts what was created, and Lost how much of that was gone at the end.
	Acknowledged int
	Lost         int
}

// CloudFailure is a request that failed twice.
type CloudFailure struct {
	// At is when the second attempt ended.
	At    time.Time
	Cause string
}
