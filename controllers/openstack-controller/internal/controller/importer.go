package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimecontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/document"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/sentry"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/apply"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups="",resources=configmaps,resourceNames=operator-config,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=create

const (
	// sourceLabel marks the cloud that the ConfigMap was turned into.
	sourceLabel = "flotilla.dev/source"
	// The importer leaves these on the cloud, whose own loop alone writes its status.
	faultAnnotation   = "flotilla.dev/config-fault"
	warningAnnotation = "flotilla.dev/config-warnings"
	configAccepted    = "ConfigAccepted"
	// adminSecret passes OS_PASSWORD on to the cloud.
	adminSecret = "operator-admin"
)

// importer turns the predecessor's ConfigMap into an OpenStack. The ConfigMap owns nothing.
type importer struct {
	key        client.ObjectKey
	configMaps client.Reader
	applier    apply.Applier
	recorder   events.EventRecorder
	getenv     func(string) string
	// refused is the last fault that was reported, while there is no cloud to note it on.
	refused string
}

func registerImporter(ctx context.Context, mgr manager.Manager, getenv func(string) string, reporter *sentry.Reporter) error {
	key := client.ObjectKey{Namespace: cmp.Or(getenv("OPERATOR_NAMESPACE"), metav1.NamespaceDefault), Name: document.ConfigMapName}
	named := fields.OneTermEqualSelector("metadata.name", key.Name)
	err := cmp.Or(
		mgr.GetAPIReader().List(ctx, &corev1.ConfigMapList{}, client.InNamespace(key.Namespace), client.MatchingFieldsSelector{Selector: named}),
		mgr.GetAPIReader().List(ctx, &v1alpha1.OpenStackList{}, client.InNamespace(document.CloudName), client.Limit(1)))
	if apierrors.IsForbidden(err) {
		log.FromContext(ctx).Info("Not reading the ConfigMap, which needs both its namespace and the cloud's to be watched", "configMap", key, "cloud", document.CloudName)
		return nil
	}
	if err != nil {
		return fmt.Errorf("looking for ConfigMap %s: %w", key, err)
	}
	// The shared cache holds only what has the controller's label.
	configMaps, err := cache.New(mgr.GetConfig(), cache.Options{
		Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient(),
		DefaultNamespaces: map[string]cache.Config{key.Namespace: {FieldSelector: named}},
	})
	if err != nil {
		return err
	}
	i := &importer{
		key: key, configMaps: configMaps, getenv: getenv, recorder: mgr.GetEventRecorder(build.Name + "-controller"),
		applier: apply.Applier{Client: mgr.GetClient(), Reader: mgr.GetAPIReader()},
	}
	runner, err := runtimecontroller.New(key.Name, mgr, runtimecontroller.Options{
		SkipNameValidation: new(true),
		Reconciler: reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			return reconcile.Result{}, reporter.Trace(ctx, "ConfigMap", key.String(), i.reconcile)
		}),
	})
	if err != nil {
		return err
	}
	queue := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		if object.GetName() != key.Name && object.GetNamespace() != document.CloudName {
			return nil
		}
		return []reconcile.Request{{NamespacedName: key}}
	})
	return errors.Join(mgr.Add(configMaps),
		runner.Watch(source.Kind[client.Object](configMaps, &corev1.ConfigMap{}, queue)),
		runner.Watch(source.Kind[client.Object](mgr.GetCache(), &v1alpha1.OpenStack{}, queue)))
}

var errNotImported = fmt.Errorf("OpenStack %[1]s in namespace %[1]s was not made from this ConfigMap; delete one of the two", document.CloudName)

func (i *importer) reconcile(ctx context.Context) error {
	var configMap corev1.ConfigMap
	if err := i.configMaps.Get(ctx, i.key, &configMap); apierrors.IsNotFound(err) {
		return i.noteFault(ctx, nil, "")
	} else if err != nil {
		return err
	}
	parsed, err := document.FromConfigMap(&configMap)
	if err != nil {
		return i.noteFault(ctx, &configMap, err.Error())
	}

	cloud := parsed.Cloud
	cloud.Labels = map[string]string{sourceLabel: document.ConfigMapName}
	warnings := shorten(strings.Join(parsed.Warnings, "; "))
	if warnings != "" {
		cloud.Annotations = map[string]string{warningAnnotation: warnings}
	}
	objects := append(i.inheritAdmin(cloud), cloud)
	for _, object := range objects {
		reason, err := i.apply(ctx, object)
		switch {
		case apply.IsRefused(err) || errors.Is(err, errNotImported):
			return i.noteFault(ctx, &configMap, err.Error())
		case err != nil:
			return err
		case object == cloud && reason.Cause != "":
			i.recorder.Eventf(&configMap, cloud, corev1.EventTypeNormal, "Applied", "Import", "Applied to OpenStack %s/%s", cloud.Namespace, cloud.Name)
			if warnings != "" {
				i.recorder.Eventf(&configMap, cloud, corev1.EventTypeWarning, "KeysIgnored", "Import", "%s", warnings)
			}
		}
	}
	return i.noteFault(ctx, &configMap, "")
}

