package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

const maxNameLength = 37

// toolPrefixes start the annotations that tools and the old operator keep for themselves, beyond those
// that package labels knows.
var toolPrefixes = []string{
	"config.kubernetes.io/", "fluxcd.io/", "helm.fluxcd.io/", "meta.helm.sh/", "redis-failover.freshworks.com/",
}

func checkClusterName(name string) error {
	switch {
	case len(name) > maxNameLength:
		return fmt.Errorf("a RedisCluster's name has at most %d characters", maxNameLength)
	case strings.Contains(name, "."):
		return errors.New("a RedisCluster's name has no dot")
	case len(validation.IsDNS1123Label(name)) > 0:
		return errors.New("a RedisCluster's name has only lowercase letters and digits, with dashes between them")
	default:
		return nil
	}
}

// carryName also makes sure that the names are safe in the command that the user is told to run.
func (c *conversion) carryName(chosen string) error {
	c.sourceName = take(&c.rest.Metadata.Name)
	c.cluster.Name = cmp.Or(chosen, c.sourceName)
	c.cluster.Namespace = take(&c.rest.Metadata.Namespace)

	if c.sourceName == "" {
		return errors.New("metadata.name is missing")
	}
	if len(validation.IsDNS1123Subdomain(c.sourceName)) > 0 {
		return errors.New("metadata.name is not a name that Kubernetes accepts")
	}
	if c.cluster.Namespace != "" && len(validation.IsDNS1123Label(c.cluster.Namespace)) > 0 {
		return errors.New("metadata.namespace is not a name that Kubernetes accepts")
	}
	if err := checkClusterName(c.cluster.Name); err != nil {
		return fmt.Errorf("%w; choose another with --name", err)
	}
	return nil
}

func (c *conversion) carryMetadata() {
	c.dropRecords()

	given := take(&c.rest.Metadata.Labels)
	c.oldPodLabels = c.whitelisted(given)
	c.cluster.Labels = c.withoutTracking("metadata.labels", given)
	c.cluster.Annotations = c.withoutTracking("metadata.annotations", take(&c.rest.Metadata.Annotations))
}

// dropRecords removes what the API server and kubectl have recorded about the old object. No user sets it.
func (c *conversion) dropRecords() {
	c.rest.TypeMeta = metav1.TypeMeta{}
	c.rest.Status = nil

	meta := &c.rest.Metadata
	meta.CreationTimestamp = metav1.Time{}
	meta.Generation = 0
	meta.ManagedFields = nil
	meta.ResourceVersion = ""
	meta.UID = ""
	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
}

// whitelisted returns the labels that spec.labelWhitelist lets through to the pods.
func (c *conversion) whitelisted(given map[string]string) map[string]string {
	if len(given) == 0 || len(c.rest.Spec.LabelWhitelist) == 0 {
		return given
	}

	allowed := map[string]string{}
	for i, text := range take(&c.rest.Spec.LabelWhitelist) {
		pattern, err := regexp.Compile(text)
		if err != nil {
			c.leaveOut(itemPath("spec.labelWhitelist", i), "it is no regular expression; check spec.podLabels")
			continue
		}
		for key, value := range given {
			if pattern.MatchString(key) {
				allowed[key] = value
			}
		}
	}
	c.note("spec.labelWhitelist", "applied to the pods only; the other objects get all of the cluster's labels")
	return allowed
}

// podLabels returns the labels that the new pods keep, because network policies and monitors may select by them.
func (c *conversion) podLabels() map[string]string {
	kept := maps.Clone(c.oldPodLabels)
	maps.DeleteFunc(kept, func(key, _ string) bool {
		_, setByOperator := c.oldOperatorLabels("", "")[key]
		return setByOperator || isTracking(key)
	})
	return kept
}

func (c *conversion) withoutTracking(path string, given map[string]string) map[string]string {
	kept := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if isTracking(key) {
			c.leaveOut(path+"."+key, "it belongs to a tool that manages the RedisFailover; let yours set it anew")
			continue
		}
		kept[key] = given[key]
	}

	if len(kept) == 0 {
		return nil
	}
	return kept
}

// isTracking reports whether a deployment tool marks its objects with a label or annotation. With the mark, the
// tool could prune the cluster.
func isTracking(key string) bool {
	// A child inherits every label of its parent but those.
	parent := &metav1.ObjectMeta{Labels: map[string]string{key: ""}}
	_, inherited := labels.Identity{Parent: parent}.Meta("").Labels[key]

	return !inherited || slices.ContainsFunc(toolPrefixes, func(prefix string) bool {
		return strings.HasPrefix(key, prefix)
	})
}
