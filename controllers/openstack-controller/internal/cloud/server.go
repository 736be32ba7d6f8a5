package cloud

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/dbagent"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// memberRecheck is how often the members are asked while one is not ready. Their agents send no event.
const memberRecheck = 3 * time.Second

// reconcileServer runs the built-in MariaDB, unless the spec names an external server. It returns the
// admin's account, and an error if there is no point in connecting yet.
func (r Reconciler) reconcileServer(
	ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, services []*plan.Service, shared foundation,
) (mariadb.Admin, error) {
	c := service.Context{Cloud: cloud, Authority: string(shared.certifier.bundle.PEM)}
	if cloud.Spec.Database.External != nil {
		return mariadb.EnsureAdmin(ctx, pass, c)
	}

	server := mariadb.Server{
		Cloud:      cloud,
		Image:      r.serverImage(cloud),
		AgentImage: r.image(cloud, mariadb.AgentName, ""),
	}
	admin, err := mariadb.EnsureAdmin(ctx, pass, c)
	if err == nil {
		server.RootPassword = admin.Account.Password
		err = (&serverPass{Pass: pass, foundation: shared, server: server, services: services}).run(ctx)
	}
	if err != nil {
		keep(pass, plan.KeepDatabaseServer())
	}
	return admin, err
}

// serverImage leaves a single server with the image that it has, even if that could not be a member.
func (r Reconciler) serverImage(cloud *v1alpha1.OpenStack) string {
	var unfit []string
	if cloud.Spec.HighAvailability {
		unfit = append(unfit, mariadb.ImageWithoutGalera)
	}
	fallback := r.DefaultImages[mariadb.Name]
	return workload.Image(cloud, corev1.PodSpec{}, mariadb.Name, cloud.Spec.Database.Image, fallback, unfit...)
}

// serverPass is the part of a pass that concerns the built-in MariaDB.
type serverPass struct {
	store.Pass
	foundation
	server   mariadb.Server
	services []*plan.Service

	agents  *dbagent.Client
	members []mariadb.Member
}

// run returns nil if the server takes connections. A change that cannot be made yet is reported on the cloud, and the
// services go on with the server as it is.
func (p *serverPass) run(ctx context.Context) error {
	if err := p.checkClaims(ctx); err != nil {
		return err
	}
	if err := p.ensureCertificates(ctx); err != nil {
		return err
	}
	if err := p.observe(ctx); err != nil {
		return err
	}

	if err := p.apply(ctx, plan.DatabaseServer(p.server, p.members)); err != nil {
		return err
	}

	if err := mariadb.CheckServing(p.server.Cloud, p.members); err != nil {
		p.RequeueAfter(memberRecheck)
		return cmp.Or(p.startOnRequest(ctx), err)
	}
	if err := mariadb.CheckComplete(p.members); err != nil {
		p.RequeueAfter(memberRecheck)
		p.ReportError(err)
	}
	return nil
}

// checkClaims returns an error if there was data, and no member's claim is left.
func (p *serverPass) checkClaims(ctx context.Context) error {
	anyExists := false
	for _, member := range p.server.Members() {
		exists, err := p.Lookup(ctx, member, &corev1.PersistentVolumeClaim{})
		if err != nil {
			return err
		}
		anyExists = anyExists || exists
	}

	check := p.ledger.CheckServerClaim(p.services, anyExists)
	for _, db := range check.Missing {
		db.Missing = true
	}
	return check.Err
}

func (p *serverPass) ensureCertificates(ctx context.Context) error {
	if _, err := p.certifier.apply(ctx, p.Pass, p.server.Certificate()); err != nil {
		return err
	}
	secret, err := p.EnsureCertificates(ctx, p.server.Identity(), mariadb.MembersCertificate)
	if err != nil {
		return err
	}

	pair := pairIn(secret)
	if p.agents, err = dbagent.NewClient(secret.Data[certs.AuthorityKey], pair.Certificate, pair.Key); err != nil {
		return reconciler.Stall(common.ReasonSecretInvalid,
			"Secret "+secret.Name+" is damaged; delete it, and then all pods of the database")
	}
	return nil
}