// inheritAdmin fills in the admin as the predecessor did, from its own OS_* variables. It
// returns the Secret that this needs.
func (i *importer) inheritAdmin(cloud *v1alpha1.OpenStack) []client.Object {
	spec := &cloud.Spec
	spec.Region = cmp.Or(spec.Region, v1alpha1.IdentityName(i.getenv("OS_REGION_NAME")))
	spec.Admin.Username = cmp.Or(spec.Admin.Username, v1alpha1.IdentityName(i.getenv("OS_USERNAME")))
	spec.Admin.ProjectName = cmp.Or(spec.Admin.ProjectName, v1alpha1.IdentityName(i.getenv("OS_PROJECT_NAME")))
	if spec.Keystone != nil {
		spec.Keystone.PublicURL = cmp.Or(spec.Keystone.PublicURL, i.getenv("OS_AUTH_URL"))
	}
	password := i.getenv("OS_PASSWORD")
	if password == "" || spec.Admin.PasswordSecretRef != nil {
		return nil
	}
	spec.Admin.PasswordSecretRef = &v1alpha1.SecretKey{Name: adminSecret}
	return []client.Object{&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: cloud.Namespace, Name: adminSecret, Labels: map[string]string{
			sourceLabel: document.ConfigMapName, labels.Controller: build.Name, labels.Resource: cloud.Name,
		}},
		Data: map[string][]byte{"password": []byte(password)},
	}}
}

func (i *importer) apply(ctx context.Context, object client.Object) (apply.Reason, error) {
	admit := func(live client.Object) error {
		if live.GetLabels()[sourceLabel] != document.ConfigMapName {
			return errNotImported
		}
		return nil
	}
	reason, err := i.applier.Apply(ctx, object, admit)
	if !apierrors.IsNotFound(err) {
		return reason, err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
	if err := i.applier.Client.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return reason, fmt.Errorf("creating namespace %s: %w", namespace.Name, err)
	}
	return i.applier.Apply(ctx, object, admit)
}

// noteFault reports a fault once, or withdraws the last one if there is none.
func (i *importer) noteFault(ctx context.Context, configMap *corev1.ConfigMap, fault string) error {
	fault = shorten(fault)
	var cloud v1alpha1.OpenStack
	if err := i.applier.Reader.Get(ctx, client.ObjectKey{Namespace: document.CloudName, Name: document.CloudName}, &cloud); client.IgnoreNotFound(err) != nil {
		return err
	}
	reported := i.refused
	if cloud.Labels[sourceLabel] == document.ConfigMapName {
		if reported = cloud.Annotations[faultAnnotation]; reported != fault {
			noted := cloud.DeepCopy()
			if metav1.SetMetaDataAnnotation(&noted.ObjectMeta, faultAnnotation, fault); fault == "" {
				delete(noted.Annotations, faultAnnotation)
			}
			if err := i.applier.Client.Patch(ctx, noted, client.MergeFrom(&cloud)); err != nil {
				return client.IgnoreNotFound(err)
			}
		}
	}
	if i.refused = fault; fault != "" && fault != reported {
		i.recorder.Eventf(configMap, nil, corev1.EventTypeWarning, "InvalidConfig", "Import", "%s", fault)
	}
	return nil
}

// shorten fits text into an event, on one line.
func shorten(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), 900)], "\n", "; "), "")
}

// reportImport turns what the importer noted into a condition.
func reportImport(pass *reconciler.Pass, cloud *v1alpha1.OpenStack) {
	switch fault := cloud.Annotations[faultAnnotation]; {
	case cloud.Labels[sourceLabel] != document.ConfigMapName:
		meta.RemoveStatusCondition(&cloud.Status.Conditions, configAccepted)
	case fault != "":
		pass.SetCondition(configAccepted, false, "InvalidConfig", "the cloud stays as it was until ConfigMap "+document.ConfigMapName+" is corrected: "+fault)
	default:
		pass.SetCondition(configAccepted, true, "Accepted", cloud.Annotations[warningAnnotation])
	}
}
