package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// deploy takes a service as far as it can go without waiting, and returns what stops it.
// Whatever it does not reach stays as it is.
func (r *run) deploy(ctx context.Context, m *member) error {
	complete := false
	r.SkipPruning(func(child client.Object) bool {
		if child.GetLabels()[labels.Name] != m.Name {
			return false
		}
		switch child.(type) {
		case *appsv1.Deployment, *appsv1.DaemonSet, *batchv1.CronJob, *policyv1.PodDisruptionBudget, *autoscalingv2.HorizontalPodAutoscaler:
			return !m.applied
		case *corev1.Secret:
			// The old pods need their files for as long as they stay.
			return !complete
		}
		return !m.prepared
	})
	pods, err := r.Pods(ctx, m.ProcessIdentity(m.Processes[0]))
	if err != nil {
		return err
	}
	m.serving = slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return workload.PodReady(&pod) })
	running, err := r.runningImage(ctx, m)
	if err == nil {
		err = r.gather(ctx, m)
	}
	if err != nil {
		return err
	}
	backing, err := r.prepare(ctx, m)
	if err != nil {
		return err
	}
	m.prepared = true

	m.status.Image = cmp.Or(m.status.Image, running)
	if m.Steps != nil && m.status.Image != "" && m.status.Image != m.Image {
		err = r.upgrade(ctx, m)
	} else {
		err = r.install(ctx, m, running == "")
	}
	if complete = err == nil; !m.applied {
		return err
	}
	return cmp.Or(m.unreachable, backing, err)
}

// install brings about everything but a change of image.
func (r *run) install(ctx context.Context, m *member, first bool) error {
	// Of an upgrade that was given up.
	maps.DeleteFunc(m.status.Steps, func(name, _ string) bool { return strings.HasPrefix(name, upgradePrefix) })
	if err := r.runSteps(ctx, m, "", service.Always, service.Install); err != nil {
		return err
	}
	m.status.Image = m.Image
	if first {
		for _, other := range r.members {
			if condition := other.Title() + common.Ready; slices.Contains(m.After, other.Name) && !meta.IsStatusConditionTrue(r.cloud.Status.Conditions, condition) {
				return reconciler.Wait("WaitingFor"+other.Title(), fmt.Sprintf("%s needs %s; see condition %s", m.Title(), other.Title(), condition))
			}
		}
	}
	return r.rollOut(ctx, m, false)
}

// prepare applies all that the pods need. The first result is trouble with a volume,
// cache or broker, which the pods need not wait for.
func (r *run) prepare(ctx context.Context, m *member) (backing, err error) {
	if m.Check != nil {
		if err := m.Check(m.Context, m.Configuration(m.Context, m.Written)[m.ConfigFile]); err != nil {
			return nil, reconciler.Stall("InvalidSpec", fmt.Sprintf("spec.%s.%s", m.Path(), err))
		}
	}
	if m.Mounts != nil {
		if err := r.checkConfigMaps(ctx, m.Mounts(m.Context)); err != nil {
			return nil, err
		}
	}
	if m.Context.Section.Storage != nil {
		if backing, err = r.claim(ctx, m.Claim()); err != nil {
			return nil, err
		}
	}
	if err := r.provideCertificates(ctx, m); err != nil {
		return nil, err
	}
	children := m.Configs()
	if !slices.ContainsFunc(m.predecessors, func(set appsv1.DaemonSet) bool { return set.DeletionTimestamp == nil }) {
		children = append(children, m.Services()...)
	} else {
		// They lead to the predecessor's pods until ours are ready.
		r.SkipPruning(func(child client.Object) bool {
			_, isService := child.(*corev1.Service)
			return isService && child.GetLabels()[labels.Name] == m.Name
		})
	}
	if m.Context.Section.Ingress != nil {
		children = append(children, m.Ingress())
	}
	if m.Service.Service == service.Keystone {
		children = append(children, m.Admin())
	}
	for _, monitor := range m.Monitors() {
		if r.Installed(monitor) {
			children = append(children, monitor)
		}
	}
	if err := r.Apply(ctx, children...); err != nil {
		return nil, err
	}

	cacheTrouble, err := r.applyCache(ctx, m)
	if err != nil {
		return nil, err
	}
	backing = cmp.Or(backing, cacheTrouble)
	if m.Needs.Broker != "" && r.cloud.Spec.Messaging.URLSecretRef == nil {
		broker := m.Broker()
		if err := r.Apply(ctx, broker); err != nil {
			return nil, err
		}
		backing = cmp.Or(backing, reconciler.CheckChildReady("Rabbitmq", "Rabbitmq", broker))
	}
	return backing, nil
}

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get

// checkConfigMaps names what would otherwise keep a pod from starting, with only an event to say why.
func (r *run) checkConfigMaps(ctx context.Context, mounts []service.Mount) error {
	for _, mount := range mounts {
		source := mount.Source.ConfigMap
		if source == nil {
			continue
		}
		var files corev1.ConfigMap
		if err := r.Reader().Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: source.Name}, &files); client.IgnoreNotFound(err) != nil {
			return err
		}
		for _, item := range source.Items {
			if files.Data[item.Key] == "" && len(files.BinaryData[item.Key]) == 0 {
				return reconciler.Stall("FileMissing", fmt.Sprintf("there is no ConfigMap %s with a file %s; add it", source.Name, item.Key))
			}
		}
	}
	return nil
}
