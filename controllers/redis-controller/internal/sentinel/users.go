package sentinel

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const defaultOverlap = 15 * time.Minute

// allRules is the nearest that rules come to the default user without a limit.
var allRules = []string{"~*", "&*", "+@all"}

// overlap returns how long clients have to pick up a new password or CA.
func (p *clusterPass) overlap() time.Duration {
	if seconds := p.cluster.Spec.OverlapSeconds; seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	return defaultOverlap
}

// keepGoing reports a mistake in one part of the spec, whose settings then stay as they were. It returns an error
// for a failed request, and for a mistake in a new cluster, which would otherwise start with less protection than
// its spec asks for.
func (p *clusterPass) keepGoing(err error, first bool) error {
	if err == nil {
		return nil
	}
	if reconciler.IsFailure(err) || first {
		p.RequeueAfter(recheckSettled)
		return err
	}
	p.ReportError(err)
	return nil
}

// chooseUsers sets the passwords and rights of the users that clients log in as.
func (p *clusterPass) chooseUsers(ctx context.Context, first bool) error {
	spec := &p.cluster.Spec
	settings := &p.settings
	defaultBefore := settings.ClientUsers()[0]

	password, err := p.readOptionalPassword(ctx, "spec.passwordSecretRef", spec.PasswordSecretRef, spec.Password)
	if err == nil {
		settings.OldPasswords = settings.OldPasswords.AfterChange(settings.Password, password)
		settings.Password = password
	} else if err := p.keepGoing(err, first); err != nil {
		return err
	}

	password, err = p.readOptionalPassword(ctx, "spec.sentinel.passwordSecretRef", spec.Sentinel.PasswordSecretRef, "")
	if err == nil {
		settings.OldSentinelPasswords = settings.OldSentinelPasswords.AfterChange(settings.SentinelPassword, password)
		settings.SentinelPassword = password
	} else if err := p.keepGoing(err, first); err != nil {
		return err
	}

	// A takeover has to go on, whatever it cannot apply yet.
	if err := p.keepGoing(p.chooseDefaultRights(first), first && settings.Isolated); err != nil {
		return err
	}
	if err := p.chooseNamedUsers(ctx); err != nil {
		return err
	}
	p.expireOldPasswords()

	// Whoever was the default user without a limit could read the internal passwords.
	if !first && settings.ClientUsers()[0].Revokes(defaultBefore) {
		settings.Rotation = settings.Rotation.Start()
	}
	return nil
}

func (p *clusterPass) readOptionalPassword(
	ctx context.Context, field string, ref *v1beta1.SecretKey, plain string,
) (string, error) {
	if ref == nil {
		return plain, nil
	}
	return p.readPassword(ctx, field, *ref)
}

// checkServersHaveUsers returns a Stall error unless the servers can do what field asks for.
func (p *clusterPass) checkServersHaveUsers(field string) error {
	if p.settings.Isolated {
		return nil
	}
	return reconciler.Stall(v1beta1.ReasonServerTooOld, field+" needs Redis 6.2 or later in every pod; "+
		"set spec.image and spec.sentinel.image, and let a takeover finish")
}

