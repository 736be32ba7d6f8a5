package convert

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

const (
	oldRoleLabel = "redisfailovers-role"
	oldNameLabel = "redisfailovers.databases.spotahome.com/name"
	oldPartOf    = "redis-failover"

	requiredTerms  = ".requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = ".preferredDuringSchedulingIgnoredDuringExecution"
)

// selection says which of a cluster's pods a selector selects.
type selection struct {
	master, replicas, sentinels bool
}

// rewriteSelectors makes the scheduling rules that are about the old pods apply to the new ones.
func (c *conversion) rewriteSelectors(path string, settings *common.PodSettings) {
	for i, constraint := range settings.TopologySpreadConstraints {
		c.rewriteSelector(itemPath(path+".topologySpreadConstraints", i), constraint.LabelSelector)
	}

	if settings.Affinity == nil {
		return
	}
	if near := settings.Affinity.PodAffinity; near != nil {
		c.rewriteTerms(path+".affinity.podAffinity",
			near.RequiredDuringSchedulingIgnoredDuringExecution, near.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if apart := settings.Affinity.PodAntiAffinity; apart != nil {
		path += ".affinity.podAntiAffinity"
		c.noteRepelled(path+requiredTerms, apart.RequiredDuringSchedulingIgnoredDuringExecution)
		c.rewriteTerms(path,
			apart.RequiredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution)
	}
}

// noteRepelled names the terms by which the old pods keep the new ones away. No rewriting can change those.
func (c *conversion) noteRepelled(list string, terms []corev1.PodAffinityTerm) {
	for i, term := range terms {
		if c.coversOwnNamespace(term) && c.newSelection(term.LabelSelector) != (selection{}) {
			c.note(itemPath(list, i), "it also keeps the new pods apart from the old ones; "+
				"make room for both, or relax it in both resources until the cut-over")
		}
	}
}

func (c *conversion) rewriteTerms(
	path string, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm,
) {
	for i, term := range required {
		if c.coversOwnNamespace(term) {
			c.rewriteSelector(itemPath(path+requiredTerms, i), term.LabelSelector)
		}
	}
	for i, term := range preferred {
		if c.coversOwnNamespace(term.PodAffinityTerm) {
			c.rewriteSelector(itemPath(path+preferredTerms, i)+".podAffinityTerm", term.PodAffinityTerm.LabelSelector)
		}
	}
}

// coversOwnNamespace is true if that is not known.
func (c *conversion) coversOwnNamespace(term corev1.PodAffinityTerm) bool {
	return len(term.Namespaces) == 0 || term.NamespaceSelector != nil ||
		c.cluster.Namespace == "" || slices.Contains(term.Namespaces, c.cluster.Namespace)
}

// rewriteSelector changes a selector only if it treats the new pods differently from the old.
func (c *conversion) rewriteSelector(path string, selector *metav1.LabelSelector) {
	path += ".labelSelector"
	before, after := c.oldSelection(selector), c.newSelection(selector)

	switch {
	case before != after && before != (selection{}):
		*selector = c.selectorFor(before)
		c.note(path, "rewritten to select the new pods in place of the old; check it if it selected others too")
	case before != after:
		c.note(path, "carried, but it selects the new pods, and did not select the old; check it")
	case before == (selection{}) && mentionsOldOperator(selector):
		c.note(path, "carried, but it selects another RedisFailover's pods; change it when you convert that one")
	}
}

func mentionsOldOperator(selector *metav1.LabelSelector) bool {
	text := metav1.FormatLabelSelector(selector)
	return strings.Contains(text, oldPartOf) || strings.Contains(text, oldNameLabel)
}

func (c *conversion) selectorFor(pods selection) metav1.LabelSelector {
	selector := *c.identity(build.Redis).LabelSelector()
	hasMembers := pods.master || pods.replicas

	switch {
	case pods.sentinels && hasMembers:
		delete(selector.MatchLabels, labels.Component)
	case pods.sentinels:
		return *c.identity(build.Sentinel).LabelSelector()
	case !pods.replicas:
		selector.MatchLabels[v1beta1.RoleLabel] = build.Master
	case !pods.master:
		selector.MatchLabels[v1beta1.RoleLabel] = build.Replica
	}
	return selector
}

func (c *conversion) oldSelection(selector *metav1.LabelSelector) selection {
	return selection{
		master:    selects(selector, c.oldLabels("redis", "master")),
		replicas:  selects(selector, c.oldLabels("redis", "slave")),
		sentinels: selects(selector, c.oldLabels("sentinel", "")),
	}
}

func (c *conversion) newSelection(selector *metav1.LabelSelector) selection {
	return selection{
		master:    selects(selector, c.newLabels(build.Redis, build.Master)),
		replicas:  selects(selector, c.newLabels(build.Redis, build.Replica)),
		sentinels: selects(selector, c.newLabels(build.Sentinel, "")),
	}
}

func selects(selector *metav1.LabelSelector, podLabels map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(k8slabels.Set(podLabels))
}

// oldOperatorLabels returns the labels by which the old operator finds a pod. A new pod must not have them.
func (c *conversion) oldOperatorLabels(component, role string) map[string]string {
	return map[string]string{
		labels.Name:      c.sourceName,
		labels.Component: component,
		labels.PartOf:    oldPartOf,
		oldNameLabel:     c.sourceName,
		oldRoleLabel:     role,
	}
}

func (c *conversion) oldLabels(component, role string) map[string]string {
	managedBy := map[string]string{labels.ManagedBy: "redis-operator"}
	result := labels.Merge(managedBy, c.oldPodLabels, c.oldOperatorLabels(component, role))
	if role == "" {
		delete(result, oldRoleLabel)
	}
	return result
}

func (c *conversion) newLabels(component, role string) map[string]string {
	managedBy := map[string]string{labels.ManagedBy: build.Predecessor}
	result := labels.Merge(managedBy, c.podLabels(), c.identity(component).Pod())
	if role != "" {
		result[v1beta1.RoleLabel] = role
	}
	return result
}

func (c *conversion) identity(component string) labels.Identity {
	return build.Cluster{RedisCluster: &c.cluster}.Identity(component)
}
