package protocol

import (
	"crypto/rand"
	"slices"
	"strings"
)

// RotatedUsers are the users whose passwords a client can learn: the replica's from CONFIG GET, and
// Sentinel's by posing as a replica, which Sentinel logs in to. They change with the clients' password.
var RotatedUsers = []string{ReplicaUser, SentinelUser}

// IsRotatedUser reports whether a user has the passwords of one of RotatedUsers.
func IsRotatedUser(name string) bool {
	return slices.Contains(RotatedUsers, name) || strings.HasPrefix(name, shardUserPrefix)
}

// Phase is how far a rotation has come.
type Phase string

// A rotation goes from Settled through Offering and Switching back to Settled. Each step waits for
// every pod, so two pods are at most one step apart, and each accepts what the other sends.
const (
	// Settled means that each user has one password.
	Settled Phase = ""
	// Offering means that servers accept the next passwords too.
	Offering Phase = "Offering"
	// Switching means that the next passwords are in use, and servers still accept the previous ones.
	Switching Phase = "Switching"
)

// Rotation is the state of the passwords of RotatedUsers, which are derived from a salt.
type Rotation struct {
	Phase Phase `json:"phase,omitempty"`
	// Salt gives the passwords to log in with. It is empty until the first rotation.
	Salt string `json:"salt,omitempty"`
	// OtherSalt gives the passwords that are accepted too, unless the phase is Settled.
	OtherSalt string `json:"otherSalt,omitempty"`
	// Repeat is true when another rotation has to follow this one.
	Repeat bool `json:"again,omitempty"`
	// PodIPs are the addresses of the cluster's pods when the last rotation ended. A connection
	// that logged in as one of RotatedUsers from any other address is closed.
	PodIPs []string `json:"podIPs,omitempty"`
}

// Start begins a rotation. If a client may already have seen the next passwords, it asks for one more.
func (r Rotation) Start() Rotation {
	switch r.Phase {
	case Settled:
		r.Phase = Offering
		r.OtherSalt = rand.Text()
	case Offering:
		// The next passwords are not in use yet, so no client can have seen them.
	case Switching:
		r.Repeat = true
	}
	return r
}

// Advance takes the next step. Every pod must have acknowledged the current one.
func (r Rotation) Advance(podIPs []string) Rotation {
	switch r.Phase {
	case Offering:
		r.Phase = Switching
		r.Salt, r.OtherSalt = r.OtherSalt, r.Salt
		return r
	case Switching:
		settled := Rotation{Salt: r.Salt, PodIPs: podIPs}
		if r.Repeat {
			return settled.Start()
		}
		return settled
	default:
		return r
	}
}

// OldestSalt gives the oldest passwords that servers accept. It changes when a rotation ends.
func (r Rotation) OldestSalt() string {
	if r.Phase == Switching {
		return r.OtherSalt
	}
	return r.Salt
}

// PasswordOf returns the password to log in with, for any of our users except SystemUser.
func (s Settings) PasswordOf(user string) string {
	return s.derivePassword(user, s.Rotation.Salt)
}

// AcceptedPasswords returns the passwords that a server accepts from one of RotatedUsers.
func (s Settings) AcceptedPasswords(user string) []string {
	accepted := []string{s.PasswordOf(user)}
	if s.Rotation.Phase != Settled {
		accepted = append(accepted, s.derivePassword(user, s.Rotation.OtherSalt))
	}
	slices.Sort(accepted)
	return accepted
}

func (s Settings) derivePassword(user, salt string) string {
	if slices.Contains(RotatedUsers, user) {
		return s.sign(user + salt)
	}
	return s.sign(user)
}