func (p *clusterPass) chooseDefaultRights(first bool) error {
	const field = "spec.defaultUser"
	given := p.cluster.Spec.DefaultUser
	disabled := given.Enabled != nil && !*given.Enabled
	if !disabled && given.Rules == "" {
		p.settings.DefaultRights = protocol.Rights{}
		return nil
	}
	if err := p.checkServersHaveUsers(field); err != nil {
		return err
	}

	rights := &p.settings.DefaultRights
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
func (p *clusterPass) chooseNamedUsers(ctx context.Context) error {
	var users []protocol.User
	for _, given := range p.cluster.Spec.Users {
		user := protocol.User{Name: given.Name}
		if at := slices.IndexFunc(p.settings.Users, func(u protocol.User) bool { return u.Name == given.Name }); at >= 0 {
			user = p.settings.Users[at]
		}

		if err := p.updateUser(ctx, &user, given); err != nil {
			return err
		}
		if user.Password != "" && len(user.Rights.Rules) > 0 {
			users = append(users, user)
		}
	}

	p.settings.Users = users
	return nil
}

func (p *clusterPass) updateUser(ctx context.Context, user *protocol.User, given v1beta1.User) error {
	field := fmt.Sprintf("spec.users[%s]", given.Name)
	// A generated password stays until another has been read in its place, so that a mistake can be undone.
	keepGenerated := true
	generatedName := p.cluster.PasswordSecretName(given.Name)
	p.SkipPruning(func(child client.Object) bool { return keepGenerated && child.GetName() == generatedName })

	if err := p.checkServersHaveUsers(field); err != nil {
		return p.keepGoing(err, false)
	}

	rules, err := parseRules(field, given.Rules)
	if err == nil {
		user.Rights.Rules = rules
	} else {
		p.ReportError(err)
	}

	var password string
	if given.PasswordSecretRef == nil {
		password, err = p.generatedPassword(ctx, field, given.Name)
	} else {
		password, err = p.readPassword(ctx, field+".passwordSecretRef", *given.PasswordSecretRef)
	}
	if err != nil {
		return p.keepGoing(err, false)
	}

	keepGenerated = given.PasswordSecretRef == nil
	user.OldPasswords = user.OldPasswords.AfterChange(user.Password, password)
	user.Password = password
	return nil
}

// oldPasswords returns the old passwords of every user, to be changed in place.
func (p *clusterPass) oldPasswords() []*protocol.OldPasswords {
	all := []*protocol.OldPasswords{&p.settings.OldPasswords, &p.settings.OldSentinelPasswords}
	for i := range p.settings.Users {
		all = append(all, &p.settings.Users[i].OldPasswords)
	}
	return all
}

func (p *clusterPass) expireOldPasswords() {
	overlap := p.overlap()
	if !p.settings.Isolated {
		// A server without users has one password.
		overlap = 0
	}

	for _, old := range p.oldPasswords() {
		*old = old.Expire(time.Now(), overlap)
	}
}

// advanceUsers records what follows once every server has the current users.
func (p *clusterPass) advanceUsers(observed observation) {
	now := time.Now().UTC().Truncate(time.Second)
	for _, old := range p.oldPasswords() {
		*old = old.Begin(now)
	}

	// A Sentinel has no say in the rules.
	members := slices.DeleteFunc(slices.Clone(observed.agents), func(agent agentState) bool {
		return !agent.answered || agent.pod.Labels[labels.Component] != build.Redis
	})
	markIfGood := func(name string, rights *protocol.Rights) {
		refused := slices.ContainsFunc(members, func(agent agentState) bool { return agent.RefusedRules[name] != "" })
		if len(members) > 0 && !refused {
			rights.LastGoodRules = rights.Rules
		}
	}

	markIfGood(protocol.DefaultUser, &p.settings.DefaultRights)
	for i := range p.settings.Users {
		user := &p.settings.Users[i]
		markIfGood(user.Name, &user.Rights)
	}
}

func (p *clusterPass) reportRefusedRules(agent agentState) {
	if len(agent.RefusedRules) > 0 && workload.Outdated(&p.members.statefulSet, agent.pod) {
		// The pod that replaces this one may have the commands that the rules name.
		p.MarkWaiting(v1beta1.ReasonRollingUpdate, podToReplaceMessage)
		return
	}

	for _, name := range slices.Sorted(maps.Keys(agent.RefusedRules)) {
		field := fmt.Sprintf("spec.users[%s]", name)
		if name == protocol.DefaultUser {
			field = "spec.defaultUser"
		}
		p.MarkStalled(v1beta1.ReasonRuleRefused,
			fmt.Sprintf("%s.rules: the server refuses them (%s); correct them", field, agent.RefusedRules[name]))
	}
}

// reportOverlap says when the last old password or CA, or TLS itself, stops working.
func (p *clusterPass) reportOverlap() {
	var latest time.Time
	for _, all := range p.oldPasswords() {
		for _, old := range *all {
			if old.Since.After(latest) {
				latest = old.Since
			}
		}
	}
	if tls := p.settings.TLS; needsOverlap(tls, time.Now()) && tls.TrustedSince.After(latest) {
		latest = tls.TrustedSince
	}
	if p.settings.TLS.LeavingSince.After(latest) {
		latest = p.settings.TLS.LeavingSince
	}

	p.cluster.Status.OverlapEndsAt = nil
	if !latest.IsZero() {
		p.cluster.Status.OverlapEndsAt = &metav1.Time{Time: latest.Add(p.overlap())}
	}
}
