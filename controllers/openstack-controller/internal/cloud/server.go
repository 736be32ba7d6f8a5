package cloud

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// reconcileServer runs the built-in MariaDB, unless the spec names an external server. It returns the
// admin's account, and an error if there is no point in connecting yet.
func (r Reconciler) reconcileServer(
	ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, services []*plan.Service, ledger *storedLedger,
) (mariadb.Admin, error) {
	if cloud.Spec.Database.External != nil {
		return mariadb.EnsureAdmin(ctx, pass, cloud)
	}

	image := r.image(cloud, mariadb.Name, cloud.Spec.Database.Image)
	admin, err := mariadb.EnsureAdmin(ctx, pass, cloud)
	if err == nil {
		server := mariadb.Server{Cloud: cloud, Image: image, RootPassword: admin.Account.Password}
		err = runServer(ctx, pass, server, services, ledger)
	}
	if err != nil {
		keep(pass, plan.KeepDatabaseServer())
	}
	return admin, err
}

// runServer returns nil if the built-in server is ready. A change that cannot be made yet is reported on
// the cloud, and the services go on with the server as it is.
func runServer(
	ctx context.Context, pass store.Pass, server mariadb.Server, services []*plan.Service, ledger *storedLedger,
) error {
	if err := checkServerClaim(ctx, pass, services, ledger); err != nil {
		return err
	}
	live := &appsv1.StatefulSet{}
	if err := pass.Find(ctx, server.Identity(), mariadb.Name, live); err != nil {
		return err
	}
	planned := plan.DatabaseServer(server, live)

	claimRefusal, err := pass.ApplyClaim(ctx, planned.Claim)
	if err != nil {
		return err
	}
	if err := pass.Apply(ctx, planned.Prerequisites...); err != nil {
		return err
	}

	var checkErr error
	if planned.ConfigCheck != nil {
		checkErr = runJob(ctx, pass, server.ConfigCheckIdentity(), planned.ConfigCheck, []string{server.RootPassword})
	}
	if checkErr == nil {
		live = planned.StatefulSet
		if err := pass.Apply(ctx, live); err != nil {
			return err
		}
	}

	pods, err := pass.Pods(ctx, server.Identity())
	if err != nil {
		return err
	}
	switch {
	case checkErr != nil:
		keep(pass, planned.KeepUntilChecked)
		pass.ReportError(checkErr)
	case mariadb.RestartPending(live, pods):
		// The old pod needs its old files.
		keep(pass, plan.KeepDatabaseServer())
		pass.ReportError(restartServer(ctx, pass, live, &pods[0], services))
	case claimRefusal != nil:
		pass.ReportError(claimRefusal)
	}
	return mariadb.CheckReady(live, pods)
}

func checkServerClaim(ctx context.Context, pass store.Pass, services []*plan.Service, ledger *storedLedger) error {
	exists, err := pass.Lookup(ctx, mariadb.Name, &corev1.PersistentVolumeClaim{})
	if err != nil {
		return err
	}

	check := ledger.CheckServerClaim(services, exists)
	for _, db := range check.Missing {
		db.Missing = true
	}
	return check.Err
}

// restartServer deletes the server's outdated pod, unless a migration is running. It returns a Wait error on
// success.
func restartServer(
	ctx context.Context, pass store.Pass, set *appsv1.StatefulSet, pod *corev1.Pod, services []*plan.Service,
) error {
	for _, s := range services {
		if err := observeStepJobs(ctx, pass, s); err != nil {
			return err
		}
	}

	restart := plan.RestartServer(set, pod, services)
	if restart.DeletePod {
		if err := pass.DeletePod(ctx, pod); err != nil {
			return err
		}
	}
	return restart.Wait
}
