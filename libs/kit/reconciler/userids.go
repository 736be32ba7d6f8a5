package reconciler

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// OpenShift gives each namespace a range of IDs in these annotations, and refuses pods that use others.
const (
	userRangeAnnotation  = "openshift.io/sa.scc.uid-range"
	groupRangeAnnotation = "openshift.io/sa.scc.supplemental-groups"
	// namespaceRecheck is how long they are remembered. A plain Role can let its own
	// namespace be read, but not watched.
	namespaceRecheck = time.Minute
)

// namespaceIDs are the first IDs of a namespace's ranges, or 0 if it assigns none.
type namespaceIDs struct {
	user, group int64
	readAt      time.Time
}

// useAssignedIDs replaces the default IDs of a workload's pods with those that its namespace
// assigns. It sets them explicitly, so that they also hold where the platform would fill in none.
//
// The function that it returns undoes that for a live workload that runs under the
// defaults, so that its pods are not replaced and its files keep their owner.
func (p *Pass) useAssignedIDs(ctx context.Context, child client.Object) (keep func(live client.Object), err error) {
	unchanged := func(client.Object) {}
	pod := podSpecOf(child)
	if pod == nil || userOf(pod) == 0 {
		return unchanged, nil
	}
	assigned, err := p.assignedIDs(ctx, child.GetNamespace())
	if err != nil || assigned.user == 0 {
		return unchanged, err
	}
	resource, err := runtime.DefaultUnstructuredConverter.ToUnstructured(p.resource)
	if err != nil {
		return nil, fmt.Errorf("looking for user IDs in the spec: %w", err)
	}

	spec := resource["spec"]
	defaults := pod.SecurityContext
	if specSetsID(spec, "runAsUser", defaults.RunAsUser) {
		return unchanged, nil
	}

	replaced := defaults.DeepCopy()
	replaced.RunAsUser = &assigned.user
	if !specSetsID(spec, "runAsGroup", defaults.RunAsGroup) {
		// That leaves group 0, which images for arbitrary users expect.
		replaced.RunAsGroup = nil
	}
	if !specSetsID(spec, "fsGroup", defaults.FSGroup) {
		replaced.FSGroup = &assigned.group
	}
	pod.SecurityContext = replaced

	return func(live client.Object) {
		pod.SecurityContext = replaced
		if userOf(podSpecOf(live)) == *defaults.RunAsUser && mustKeepUser(live) {
			pod.SecurityContext = defaults
		}
	}, nil
}

func (d *dependencies) assignedIDs(ctx context.Context, name string) (namespaceIDs, error) {
	known, found := d.namespaces.Load(name)
	if found && time.Since(known.readAt) < namespaceRecheck {
		return known, nil
	}
	var namespace corev1.Namespace
	err := d.reader.Get(ctx, client.ObjectKey{Name: name}, &namespace)
	// A role that was written by hand may lack the right, and then the defaults stay.
	if err != nil && !apierrors.IsForbidden(err) {
		return namespaceIDs{}, fmt.Errorf("reading namespace %s: %w", name, err)
	}
	assigned := namespaceIDs{
		user:   firstID(namespace.Annotations[userRangeAnnotation]),
		group:  firstID(namespace.Annotations[groupRangeAnnotation]),
		readAt: time.Now(),
	}
	if assigned.group == 0 {
		assigned.group = assigned.user
	}
	d.namespaces.Store(name, assigned)
	return assigned, nil
}

// firstID reads the start of ranges such as "1000/10" or "1000-1009,2000/10". It returns 0 for anything else.
func firstID(ranges string) int64 {
	end := strings.IndexAny(ranges, "/-")
	if end < 0 {
		return 0
	}
	id, err := strconv.ParseInt(ranges[:end], 10, 32)
	if err != nil {
		return 0
	}
	return id
}

// specSetsID reports whether a field of that name has the value id, anywhere in a spec. The spec
// is untyped because each kind has its pod settings in other places.
func specSetsID(spec any, field string, id *int64) bool {
	var children []any
	switch spec := spec.(type) {
	case map[string]any:
		if id != nil && spec[field] == *id {
			return true
		}
		children = slices.Collect(maps.Values(spec))
	case []any:
		children = spec
	}
	return slices.ContainsFunc(children, func(child any) bool { return specSetsID(child, field, id) })
}

// userOf returns 0 for root, and for a pod that names no user.
func userOf(pod *corev1.PodSpec) int64 {
	if pod.SecurityContext == nil {
		return 0
	}
	return ptr.Deref(pod.SecurityContext.RunAsUser, 0)
}

func podSpecOf(object client.Object) *corev1.PodSpec {
	switch object := object.(type) {
	case *appsv1.Deployment:
		return &object.Spec.Template.Spec
	case *appsv1.StatefulSet:
		return &object.Spec.Template.Spec
	case *appsv1.DaemonSet:
		return &object.Spec.Template.Spec
	case *batchv1.Job:
		return &object.Spec.Template.Spec
	case *batchv1.CronJob:
		return &object.Spec.JobTemplate.Spec.Template.Spec
	}
	return nil
}

// mustKeepUser reports whether a live workload's pods have been admitted, or cannot be changed.
func mustKeepUser(live client.Object) bool {
	switch live := live.(type) {
	case *appsv1.Deployment:
		return live.Status.Replicas > 0
	case *appsv1.StatefulSet:
		return live.Status.Replicas > 0
	case *appsv1.DaemonSet:
		return live.Status.CurrentNumberScheduled > 0
	case *batchv1.Job:
		return true
	}
	return false
}
