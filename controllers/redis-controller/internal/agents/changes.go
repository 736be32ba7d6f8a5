package agents

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// This file tells users of changes that no condition shows for long enough: a new password, and a setting undone.

// notePasswordSource records whether the settings have the passwords of a Secret as it is now. Several users can
// share a Secret, and one that cannot be used holds it back.
func (k *Keeper) notePasswordSource(secret *corev1.Secret, usable bool) {
	if k.passwordSources == nil {
		k.passwordSources = map[string]string{}
	}
	if version, seen := k.passwordSources[secret.Name]; seen && version == "" {
		return
	}

	k.passwordSources[secret.Name] = ""
	if usable {
		k.passwordSources[secret.Name] = secret.ResourceVersion
	}
}

// reportPasswords says that every server has the current passwords.
func (k *Keeper) reportPasswords() {
	versions := maps.Clone(k.passwordSources)
	maps.DeleteFunc(versions, func(_, version string) bool { return version == "" })
	*k.PasswordsInForce = versions

	current := map[string]string{"Sentinel": k.Settings.SentinelPassword}
	for _, user := range k.Settings.ClientUsers() {
		current["user "+user.Name] = user.Password
	}

	var changed []string
	for _, owner := range slices.Sorted(maps.Keys(current)) {
		if earlier, known := k.Memory.passwords[owner]; known && earlier != current[owner] {
			changed = append(changed, owner)
		}
	}
	k.Memory.passwords = current

	if len(changed) > 0 {
		k.Event(corev1.EventTypeNormal, v1beta1.ReasonPasswordChanged,
			"Every server accepts the new password of "+strings.Join(changed, ", "))
	}
}

// reportUndone records an event for what an agent has undone since its last report.
func (k *Keeper) reportUndone(agent State) {
	if k.Memory.undoneCounts == nil {
		k.Memory.undoneCounts = map[string]int{}
	}
	seen, known := k.Memory.undoneCounts[agent.Pod.Name]
	k.Memory.undoneCounts[agent.Pod.Name] = agent.Undone.Count
	if !known {
		// An earlier run of the controller may have reported all that there is.
		return
	}

	for _, name := range agent.Undone.Since(seen) {
		related := &corev1.ObjectReference{
			APIVersion: "v1",
			Kind:       "Pod",
			Namespace:  agent.Pod.Namespace,
			Name:       agent.Pod.Name,
			FieldPath:  name,
		}
		k.EventAbout(related, corev1.EventTypeWarning, common.ReasonRepaired,
			fmt.Sprintf("Undid a change to %s on %s; make such a change in the spec", name, agent.Pod.Name))
	}
}
