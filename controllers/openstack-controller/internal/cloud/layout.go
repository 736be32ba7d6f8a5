package cloud

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// The Secret that stores status.layout. It has no owner, because the layout describes the data, which outlives the
// resource.
const (
	layoutSecret = "flotilla-layout"
	layoutKey    = "layout.json"
)

// storedLayout is the Secret from which each pass fills in status.layout.
type storedLayout struct {
	cloud  *v1alpha1.OpenStack
	secret *corev1.Secret
}

// openLayout puts the layout into status. For a new cloud, it stores that before anything else is created.
func openLayout(
	ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, services []*plan.Service,
) (*storedLayout, error) {
	identity := build.Identity(cloud, build.Name, layoutSecret)
	stored := &storedLayout{cloud: cloud, secret: build.Secret(identity, layoutSecret, nil)}
	// This bypasses the informer cache, which might not know yet about the last step.
	if err := pass.Reader().Get(ctx, pass.Key(layoutSecret), stored.secret); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", layoutSecret, err)
	}

	layout := &cloud.Status.Layout
	if stored.secret.ResourceVersion != "" {
		var read v1alpha1.Layout
		if err := json.Unmarshal(stored.secret.Data[layoutKey], &read); err != nil || read.TLS == "" {
			return nil, reconciler.Stall(common.ReasonSecretInvalid,
				"Secret "+layoutSecret+" is damaged; delete it, and it is made again from status.layout")
		}
		*layout = read
	} else if layout.TLS == "" {
		hasRun, err := hasRunBefore(ctx, pass, services)
		if err != nil {
			return nil, err
		}
		*layout = v1alpha1.Layout{TLS: v1alpha1.TLSOff}
		if !hasRun {
			*layout = plan.NewLayout(cloud, services)
		}
	}

	// The Secret comes first, so that nothing is built on a step that a crash could undo.
	next := plan.BeginChanges(cloud, services)
	if next != *layout || stored.secret.ResourceVersion == "" {
		if err := stored.save(ctx, pass, next); err != nil {
			return nil, err
		}
	}
	*layout = next
	return stored, nil
}

// hasRunBefore reports whether the namespace has had a cloud with no recorded layout, such as the predecessor's.
func hasRunBefore(ctx context.Context, pass store.Pass, services []*plan.Service) (bool, error) {
	for _, s := range services {
		// An entry in status alone could be from a first pass that failed before this point.
		if s.Status.Image != "" || len(s.Status.Steps) > 0 || len(s.Predecessors) > 0 {
			return true, nil
		}
		for _, db := range s.Databases {
			if leftover, err := isOurSecret(ctx, pass, db.LoginSecret()); leftover || err != nil {
				return leftover, err
			}
			if found, err := pass.Lookup(ctx, mariadb.LegacyService(db.Database), &corev1.Service{}); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}

// save stores the layout for the next pass, which the write brings about. This pass keeps the one that it began with,
// so that all its parts agree.
func (l *storedLayout) save(ctx context.Context, pass store.Pass, layout v1alpha1.Layout) error {
	// Encoding this type cannot fail.
	encoded, _ := json.Marshal(layout)
	l.secret.Data = map[string][]byte{layoutKey: encoded}
	return pass.WriteSecret(ctx, l.secret)
}

// advance takes the next step towards the spec if the cloud has settled, and reports what is left.
func (l *storedLayout) advance(ctx context.Context, pass store.Pass, services []*plan.Service) error {
	cloud := l.cloud
	unfinished := plan.CheckLayout(cloud, services)
	reportLayout(pass, cloud, services)

	if next := plan.NextLayout(cloud, services); next != cloud.Status.Layout && !pass.Waiting() {
		err := checkNoneStopping(ctx, pass)
		if err == nil {
			err = l.save(ctx, pass, next)
		}
		if reconciler.IsFailure(err) {
			return err
		}
		unfinished = cmp.Or(err, unfinished)
	}

	if unfinished != nil {
		pass.ReportError(unfinished)
	}
	return nil
}

// checkNoneStopping returns a Wait error while a pod that has been replaced is still finishing its work, with its old
// settings. It looks at the pods of the named services, or at all if none is named.
func checkNoneStopping(ctx context.Context, pass store.Pass, services ...string) error {
	var pods corev1.PodList
	if err := pass.Client().List(ctx, &pods, client.InNamespace(pass.Namespace)); err != nil {
		return fmt.Errorf("listing the cloud's pods: %w", err)
	}

	var stopping []string
	for _, pod := range pods.Items {
		counts := len(services) == 0 || slices.Contains(services, pod.Labels[labels.Name])
		if counts && pod.DeletionTimestamp != nil {
			stopping = append(stopping, pod.Name)
		}
	}
	if len(stopping) == 0 {
		return nil
	}
	return reconciler.Wait(v1alpha1.ReasonRollingOut, fmt.Sprintf(
		"the next step waits for pod %s to stop; if its node is gone for good, delete the Node", slices.Min(stopping)))
}

func reportLayout(pass store.Pass, cloud *v1alpha1.OpenStack, services []*plan.Service) {
	set := func(condition string, verdict plan.Verdict) {
		pass.SetCondition(condition, verdict.IsTrue, verdict.Reason, verdict.Message)
	}

	set(v1alpha1.Encrypted, plan.Encrypted(cloud, services))
	if cloud.Spec.HighAvailability || cloud.Status.Layout.HighAvailability {
		set(v1alpha1.HighlyAvailable, plan.HighlyAvailable(cloud, services))
	} else {
		meta.RemoveStatusCondition(&cloud.Status.Conditions, v1alpha1.HighlyAvailable)
	}
}
