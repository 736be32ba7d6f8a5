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
	refreshAnnotation = "flotilla.dev/refresh"
	refreshInterval   = 700 * time.Millisecond
	// maxRefreshes ends the writes to a pod that cannot load its configuration.
	maxRefreshes = 6
)

// RefreshVolumes makes the kubelet refresh the pod's ConfigMap and Secret volumes, if another
// attempt is due. It reports whether the pod is still expected to load that version of the files
// soon. It is safe for concurrent use. The controller's role needs the right to patch pods.
func (p *Pass) RefreshVolumes(ctx context.Context, pod *corev1.Pod, version string) (bool, error) {
	annotation, pending := nextRefreshAnnotation(pod.Annotations[refreshAnnotation], version, time.Now())
	if annotation == "" {
		return pending, nil
	}

	annotated := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&annotated.ObjectMeta, refreshAnnotation, annotation)
	err := p.client.Patch(ctx, annotated, client.MergeFrom(pod))
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("annotating pod %s: %w", pod.Name, err)
	}
	return true, nil
}

// nextRefreshAnnotation returns the annotation to write, if any, and whether the refresh is still
// pending. The annotation holds the count and the time, so that a restart does not reset them.
func nextRefreshAnnotation(last, version string, now time.Time) (next string, pending bool) {
	var lastVersion string
	var attempts, lastMillis int64
	_, err := fmt.Sscan(last, &lastVersion, &attempts, &lastMillis)
	if err != nil || lastVersion != version {
		attempts = 0
	}
	if attempts >= maxRefreshes {
		return "", false
	}

	elapsed := now.Sub(time.UnixMilli(lastMillis)).Abs()
	if attempts > 0 && elapsed < time.Duration(attempts)*refreshInterval {
		return "", true
	}
	return fmt.Sprintf("%s %d %d", version, attempts+1, now.UnixMilli()), true
}
