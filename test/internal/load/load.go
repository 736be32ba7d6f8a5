// Package load is what test-client and the suites tell each other about its writes to Redis.
package load

import "time"

// Result covers five writers: a hasty and a patient one through Sentinel, the same
// through the master Service, and one that waits for a replica after each write.
type Result struct {
	// Lost counts the acknowledged writes that the final master lacks.
	Acknowledged, Lost int
	// LostReplicated counts those of them that a replica had confirmed.
	LostReplicated int
	// MostLost is the most that one writer lost, and LostSpan the longest time that one's lost writes cover.
	MostLost int
	LostSpan time.Duration
	// The gaps are each hasty writer's longest time without an acknowledgement.
	SentinelGap, ServiceGap time.Duration
	// Logins counts the connections of one more client, which keeps reconnecting with the connection Secret.
	// FailedLogins counts those whose password was refused, or whose server could not be verified.
	Logins, FailedLogins int
}
