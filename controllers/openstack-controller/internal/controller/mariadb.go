package controller

import (
	"cmp"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// databaseServer returns the admin's account, and an error unless the server can be tried.
func (r *run) databaseServer(ctx context.Context) (database.Account, error) {
	admin := database.Account{Address: build.DatabaseAddress(r.cloud), User: "root"}
	if external := r.cloud.Spec.Database.External; external != nil {
		values, err := r.values(ctx, external.AdminSecretName, "username", "password")
		if err == nil {
			admin.User, admin.Password = values[0], values[1]
		}
		return admin, err
	}
	server := build.MariaDB{Cloud: r.cloud, Image: r.image(build.MariaDBName, r.cloud.Spec.Database.Image)}
	values, err := r.onceValues(ctx, build.Secret(server.Identity(), build.MariaDBName, map[string]string{"password": keys.Password()}), "password")
	if err == nil {
		server.RootPassword, admin.Password = values[0], values[0]
		err = r.runMariaDB(ctx, server)
	}
	if err != nil {
		r.keepMariaDB()
	}
	return admin, err
}

func (r *run) runMariaDB(ctx context.Context, server build.MariaDB) error {
	if err := r.guardServerVolume(ctx); err != nil {
		return err
	}
	refusal, err := r.claim(ctx, server.Claim())
	if err != nil {
		return err
	}
	set := &appsv1.StatefulSet{}
	if err := cmp.Or(r.Find(ctx, server.Identity(), build.MariaDBName, set), r.Apply(ctx, server.Config(), server.Service())); err != nil {
		return err
	}
	// Once the StatefulSet has a new image or options, any eviction brings them into use.
	var untried error
	if set.Name != "" && !server.Tried(set.Spec.Template.Spec) {
		untried = r.runJob(ctx, server.TrialIdentity(), server.Trial(), []string{server.RootPassword})
	}
	if untried == nil {
		set = server.StatefulSet()
		if err := r.Apply(ctx, set); err != nil {
			return err
		}
	}
	pods, err := r.Pods(ctx, server.Identity())
	if err != nil {
		return err
	}
	ready := len(pods) == 1 && workload.PodReady(&pods[0])
	switch {
	case untried != nil:
		refusal = untried
		r.SkipPruning(func(child client.Object) bool {
			return child.GetLabels()[labels.Instance] == server.Identity().Selector[labels.Instance]
		})
	case len(pods) == 1 && (workload.Outdated(set, &pods[0]) || set.Status.ObservedGeneration < set.Generation):
		refusal = cmp.Or(r.restartMariaDB(ctx, set, &pods[0]), refusal)
		r.keepMariaDB()
	}
	// The services go on with the server as it is.
	if refusal != nil {
		r.ReportError(refusal)
	}
	if ready {
		return nil
	}
	return reconciler.CheckPods("DatabaseStarting", cmp.Or(workload.StatefulSetRolloutMessage(set, pods), "MariaDB is starting"), pods)
}

func (r *run) restartMariaDB(ctx context.Context, set *appsv1.StatefulSet, pod *corev1.Pod) error {
	for _, m := range r.members {
		pods, err := r.Pods(ctx, m.SchemaIdentity())
		if err != nil {
			return err
		}
		if workload.PodReady(pod) && slices.ContainsFunc(pods, running) {
			return reconciler.Wait("DatabaseRestarting", "MariaDB restarts once the schema step of "+m.Title()+" has ended")
		}
	}
	if workload.Outdated(set, pod) && pod.DeletionTimestamp == nil {
		if err := r.DeletePod(ctx, pod); err != nil {
			return err
		}
	}
	return reconciler.Wait("DatabaseRestarting", "MariaDB is restarting with its new settings")
}

func (r *run) keepMariaDB() {
	r.SkipPruning(func(child client.Object) bool { return child.GetLabels()[labels.Name] == build.MariaDBName })
}
