package agents

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const defaultOverlap = 15 * time.Minute

// allRules is the nearest that rules come to the default user without a limit.
var allRules = []string{"~*", "&*", "+@all"}

// overlap returns how long clients have to pick up a new password or CA.
func (k *Keeper) overlap() time.Duration {
	if seconds := k.Spec.OverlapSeconds; seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	return defaultOverlap
}

// chooseUsers sets the passwords and rights of the users that clients log in as.
func (k *Keeper) chooseUsers(ctx context.Context, first bool) error {
	settings := k.Settings
	defaultBefore := settings.ClientUsers()[0]

	password, err := k.readOptionalPassword(ctx, k.Password)
	if err == nil {
		settings.OldPasswords = settings.OldPasswords.AfterChange(settings.Password, password)
		settings.Password = password
	} else if err := k.KeepGoing(err, first); err != nil {
		return err
	}

	password, err = k.readOptionalPassword(ctx, k.SentinelPassword)
	if err == nil {
		settings.OldSentinelPasswords = settings.OldSentinelPasswords.AfterChange(settings.SentinelPassword, password)
		settings.SentinelPassword = password
	} else if err := k.KeepGoing(err, first); err != nil {
		return err
	}

	// A takeover has to go on, whatever it cannot apply yet.
	if err := k.KeepGoing(k.chooseDefaultRights(first), first && settings.Isolated); err != nil {
		return err
	}
	if err := k.chooseNamedUsers(ctx); err != nil {
		return err
	}
	k.expireOldPasswords()

	// Whoever was the default user without a limit could read the internal passwords.
	if !first && settings.ClientUsers()[0].Revokes(defaultBefore) {
		settings.Rotation = settings.Rotation.Start()
	}
	return nil
}

func (k *Keeper) readOptionalPassword(ctx context.Context, given Password) (string, error) {
	if given.Ref == nil {
		return given.Plain, nil
	}
	return k.readPassword(ctx, given.Field, *given.Ref)
}

// CheckServersHaveUsers returns a Stall error unless the servers can do what field asks for.
func (k *Keeper) CheckServersHaveUsers(field string) error {
	if k.Settings.Isolated {
		return nil
	}
	return reconciler.Stall(v1beta1.ReasonServerTooOld, field+" needs Redis 6.2 or later in every pod; "+
		"name such an image in the spec, and let a takeover finish")
}

func (k *Keeper) chooseDefaultRights(first bool) error {
	const field = "spec.defaultUser"
	given := k.Spec.DefaultUser
	disabled := given.Enabled != nil && !*given.Enabled
	if !disabled && given.Rules == "" {
		k.Settings.DefaultRights = protocol.Rights{}
		return nil
	}
	if err := k.CheckServersHaveUsers(field); err != nil {
		return err
	}

	rights := &k.Settings.DefaultRights
	wasUnlimited := !first && !rights.Limited()
	rights.Disabled = disabled
	if given.Rules == "" {
		*rights = protocol.Rights{Disabled: disabled}
		return nil
	}

	rules, err := parseRules(field, given.Rules)
	if err != nil {
		// A user that was off must not become unlimited.
		rights.Disabled = disabled || (!wasUnlimited && len(rights.Rules) == 0)
		return err
	}
	rights.Rules = rules
	if wasUnlimited {
		rights.LastGoodRules = allRules
	}
	return nil
}

func parseRules(field, text string) ([]string, error) {
	rules, err := config.ParseRules(text)
	if err != nil {
		return nil, reconciler.Stall(v1beta1.ReasonRuleRefused, fmt.Sprintf("%s.rules: %v", field, err))
	}
	return rules, nil
}

// chooseNamedUsers follows spec.users. A mistake in one user holds up no other.
func (k *Keeper) chooseNamedUsers(ctx context.Context) error {
	var users []protocol.User
	for _, given := range k.Spec.Users {
		user := protocol.User{Name: given.Name}
		if at := slices.IndexFunc(k.Settings.Users, func(u protocol.User) bool { return u.Name == given.Name }); at >= 0 {
			user = k.Settings.Users[at]
		}

		if err := k.updateUser(ctx, &user, given); err != nil {
			return err
		}
		if user.Password != "" && len(user.Rights.Rules) > 0 {
			users = append(users, user)
		}
	}

	k.Settings.Users = users
	return nil
}

