package importer

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// Only the cloud's own reconciler writes its status. So the importer leaves its findings in these
// annotations, and that reconciler calls SetCondition.
const (
	faultAnnotation    = "flotilla.dev/config-fault"
	warningsAnnotation = "flotilla.dev/config-warnings"
)

// SetCondition sets ConfigAccepted on a cloud that was made from the ConfigMap, and removes it from any other.
func SetCondition(pass *reconciler.Pass, cloud *v1alpha1.OpenStack) {
	if !isImported(cloud) {
		meta.RemoveStatusCondition(&cloud.Status.Conditions, v1alpha1.ConfigAccepted)
		return
	}

	fault := cloud.Annotations[faultAnnotation]
	if fault == "" {
		pass.SetCondition(v1alpha1.ConfigAccepted, true, v1alpha1.ReasonAccepted, cloud.Annotations[warningsAnnotation])
		return
	}
	message := fmt.Sprintf("the cloud stays as it was until ConfigMap %s is corrected: %s", document.ConfigMapName, fault)
	pass.SetCondition(v1alpha1.ConfigAccepted, false, v1alpha1.ReasonInvalidConfig, message)
}

// recordFault puts a fault on the cloud, and sends an event if it differs from the last one. An empty
// fault removes the last one.
func (i *importer) recordFault(ctx context.Context, configMap *corev1.ConfigMap, fault string) error {
	fault = shorten(fault)

	cloud := &v1alpha1.OpenStack{}
	key := client.ObjectKey{Namespace: document.CloudName, Name: document.CloudName}
	if err := i.applier.Reader.Get(ctx, key, cloud); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading OpenStack %s: %w", key, err)
	}

	previous := i.lastFault
	if isImported(cloud) {
		previous = cloud.Annotations[faultAnnotation]
		if err := i.annotateFault(ctx, cloud, fault); err != nil {
			return err
		}
	}

	i.lastFault = fault
	if fault != "" && fault != previous {
		i.recorder.Eventf(configMap, nil, corev1.EventTypeWarning, v1alpha1.ReasonInvalidConfig, eventAction, "%s", fault)
	}
	return nil
}

func (i *importer) annotateFault(ctx context.Context, cloud *v1alpha1.OpenStack, fault string) error {
	if cloud.Annotations[faultAnnotation] == fault {
		return nil
	}

	annotated := cloud.DeepCopy()
	if fault == "" {
		delete(annotated.Annotations, faultAnnotation)
	} else {
		metav1.SetMetaDataAnnotation(&annotated.ObjectMeta, faultAnnotation, fault)
	}

	err := i.applier.Client.Patch(ctx, annotated, client.MergeFrom(cloud))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("annotating OpenStack %s: %w", cloud.Name, err)
	}
	return nil
}

// shorten puts text on one line that fits into an event.
func shorten(text string) string {
	const maxBytes = 900
	if len(text) > maxBytes {
		text = text[:maxBytes]
	}
	text = strings.ReplaceAll(text, "\n", "; ")
	return strings.ToValidUTF8(text, "")
}
