package topology

import (
	"fmt"

	"github.com/flotilla/flotilla/libs/apis/redis/v1alpha1"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

func waiting(reason, format string, args ...any) NotReady {
	return NotReady{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func loading(m *member) NotReady {
	return waiting(v1beta1.ReasonLoading, "pod %s is loading its data", m.Name)
}

// wanted returns the members that the spec asks for.
func (c *cluster) wanted() members {
	return c.all.where(func(m *member) bool { return m.Shard < c.Shards && m.Ordinal <= c.Replicas })
}

func (c *cluster) behind() []string {
	var names []string
	for _, m := range c.wanted() {
		if !c.isInPlace(m) {
			names = append(names, m.Name)
		}
	}
	return names
}

// checkMembers says what is wrong with the first wanted member that is not in its place.
func (c *cluster) checkMembers() NotReady {
	wanted := c.wanted()
	if m := wanted.first((*member).isSilent); m != nil {
		return waiting(v1beta1.ReasonMembersNotReady, "%s", m.problem())
	}
	if m := wanted.first((*member).isLeaving); m != nil {
		return waiting(v1beta1.ReasonMembersNotReady, "pod %s is being stopped", m.Name)
	}
	if m := wanted.first(func(m *member) bool { return m.Loading }); m != nil {
		return loading(m)
	}

	m := wanted.first(func(m *member) bool { return !c.isInPlace(m) })
	switch {
	case m == nil:
		return NotReady{}
	case c.masterOf(m) == nil || c.masterOf(m).Shard != m.Shard:
		return waiting(v1beta1.ReasonAttaching, "pod %s is being made part of shard %d", m.Name, m.Shard)
	default:
		return waiting(v1beta1.ReasonReplicaNotSynced, "pod %s is not in sync with pod %s", m.Name, c.masterOf(m).Name)
	}
}

// checkAgreement says which server does not see the cluster as it is.
func (c *cluster) checkAgreement() NotReady {
	for _, viewer := range c.answering {
		for _, m := range c.answering {
			if difference := viewer.differenceOn(m); difference != "" {
				return waiting(v1alpha1.ReasonNodesDisagree, "pod %s %s pod %s", viewer.Name, difference, m.Name)
			}
		}
		if len(viewer.Nodes) > len(c.answering) {
			return waiting(v1alpha1.ReasonNodesDisagree, "pod %s lists a node that is not a member", viewer.Name)
		}
		if viewer.Down {
			return waiting(v1alpha1.ReasonNodesDisagree, "pod %s still takes the cluster to be down", viewer.Name)
		}
	}
	return NotReady{}
}

func (m *member) differenceOn(other *member) string {
	seen := m.known[other.self.ID]
	switch {
	case !m.hasAddressOf(other):
		return "has not met"
	case !m.hasPortOf(other):
		return "does not know the port of"
	case seen.Suspected || seen.Failed || !seen.Connected:
		return "cannot reach"
	case seen.Master != other.self.Master || seen.Follows != other.self.Follows:
		return "does not know the role of"
	case seen.Slots != other.slots:
		return "disagrees on the slots of"
	default:
		return ""
	}
}

// checkService says why a cluster that is in order still refuses clients.
func (c *cluster) checkService() NotReady {
	if m := c.owners.first(func(m *member) bool { return m.Report.Fenced }); m != nil {
		return waiting(v1beta1.ReasonMasterFenced,
			"pod %s refuses writes, because it reaches neither all its replicas nor most masters", m.Name)
	}
	if m := c.wanted().first(func(m *member) bool { return !m.Ready }); m != nil {
		return waiting(v1beta1.ReasonMembersNotReady, "pod %s is not ready", m.Name)
	}
	return NotReady{}
}