func (p *serverPass) observe(ctx context.Context) error {
	for _, name := range p.server.Members() {
		id := p.server.MemberIdentity(name)
		member := mariadb.Member{Name: name, Set: &appsv1.StatefulSet{}, Report: galera.Report{Name: name}}
		if err := p.Find(ctx, id, name, member.Set); err != nil {
			return err
		}
		pods, err := p.Pods(ctx, id)
		if err != nil {
			return err
		}
		member.Pod = workload.FindPod(pods, name+"-0")
		p.members = append(p.members, member)
	}

	var group sync.WaitGroup
	for i := range p.members {
		if member := &p.members[i]; member.Pod != nil && member.Pod.Status.PodIP != "" {
			group.Go(func() { member.Report = p.agents.Report(ctx, member.Name, member.Pod.Status.PodIP) })
		}
	}
	group.Wait()
	return nil
}

// reportUnfinished says why the server is not yet as planned. Its old pods then still need their old files.
func (p *serverPass) reportUnfinished(why error) {
	keep(p.Pass, plan.KeepDatabaseServer())
	p.ReportError(why)
}

func (p *serverPass) apply(ctx context.Context, planned plan.ServerPlan) error {
	claimRefusal, err := p.ApplyClaims(ctx, planned.Claims)
	if err != nil {
		return err
	}
	if err := p.Apply(ctx, planned.Prerequisites...); err != nil {
		return err
	}
	if planned.ConfigCheck != nil {
		secrets := []string{p.server.RootPassword}
		if unchecked := runJob(ctx, p.Pass, p.server.ConfigCheckIdentity(), planned.ConfigCheck, secrets); unchecked != nil {
			p.reportUnfinished(unchecked)
			return nil
		}
	}

	for _, set := range planned.StatefulSets {
		if err := p.Apply(ctx, set); err != nil {
			return err
		}
		p.members[slices.Index(p.server.Members(), set.Name)].Set = set
	}

	switch {
	case planned.Converting:
		return p.convert(ctx)
	case slices.ContainsFunc(p.members, mariadb.Member.RestartPending):
		return p.restart(ctx)
	case claimRefusal != nil:
		p.reportUnfinished(claimRefusal)
	}
	return nil
}

// convert makes the cloud highly available once the new members are there. The next pass then restarts the single
// server as one of them.
func (p *serverPass) convert(ctx context.Context) error {
	p.RequeueAfter(memberRecheck)
	if absent := plan.CheckMayConvert(p.members); absent != nil {
		p.reportUnfinished(absent)
		return nil
	}

	p.reportUnfinished(reconciler.Wait(v1alpha1.ReasonDatabaseRestarting, "MariaDB is about to restart as a cluster"))
	layout := p.server.Cloud.Status.Layout
	layout.HighAvailability = true
	return p.layout.save(ctx, p.Pass, layout)
}

// restart deletes an outdated pod, unless a migration is running or the cluster needs it.
func (p *serverPass) restart(ctx context.Context) error {
	for _, s := range p.services {
		if err := observeStepJobs(ctx, p.Pass, s); err != nil {
			return err
		}
	}

	restart := plan.RestartServer(p.members, p.services)
	p.reportUnfinished(restart.Wait)
	p.RequeueAfter(memberRecheck)
	if restart.Delete == nil {
		return nil
	}
	return p.DeletePod(ctx, restart.Delete)
}

// startOnRequest passes the user's consent on to the member that it names.
func (p *serverPass) startOnRequest(ctx context.Context) error {
	consent := strings.TrimSpace(p.server.Cloud.Annotations[v1alpha1.StartDatabaseFromAnnotation])
	reports := mariadb.Reports(p.members)
	for _, report := range reports {
		if report.Consent() == consent && galera.MayForce(report, reports) {
			return p.agents.Force(ctx, report)
		}
	}
	return nil
}
