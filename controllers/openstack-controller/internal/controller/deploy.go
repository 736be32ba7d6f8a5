package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// deploy takes a service as far as it can go without waiting, and returns what stops it.
// Whatever it does not reach stays as it is.
func (r *run) deploy(ctx context.Context, m *member) error {
	pods, err := r.Pods(ctx, m.Identity(m.Processes[0].Name))
	m.serving = slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return workload.PodReady(&pod) })
	if err == nil {
		err = r.gather(ctx, m)
	}
	var backing error
	if err == nil {
		backing, err = r.prepare(ctx, m)
	}
	if err != nil {
		r.keepAll(m.Name)
		return err
	}

	workloads := m.Workloads()
	if err = r.runSteps(ctx, m); err == nil {
		err = r.Apply(ctx, workloads...)
	}
	var rolling error
	r.Keep(func(child client.Object) bool {
		switch ours := child.GetLabels()[labels.Name] == m.Name; child.(type) {
		case *appsv1.Deployment, *batchv1.CronJob, *policyv1.PodDisruptionBudget:
			return ours && err != nil
		case *corev1.Secret:
			// The old pods need their files for as long as they stay.
			return ours && cmp.Or(err, rolling) != nil
		}
		return false
	})
	if err != nil {
		return err
	}

	for i, process := range m.Processes {
		pods, err := r.Pods(ctx, m.Identity(process.Name))
		if deployment, ok := workloads[i].(*appsv1.Deployment); ok {
			rolling = cmp.Or(rolling, err, podTrouble("RollingOut", workload.DeploymentTrouble(deployment, pods), pods))
		}
	}
	return cmp.Or(m.unreachable, backing, rolling)
}

// prepare applies all that the pods need. The first result is trouble with a volume,
// cache or broker, which the pods need not wait for.
func (r *run) prepare(ctx context.Context, m *member) (backing, err error) {
	if m.Check != nil {
		if err := m.Check(m.Context, m.Configuration(m.Context, m.Written)[m.ConfigFile]); err != nil {
			return nil, reconciler.Stall("InvalidSpec", fmt.Sprintf("spec.%s.%s", m.Name, err))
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
	children := append(m.Network(), m.Config())
	if m.Service.Service == service.Keystone {
		children = append(children, m.Admin())
	}
	if err := r.Apply(ctx, children...); err != nil {
		return nil, err
	}

	switch cache := m.Cache(); {
	case cache == nil:
	case !r.Installed(cache):
		backing = reconciler.Stall("CacheNotInstalled", "the Memcached CRD is missing; install memcached-controller and mcrouter-controller, or set spec.cache.servers")
	default:
		if err := r.Apply(ctx, cache); err != nil {
			return nil, err
		}
		backing = cmp.Or(backing, childTrouble("Memcached", cache))
	}
	if m.Needs.Messaging && r.cloud.Spec.Messaging.URLSecretRef == nil {
		broker := m.Broker()
		if err := r.Apply(ctx, broker); err != nil {
			return nil, err
		}
		backing = cmp.Or(backing, childTrouble("Rabbitmq", broker))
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
