package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/broker"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/rabbitmq"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// virtualHostRecheck is how soon a virtual host is made again after the broker has lost its data.
const virtualHostRecheck = time.Minute

// sharedBroker is the cloud's Rabbitmq, as one pass has observed it.
type sharedBroker struct {
	management broker.Management
	// serving says that one of its pods is ready.
	serving bool
	// notReady is set unless all of it is.
	notReady error
}

// applySharedBroker returns nil if the cloud needs none.
func applySharedBroker(
	ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, services []*plan.Service, signer certifier,
) (*sharedBroker, error) {
	if !plan.NeedsSharedBroker(services) {
		return nil, nil //nolint:nilnil // Having no broker is not an error.
	}

	wanted := build.SharedBroker(cloud)
	entries := map[string]string{"username": "admin", "password": keys.Password()}
	fresh := build.Secret(build.SharedBrokerIdentity(cloud), string(wanted.Spec.AuthSecret), entries)
	admin, err := pass.EnsureValues(ctx, fresh, "username", "password")
	if err != nil {
		return nil, err
	}
	if _, err := signer.apply(ctx, pass, build.SharedBrokerCertificate(cloud)); err != nil {
		return nil, err
	}
	if err := pass.Apply(ctx, wanted); err != nil {
		return nil, err
	}

	var nodes corev1.Secret
	if _, err := pass.Lookup(ctx, rabbitmq.NodesSecret(wanted.Name), &nodes); err != nil {
		return nil, err
	}
	pod, err := readyBrokerPod(ctx, pass, wanted)
	return &sharedBroker{
		management: broker.Management{
			Host:      service.Context{Cloud: cloud}.Host(service.BrokerServiceName(wanted.Name)),
			Admin:     broker.Login{Username: admin["username"], Password: admin["password"]},
			Authority: nodes.Data[certs.AuthorityKey],
		},
		serving:  pod != nil,
		notReady: reconciler.CheckChildReady("Rabbitmq", "Rabbitmq", wanted),
	}, err
}

// readyBrokerPod returns nil if a Rabbitmq has no such pod.
func readyBrokerPod(ctx context.Context, pass store.Pass, of *v1alpha1.Rabbitmq) (*corev1.Pod, error) {
	var pods corev1.PodList
	selector := client.MatchingLabels(rabbitmq.Server{Rabbitmq: of}.Identity().Selector)
	if err := pass.Client().List(ctx, &pods, client.InNamespace(pass.Namespace), selector); err != nil {
		return nil, fmt.Errorf("listing the pods of Rabbitmq %s: %w", of.Name, err)
	}

	var ready *corev1.Pod
	if i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return workload.PodReady(&pod) }); i >= 0 {
		ready = &pods.Items[i]
	}
	return ready, nil
}

func virtualHostOf(s *plan.Service) broker.Endpoint {
	endpoint := broker.Endpoint{
		Address:     s.Context.SharedBrokerAddress(),
		VirtualHost: s.Needs.Broker,
		Login:       s.BrokerLogin,
	}
	if s.Context.UsesTLS() {
		endpoint.Authority = []byte(s.Context.Authority)
	}
	return endpoint
}

// admit gives a service its virtual host and user. problem is what the pods need not wait for. They do wait, by err,
// if they work with a broker or a login that they are about to leave.
func (b *sharedBroker) admit(ctx context.Context, pass store.Pass, s *plan.Service) (problem, err error) {
	if b == nil || s.Needs.Broker == "" {
		return nil, nil
	}
	former, err := findFormerBroker(ctx, pass, s)
	if err != nil {
		return nil, err
	}

	failure := b.ensureVirtualHost(ctx, pass, s)
	if failure == nil && former != nil {
		failure = prepareMove(ctx, pass, s, former)
	}
	if failure != nil && (former != nil || s.FormerBrokerLogin.Overlaps) {
		return nil, failure
	}
	return cmp.Or(b.notReady, failure), nil
}

func (b *sharedBroker) ensureVirtualHost(ctx context.Context, pass store.Pass, s *plan.Service) error {
	if !b.serving {
		return cmp.Or(b.notReady, reconciler.Wait(v1alpha1.ReasonRabbitmqNotReady, "the broker has no pod that is ready"))
	}

	endpoint := virtualHostOf(s)
	input := build.Digest(endpoint, s.FormerBrokerLogin)
	err := stateOf(pass).results.get("virtual host "+s.Name, input, func() (time.Duration, error) {
		err := b.management.EnsureVirtualHost(ctx, endpoint)
		if err == nil && s.FormerBrokerLogin.Revoking {
			err = b.management.DeleteUser(ctx, s.FormerBrokerLogin.Username)
		}
		return validFor(virtualHostRecheck, err)
	})
	if err != nil {
		pass.RequeueAfter(failureRetry)
		return reconciler.Wait(v1alpha1.ReasonBrokerFailing, fmt.Sprintf("setting up virtual host %s: the broker %s; "+
			"check its log, and that no NetworkPolicy blocks the controller", s.Needs.Broker, err))
	}
	return nil
}

