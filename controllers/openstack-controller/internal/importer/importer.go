// Package importer turns openstack-operator's ConfigMap, operator-config, into an OpenStack resource
// and keeps that up to date. The ConfigMap does not own the cloud, so deleting it deletes nothing.
//
// Start at [Register]. Package document parses the ConfigMap.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

const (
	// sourceLabel marks the objects that were made from the ConfigMap.
	sourceLabel = "flotilla.dev/source"
	// adminSecret passes the controller's OS_PASSWORD on to the cloud.
	adminSecret = "operator-admin"
	eventAction = "Import"
)

var errNotImported = fmt.Errorf(
	"OpenStack %[1]s in namespace %[1]s was not made from this ConfigMap; delete one of the two", document.CloudName)

type importer struct {
	key        client.ObjectKey
	configMaps client.Reader
	applier    apply.Applier
	recorder   events.EventRecorder
	getenv     func(string) string
	// lastFault keeps an event from being repeated while there is no cloud to record the fault on.
	lastFault string
}

func (i *importer) reconcile(ctx context.Context) error {
	configMap := &corev1.ConfigMap{}
	err := i.configMaps.Get(ctx, i.key, configMap)
	if apierrors.IsNotFound(err) {
		return i.recordFault(ctx, nil, "")
	}
	if err != nil {
		return fmt.Errorf("reading ConfigMap %s: %w", i.key, err)
	}

	parsed, err := document.FromConfigMap(configMap)
	if err != nil {
		return i.recordFault(ctx, configMap, err.Error())
	}

	err = i.applyCloud(ctx, configMap, parsed)
	if apply.IsRefused(err) || errors.Is(err, errNotImported) {
		return i.recordFault(ctx, configMap, err.Error())
	}
	if err != nil {
		return err
	}
	return i.recordFault(ctx, configMap, "")
}

func (i *importer) applyCloud(ctx context.Context, configMap *corev1.ConfigMap, parsed document.Parsed) error {
	cloud := parsed.Cloud
	cloud.Labels = map[string]string{sourceLabel: document.ConfigMapName}
	warnings := shorten(strings.Join(parsed.Warnings, "; "))
	if warnings != "" {
		cloud.Annotations = map[string]string{warningsAnnotation: warnings}
	}
	i.defaultFromEnvironment(&cloud.Spec)

	password := i.getenv("OS_PASSWORD")
	if password != "" && cloud.Spec.Admin.PasswordSecretRef == nil {
		cloud.Spec.Admin.PasswordSecretRef = &v1alpha1.SecretKey{Name: adminSecret}
		if _, err := i.apply(ctx, passwordSecret(cloud, password)); err != nil {
			return err
		}
	}

	reason, err := i.apply(ctx, cloud)
	if err != nil {
		return err
	}
	if reason.Cause == "" {
		// Nothing changed.
		return nil
	}

	i.recorder.Eventf(configMap, cloud, corev1.EventTypeNormal, common.ReasonApplied, eventAction,
		"Applied to OpenStack %s/%s", cloud.Namespace, cloud.Name)
	if warnings != "" {
		i.recorder.Eventf(configMap, cloud, corev1.EventTypeWarning, v1alpha1.ReasonKeysIgnored, eventAction, "%s", warnings)
	}
	return nil
}

// defaultFromEnvironment fills in what openstack-operator took from its own OS_* variables.
func (i *importer) defaultFromEnvironment(spec *v1alpha1.OpenStackSpec) {
	spec.Region = cmp.Or(spec.Region, v1alpha1.IdentityName(i.getenv("OS_REGION_NAME")))
	spec.Admin.Username = cmp.Or(spec.Admin.Username, v1alpha1.IdentityName(i.getenv("OS_USERNAME")))
	spec.Admin.ProjectName = cmp.Or(spec.Admin.ProjectName, v1alpha1.IdentityName(i.getenv("OS_PROJECT_NAME")))
	service.DefaultPublicAuthURL(spec, i.getenv("OS_AUTH_URL"))
}

func passwordSecret(cloud *v1alpha1.OpenStack, password string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cloud.Namespace,
			Name:      adminSecret,
			Labels: map[string]string{
				sourceLabel:       document.ConfigMapName,
				labels.Controller: build.Name,
				labels.Resource:   cloud.Name,
			},
		},
		Data: map[string][]byte{"password": []byte(password)},
	}
}

// apply creates the object's namespace if that is missing. It never overwrites an object that was
// not made from the ConfigMap.
func (i *importer) apply(ctx context.Context, object client.Object) (apply.Reason, error) {
	reason, err := i.applier.Apply(ctx, object, checkImported)
	if !apierrors.IsNotFound(err) {
		return reason, err
	}

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
	if err := i.applier.Client.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return reason, fmt.Errorf("creating namespace %s: %w", namespace.Name, err)
	}
	return i.applier.Apply(ctx, object, checkImported)
}

func checkImported(live client.Object) error {
	if !isImported(live) {
		return errNotImported
	}
	return nil
}

func isImported(object client.Object) bool {
	return object.GetLabels()[sourceLabel] == document.ConfigMapName
}
