package double

import "time"

// Assumptions choose between behaviours of a real syncmaster that no documentation settles.
type Assumptions struct {
	// RefusesNewCredentials answers 412 to new credentials for an active replication.
	RefusesNewCredentials bool
	// RefusesConfigureWhenFailed answers 412 to configuring a failed replication again.
	RefusesConfigureWhenFailed bool
	// RefusesIdleStop answers 412 to a stop while inactive.
	RefusesIdleStop bool
	// WaitsForDeadSource accepts a configuration or a barrier while the source is down, and never
	// completes it. Without this, the request fails.
	WaitsForDeadSource bool
}

// StrictAssumptions is the opposite of the zero value in every case.
var StrictAssumptions = Assumptions{
	RefusesNewCredentials:      true,
	RefusesConfigureWhenFailed: true,
	RefusesIdleStop:            true,
	WaitsForDeadSource:         true,
}

// Behaviour is what a test sets. Tests in a cluster send it as JSON, by these field names.
type Behaviour struct {
	Assumptions

	// Shards is the number of shards, which are spread evenly over Databases.
	Shards    int
	Databases int
	// Unassigned is the number of shards that have no synchronization task.
	Unassigned int
	// Behind is the number of shards that stay in their first synchronization.
	Behind int
	// FailedShards is the number of shards that have failed. Each reset lowers it by one.
	FailedShards int
	// Lag keeps the destination from catching up, and is reported as the delay of each shard.
	Lag time.Duration

	// Paused stops the replication from making progress. The API still answers.
	Paused bool
	// Dead drops every connection.
	Dead bool
	// Hung accepts connections, and does not answer.
	Hung bool
	// Delay makes every answer late.
	Delay time.Duration

	// Old imitates an old version. That has no shard counts, ignores the source's mode in a stop,
	// and does not report whether the source is read-only.
	Old bool
	// Empty is the JSON of an empty list in the status: "null", "[]", or "" to leave the field out.
	Empty string
	// Answers replaces the answers to some calls. A key is a method and a path, such as "POST /_api/sync".
	Answers map[string]Answer
}

// Answer is the response to a call.
type Answer struct {
	Code int
	Body string
	// Applied lets a call in Behaviour.Answers take effect, although its answer is replaced.
	Applied bool
}
