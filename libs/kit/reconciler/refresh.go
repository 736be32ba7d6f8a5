package reconciler

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The kubelet refreshes a ConfigMap or Secret volume about once a minute, and at once when
// the pod changes. So a pod that is behind gets an annotation, which restarts
// nothing. The kubelet's own view of the object can lag, hence the repeats.
const (
	nudgeAnnotation = "flotilla.dev/refresh"
	nudgeInterval   = 700 * time.Millisecond
	// maxNudges ends the writes to a pod that cannot load its configuration.
	maxNudges = 6
)

// Refresh has the kubelet refresh pod's files if that is due. It reports whether the
// pod is still expected to load that version of them any moment. It is safe for
// concurrent use, and the controller's role needs the right to patch pods.
func (p *Pass) Refresh(ctx context.Context, pod *corev1.Pod, version string) (bool, error) {
	next, hurried := nextNudge(pod.Annotations[nudgeAnnotation], version, time.Now())
	if next == "" {
		return hurried, nil
	}
	nudged := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&nudged.ObjectMeta, nudgeAnnotation, next)
	if err := p.client.Patch(ctx, nudged, client.MergeFrom(pod)); client.IgnoreNotFound(err) != nil {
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