func (k *Keeper) updateUser(ctx context.Context, user *protocol.User, given v1beta1.User) error {
	field := fmt.Sprintf("spec.users[%s]", given.Name)
	// A generated password stays until another has been read in its place, so that a mistake can be undone.
	keepGenerated := true
	generatedName := k.Secrets.PasswordName(given.Name)
	k.SkipPruning(func(child client.Object) bool { return keepGenerated && child.GetName() == generatedName })

	if err := k.CheckServersHaveUsers(field); err != nil {
		return k.KeepGoing(err, false)
	}

	rules, err := parseRules(field, given.Rules)
	if err == nil {
		user.Rights.Rules = rules
	} else {
		k.ReportError(err)
	}

	var password string
	if given.PasswordSecretRef == nil {
		password, err = k.generatedPassword(ctx, field, given.Name)
	} else {
		password, err = k.readPassword(ctx, field+".passwordSecretRef", *given.PasswordSecretRef)
	}
	if err != nil {
		return k.KeepGoing(err, false)
	}

	keepGenerated = given.PasswordSecretRef == nil
	user.OldPasswords = user.OldPasswords.AfterChange(user.Password, password)
	user.Password = password
	return nil
}

// oldPasswords returns the old passwords of every user, to be changed in place.
func (k *Keeper) oldPasswords() []*protocol.OldPasswords {
	all := []*protocol.OldPasswords{&k.Settings.OldPasswords, &k.Settings.OldSentinelPasswords}
	for i := range k.Settings.Users {
		all = append(all, &k.Settings.Users[i].OldPasswords)
	}
	return all
}

func (k *Keeper) expireOldPasswords() {
	overlap := k.overlap()
	if !k.Settings.Isolated {
		// A server without users has one password.
		overlap = 0
	}

	for _, old := range k.oldPasswords() {
		*old = old.Expire(time.Now(), overlap)
	}
}

// advanceUsers records what follows once every server has the current users.
func (k *Keeper) advanceUsers(agents []State) {
	now := time.Now().UTC().Truncate(time.Second)
	for _, old := range k.oldPasswords() {
		*old = old.Begin(now)
	}

	// A Sentinel has no say in the rules.
	members := slices.DeleteFunc(slices.Clone(agents), func(agent State) bool {
		return !agent.Answered || agent.isSentinel()
	})
	markIfGood := func(name string, rights *protocol.Rights) {
		refused := slices.ContainsFunc(members, func(agent State) bool { return agent.RefusedRules[name] != "" })
		if len(members) > 0 && !refused {
			rights.LastGoodRules = rights.Rules
		}
	}

	markIfGood(protocol.DefaultUser, &k.Settings.DefaultRights)
	for i := range k.Settings.Users {
		user := &k.Settings.Users[i]
		markIfGood(user.Name, &user.Rights)
	}
}

func (k *Keeper) reportRefusedRules(agent State) {
	if len(agent.RefusedRules) > 0 && agent.Outdated {
		// The pod that replaces this one may have the commands that the rules name.
		k.MarkWaiting(v1beta1.ReasonRollingUpdate, PodToReplaceMessage)
		return
	}

	for _, name := range slices.Sorted(maps.Keys(agent.RefusedRules)) {
		field := fmt.Sprintf("spec.users[%s]", name)
		if name == protocol.DefaultUser {
			field = "spec.defaultUser"
		}
		k.MarkStalled(v1beta1.ReasonRuleRefused,
			fmt.Sprintf("%s.rules: the server refuses them (%s); correct them", field, agent.RefusedRules[name]))
	}
}

// OverlapEnd returns when the last old password or CA, or TLS itself, stops working. It is nil if there is none.
func (k *Keeper) OverlapEnd() *metav1.Time {
	var latest time.Time
	for _, all := range k.oldPasswords() {
		for _, old := range *all {
			if old.Since.After(latest) {
				latest = old.Since
			}
		}
	}
	if tls := k.Settings.TLS; needsOverlap(tls, time.Now()) && tls.TrustedSince.After(latest) {
		latest = tls.TrustedSince
	}
	if k.Settings.TLS.LeavingSince.After(latest) {
		latest = k.Settings.TLS.LeavingSince
	}

	if latest.IsZero() {
		return nil
	}
	return &metav1.Time{Time: latest.Add(k.overlap())}
}
