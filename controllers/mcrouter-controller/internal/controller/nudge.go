package controller

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The kubelet refreshes a ConfigMap volume about once a minute, and at once when
// the pod changes. So a router that is behind gets an annotation, which restarts
// nothing. The kubelet's own view of the ConfigMap can lag, hence the repeats.
const (
	nudgeAnnotation = "flotilla.dev/refresh"
	nudgeInterval   = 700 * time.Millisecond
	// maxNudges ends the writes to a pod that cannot load its configuration.
	maxNudges = 6
)

// nudge has the kubelet refresh pod's files if that is due. It reports whether the
// pod is still expected to load the ConfigMap of that version any moment.
func nudge(ctx context.Context, cluster client.Client, pod *corev1.Pod, version string) (bool, error) {
	next, hurried := nextNudge(pod.Annotations[nudgeAnnotation], version, time.Now())
	if next == "" {
		return hurried, nil
	}
	nudged := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&nudged.ObjectMeta, nudgeAnnotation, next)
	if err := cluster.Patch(ctx, nudged, client.MergeFrom(pod)); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("annotating pod %s: %w", pod.Name, err)
	}
	return true, nil
}

// nextNudge returns the annotation to write, if any. The count and time are kept
// in it, so that a restarted controller does not begin again.
func nextNudge(last, version string, now time.Time) (next string, hurried bool) {
	var lastVersion string
	var count, millis int64
	if _, err := fmt.Sscan(last, &lastVersion, &count, &millis); err != nil || lastVersion != version {
		count = 0
	}
	switch {
	case count >= maxNudges:
		return "", false
	case count > 0 && now.Sub(time.UnixMilli(millis)).Abs() < time.Duration(count)*nudgeInterval:
		return "", true
	}
	return fmt.Sprintf("%s %d %d", version, count+1, now.UnixMilli()), true
}
