package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// recheck is how soon a failed API, or an edit to a Secret of the user's, is noticed.
// Neither sends an event.
const recheck = 15 * time.Second

// run is one pass over a cloud.
type run struct {
	*controller
	store
	cloud   *v1alpha1.OpenStack
	memory  *memory
	members []*member
	ledger  *ledger
}

// member is one service of the cloud, and what the pass has learnt about it.
type member struct {
	build.Service
	status *v1alpha1.ServiceStatus
	// enrolled says that status had the service before this pass.
	enrolled bool

	databases []*schema
	// unreachable says why those cannot be used.
	unreachable error
	// predecessors are the DaemonSets that its Deployments replace.
	predecessors []appsv1.DaemonSet

	// prepared says that all that the pods need is in place, and applied that the workloads are.
	prepared, applied bool
	// migrating says that a step may be changing its schema.
	migrating bool
	// nodes holds the node of each pod, by process.
	nodes map[string][]string
	// serving is true when a pod of its main API is Ready.
	serving bool
	// trouble is the first thing found in the way of its condition.
	trouble error
	// secrets are kept out of messages.
	secrets []string
}

func (m *member) note(trouble error) { m.trouble = cmp.Or(m.trouble, trouble) }

// startOver has the steps run as for a new database.
func (m *member) startOver() {
	m.status.Steps, m.status.Populated = nil, false
	if m.status.Image != "" {
		m.status.Image = m.Image
	}
}

// describe is the message of a service that works.
func (m *member) describe() string {
	parts := []string{m.Title() + " runs"}
	if m.HasAPI() {
		parts[0] = m.Title() + " answers at " + m.status.URL
	}
	for _, process := range m.Processes {
		if process.Node != nil && len(m.nodes[process.Name]) == 0 {
			parts = append(parts, "no node is picked for "+process.Name+", see spec.nodes")
		}
	}
	if m.Remark != nil && m.Remark(m.Context) != "" {
		parts = append(parts, m.Remark(m.Context))
	}
	return strings.Join(parts, "; ")
}

func (c *controller) reconcileCloud(ctx context.Context, pass *reconciler.Pass, cloud *v1alpha1.OpenStack) error {
	pass.RequeueAfter(recheck)
	reportImport(pass, cloud)
	err := checkAlone(ctx, pass, cloud)
	if faults := service.Validate(&cloud.Spec); len(faults) > 0 {
		err = reconciler.Stall("InvalidSpec", "spec."+faults[0].Error())
	}
	if err != nil {
		for _, condition := range cloud.Status.Conditions {
			if condition.Type != common.Ready && strings.HasSuffix(condition.Type, common.Ready) {
				pass.SetUnknown(condition.Type, "NotChecked", "see condition Ready")
			}
		}
		return err
	}
	r := &run{controller: c, store: store{pass, cloud.Namespace}, cloud: cloud, memory: c.memoryOf(cloud)}
	r.enrol()

	if err := r.findPredecessors(ctx); err != nil {
		return err
	}
	if err := r.readLedger(ctx); err != nil {
		return err
	}
	if err := r.openDatabases(ctx); err != nil {
		return err
	}
	for _, m := range r.members {
		if m.lostData() {
			m.note(m.unreachable)
		}
		if err := r.guardVolume(ctx, m); err != nil {
			m.note(err)
			r.SkipPruning(func(child client.Object) bool { return child.GetLabels()[labels.Name] == m.Name })
			continue
		}
		m.note(r.deploy(ctx, m))
	}
	r.registerAndProve(ctx)
	// After a move to an outside server, old pods use ours until their successors work.
	if cloud.Spec.Database.External != nil && slices.ContainsFunc(r.members, func(m *member) bool { return len(m.databases) > 0 && m.trouble != nil }) {
		r.keepMariaDB()
	}

	if err := r.report(ctx); err != nil {
		return err
	}
	return pass.Monitor(ctx, build.CloudMonitoring(cloud), cloud.Spec.Monitoring, true)
}

// checkAlone lets the oldest cloud of a namespace have it, since children have fixed names.
func checkAlone(ctx context.Context, pass *reconciler.Pass, cloud *v1alpha1.OpenStack) error {
	var clouds v1alpha1.OpenStackList
	if err := pass.Client().List(ctx, &clouds, client.InNamespace(cloud.Namespace)); err != nil {
		return err
	}
	for _, other := range clouds.Items {
		// Ages have whole seconds, and one that has begun must not lose a tie.
		earlier := cmp.Or(other.CreationTimestamp.Compare(cloud.CreationTimestamp.Time),
			min(1, len(cloud.Status.Services))-min(1, len(other.Status.Services)), strings.Compare(other.Name, cloud.Name)) < 0
		if other.Name != cloud.Name && earlier {
			return reconciler.Stall("NamespaceTaken", fmt.Sprintf("OpenStack %s has this namespace; give each cloud its own", other.Name))
		}
	}
	return nil
}

// enrol makes a member and an entry in status for each wanted service.
func (r *run) enrol() {
	wanted, before := service.Wanted(&r.cloud.Spec), r.cloud.Status.Services
	r.cloud.Status.Services, r.cloud.Status.Endpoint = make([]v1alpha1.ServiceStatus, len(wanted)), ""
	for i, description := range wanted {
		m := &member{Service: build.NewService(r.cloud, description), status: &r.cloud.Status.Services[i]}
		if at := slices.IndexFunc(before, func(status v1alpha1.ServiceStatus) bool { return status.Name == m.Name }); at >= 0 {
			*m.status, m.enrolled = before[at], true
		}
		if m.status.Name = m.Name; m.HasAPI() {
			m.status.URL = m.Context.PublicURL(m.Processes[0].Address())
		}
		for _, each := range m.Needs.Databases {
			m.databases = append(m.databases, &schema{Database: each})
		}
		m.Image = r.image(m.ImageKey(), m.Context.Section.Image)
		if description == service.Keystone {
			r.cloud.Status.Endpoint = m.Context.PublicAuthURL()
		}
		r.members = append(r.members, m)
	}
}

func (r *run) image(container, named string) string {
	return workload.Image(r.cloud, corev1.PodSpec{}, container, named, *r.images[container])
}

// concurrently lets hung servers share one deadline. ask must not use the Pass.
func (r *run) concurrently(ask func(*member)) {
	var asking sync.WaitGroup
	for _, m := range r.members {
		asking.Go(func() { ask(m) })
	}
	asking.Wait()
}

// report sets a condition for each section, and removes those of sections that are gone.
func (r *run) report(ctx context.Context) error {
	current, names := []string{common.Ready}, []string{}
	for _, m := range r.members {
		if apierrors.IsConflict(m.trouble) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), m.trouble)
		}
		reason, message := "Ready", m.describe()
		if m.trouble != nil {
			r.sentry.Capture(ctx, m.trouble)
			reason, message = r.ReportError(m.trouble)
		}
		r.SetCondition(m.Title()+common.Ready, m.trouble == nil, reason, message)
		current, names = append(current, m.Title()+common.Ready), append(names, m.Title())
	}

	if wanted, err := r.backUp(ctx); err != nil {
		return err
	} else if wanted {
		current = append(current, backupReady)
	}
	r.cloud.Status.Conditions = slices.DeleteFunc(r.cloud.Status.Conditions, func(condition metav1.Condition) bool {
		return strings.HasSuffix(condition.Type, common.Ready) && !slices.Contains(current, condition.Type)
	})
	r.SetReadyMessage("Answering: " + cmp.Or(strings.Join(names, ", "), "nothing, since the spec names no service"))
	return nil
}