// findFormerBroker returns the Rabbitmq that the service had to itself, or nil if that is gone.
func findFormerBroker(ctx context.Context, pass store.Pass, s *plan.Service) (*v1alpha1.Rabbitmq, error) {
	var former *v1alpha1.Rabbitmq
	live := &v1alpha1.Rabbitmq{}
	if err := pass.Client().Get(ctx, pass.Key(s.Needs.Broker), live); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading Rabbitmq %s: %w", s.Needs.Broker, err)
	}
	if metav1.IsControlledBy(live, s.Cloud()) && live.DeletionTimestamp == nil {
		former = live
	}
	return former, nil
}

// moveOf returns a Wait error while the former broker does not run.
func moveOf(ctx context.Context, pass store.Pass, s *plan.Service, former *v1alpha1.Rabbitmq) (broker.Move, error) {
	pod, err := readyBrokerPod(ctx, pass, former)
	if err != nil {
		return broker.Move{}, err
	}
	if pod == nil {
		return broker.Move{}, moveFailed(former, errors.New("it has no pod that is ready"))
	}

	address := s.Context.Address(service.BrokerServiceName(former.Name), service.AMQPPort)
	return broker.Move{
		From:   broker.Endpoint{Address: address, VirtualHost: "/", Login: s.BrokerLogin},
		FromIP: pod.Status.PodIP,
		To:     virtualHostOf(s),
		// A service's exchange has its name, unless it keeps the default of oslo.messaging.
		Exchanges: []string{s.Name, "openstack"},
	}, nil
}

func moveFailed(former *v1alpha1.Rabbitmq, cause error) error {
	return reconciler.Wait(v1alpha1.ReasonMovingMessages, fmt.Sprintf(
		"moving the messages of Rabbitmq %s: %s; to give them up, delete that Rabbitmq", former.Name, cause))
}

func prepareMove(ctx context.Context, pass store.Pass, s *plan.Service, former *v1alpha1.Rabbitmq) error {
	return stateOf(pass).results.get("queues "+s.Name, string(former.UID), func() (time.Duration, error) {
		move, err := moveOf(ctx, pass, s, former)
		if err != nil {
			return failureRetry, err
		}
		if err := move.Prepare(ctx); err != nil {
			return failureRetry, moveFailed(former, err)
		}
		return time.Hour, nil
	})
}

// retireFormerBrokers keeps each service's former broker until no pod uses it, and its messages have been moved.
func (b *sharedBroker) retireFormerBrokers(ctx context.Context, pass store.Pass, outcomes []*plan.Outcome) error {
	if b == nil {
		return nil
	}

	for _, outcome := range outcomes {
		s := outcome.Service
		if s.Needs.Broker == "" {
			continue
		}
		former, err := findFormerBroker(ctx, pass, s)
		if err != nil {
			return err
		}
		if former == nil {
			continue
		}

		if err := drain(ctx, pass, s, former, outcomes); err != nil {
			outcome.AddProblem(err)
			pass.SkipPruning(func(child client.Object) bool { return child.GetUID() == former.UID })
		}
	}
	return nil
}

// drain returns nil if the former broker is empty, and will stay so.
func drain(
	ctx context.Context, pass store.Pass, s *plan.Service, former *v1alpha1.Rabbitmq, outcomes []*plan.Outcome,
) error {
	clients := service.BrokerClients(former.Name)
	notMoved := slices.ContainsFunc(outcomes, func(outcome *plan.Outcome) bool {
		return slices.Contains(clients, outcome.Service.Name) && !outcome.RolledOut
	})
	if notMoved {
		return reconciler.Wait(v1alpha1.ReasonMovingMessages, "Rabbitmq "+former.Name+" stays until its clients have left it")
	}
	if err := checkNoneStopping(ctx, pass, clients...); err != nil {
		return err
	}

	move, err := moveOf(ctx, pass, s, former)
	if err != nil {
		return err
	}
	done, err := move.Drain(ctx)
	if err != nil {
		return moveFailed(former, err)
	}
	if !done {
		pass.RequeueAfter(time.Second)
		return reconciler.Wait(v1alpha1.ReasonMovingMessages, "the messages of Rabbitmq "+former.Name+" are being moved")
	}
	return nil
}
