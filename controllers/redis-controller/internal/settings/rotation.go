package settings

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
)

// RotatedUsers are the users whose passwords a client can learn: the one from CONFIG GET, the
// other by posing as a replica, which Sentinel logs in to. They change with the clients' password.
var RotatedUsers = []string{ReplicaUser, SentinelUser}

// Phase is how far a rotation has come.
type Phase string

// A rotation goes from Settled through Offering and Switching to Settled. Each step waits for
// every pod, so two pods are at most one step apart, and each accepts what the other sends.
const (
	// Settled means that there is one password for each user.
	Settled Phase = ""
	// Offering means that servers accept the next passwords too.
	Offering Phase = "Offering"
	// Switching means that the next passwords are in use, and servers still accept the last.
	Switching Phase = "Switching"
)

// Rotation is the state of the passwords of RotatedUsers. Each is derived from a salt.
type Rotation struct {
	Phase Phase `json:"phase,omitempty"`
	// Salt gives the passwords to log in with. It is empty until the first rotation.
	Salt string `json:"salt,omitempty"`
	// OtherSalt gives those that are accepted too, unless the phase is Settled.
	OtherSalt string `json:"otherSalt,omitempty"`
	// Again is true when another rotation has to follow this one.
	Again bool `json:"again,omitempty"`
	// PodIPs are those of the cluster's pods when the last rotation ended. Their connections
	// stay, and any other that logged in as one of RotatedUsers is closed.
	PodIPs []string `json:"podIPs,omitempty"`
}

// Start begins a rotation, or asks for one more if the new passwords are already on show.
func (r Rotation) Start() Rotation {
	switch r.Phase {
	case Settled:
		r.Phase = Offering
		r.OtherSalt = rand.Text()
	case Switching:
		r.Again = true
	case Offering:
		// No client can have seen the next passwords yet.
	}
	return r
}

// Advance takes the next step. Every pod must have acknowledged the present one.
func (r Rotation) Advance(podIPs []string) Rotation {
	switch r.Phase {
	case Offering:
		r.Phase = Switching
		r.Salt, r.OtherSalt = r.OtherSalt, r.Salt
	case Switching:
		settled := Rotation{Salt: r.Salt, PodIPs: podIPs}
		if r.Again {
			return settled.Start()
		}
		return settled
	case Settled:
	}
	return r
}

// OldestSalt changes when a rotation ends, and servers stop accepting the passwords from before it.
func (r Rotation) OldestSalt() string {
	if r.Phase == Switching {
		return r.OtherSalt
	}
	return r.Salt
}

// PasswordOf returns the password with which to log in as one of our users besides SystemUser.
func (s Settings) PasswordOf(user string) string { return s.derive(user, s.Rotation.Salt) }

// AcceptedPasswords returns the passwords that a server takes from one of RotatedUsers.
func (s Settings) AcceptedPasswords(user string) []string {
	accepted := []string{s.PasswordOf(user)}
	if s.Rotation.Phase != Settled {
		accepted = append(accepted, s.derive(user, s.Rotation.OtherSalt))
	}
	slices.Sort(accepted)
	return accepted
}

func (s Settings) derive(user, salt string) string {
	mac := hmac.New(sha256.New, []byte(s.SystemPassword))
	mac.Write([]byte(user))
	if slices.Contains(RotatedUsers, user) {
		mac.Write([]byte(salt))
	}
	return hex.EncodeToString(mac.Sum(nil))
}
