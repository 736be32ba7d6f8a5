package protocol

import (
	"slices"
	"strings"
	"time"
)

// maxOldPasswords bounds the settings of a cluster whose passwords keep changing.
const maxOldPasswords = 8

// User is a user that clients log in as.
type User struct {
	Name string `json:"name"`
	// Password is empty only for a default user who needs none.
	Password     string       `json:"password"`
	OldPasswords OldPasswords `json:"oldPasswords,omitempty"`
	Rights       Rights       `json:"rights,omitzero"`
}

// Accepts returns the passwords that the user can log in with. It is empty for one who is turned off.
func (u User) Accepts() []string {
	if u.Rights.Disabled {
		return nil
	}

	accepted := []string{u.Password}
	for _, old := range u.OldPasswords {
		accepted = append(accepted, old.Password)
	}
	return accepted
}

// Revokes reports whether a connection that the user opened earlier could have access that it is no longer to have.
// That is so when a password stops working, and when the default user becomes limited: a server does not check the
// rights of a running MONITOR or SYNC again.
func (u User) Revokes(earlier User) bool {
	if u.Rights.Limited() && !earlier.Rights.Limited() {
		return true
	}

	accepted := u.Accepts()
	if slices.Contains(accepted, "") {
		return false
	}
	return slices.ContainsFunc(earlier.Accepts(), func(password string) bool {
		return !slices.Contains(accepted, password)
	})
}

// Rights say what a user can do. The zero value is the default user as it is without a limit.
type Rights struct {
	Disabled bool `json:"disabled,omitempty"`
	// Rules are the ACL rules from the spec.
	Rules []string `json:"rules,omitempty"`
	// LastGoodRules are the last that every member accepted. They stand in for Rules that a server refuses, so that
	// a mistake takes no rights away, even from a member that has just started.
	LastGoodRules []string `json:"lastGoodRules,omitempty"`
}

// Limited reports whether the user lacks rights that the default user otherwise has.
func (r Rights) Limited() bool {
	return r.Disabled || len(r.Rules) > 0
}

// ClientUsers returns the users of a member's clients. The first is the default user.
func (s Settings) ClientUsers() []User {
	defaultUser := User{Name: DefaultUser, Password: s.Password, OldPasswords: s.OldPasswords, Rights: s.DefaultRights}
	return append([]User{defaultUser}, s.Users...)
}

// SentinelClientUser returns the user of a Sentinel's clients.
func (s Settings) SentinelClientUser() User {
	return User{Name: DefaultUser, Password: s.SentinelPassword, OldPasswords: s.OldSentinelPasswords}
}

// IsOwnUser reports whether a user is one of those that the controller and the servers log in as.
func IsOwnUser(name string) bool {
	return strings.HasPrefix(name, SystemUser)
}

// OldPassword has been replaced, and still works.
type OldPassword struct {
	Password string `json:"password"`
	// Since is when its overlap began. It is zero until every server accepts the password that replaced it.
	Since time.Time `json:"since,omitzero"`
}

// OldPasswords are those of one user, the oldest first. Its methods leave the receiver as it is.
type OldPasswords []OldPassword

// AfterChange returns the old passwords once next has replaced previous. Having no password never overlaps with
// having one: a server that has been given a password must not stay open.
func (all OldPasswords) AfterChange(previous, next string) OldPasswords {
	if previous == next {
		return all
	}
	if previous == "" || next == "" {
		return nil
	}

	kept := append(slices.Clone(all), OldPassword{Password: previous})
	switch {
	case len(kept) <= maxOldPasswords:
		return kept
	case kept[0].Since.IsZero():
		// The first is still the one that clients are given.
		return slices.Delete(kept, 1, 2)
	default:
		return kept[1:]
	}
}

// Begin starts the overlaps that have not begun. Every server must have the current password.
func (all OldPasswords) Begin(now time.Time) OldPasswords {
	begun := slices.Clone(all)
	for i := range begun {
		if begun[i].Since.IsZero() {
			begun[i].Since = now
		}
	}
	return begun
}

// Expire drops the passwords whose overlap has ended.
func (all OldPasswords) Expire(now time.Time, overlap time.Duration) OldPasswords {
	var kept OldPasswords
	for _, old := range all {
		running := old.Since.IsZero() || now.Before(old.Since.Add(overlap))
		if overlap > 0 && running {
			kept = append(kept, old)
		}
	}
	return kept
}

// Usable returns the newest password that every server is known to accept, given the user's current one.
func (all OldPasswords) Usable(current string) string {
	for _, old := range all {
		if old.Since.IsZero() {
			return old.Password
		}
	}
	return current
}
