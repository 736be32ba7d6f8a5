// Package rabbitmq reconciles Rabbitmq resources: one RabbitMQ server each, with one login. A cloud
// creates one for each service that needs a broker, and users can create their own.
//
// Start at [Reconciler]. [Server] builds the objects.
package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const (
	// recheckInterval is how soon a failed server or an edit to the user's Secret is noticed. Neither
	// sends an event.
	recheckInterval = 30 * time.Second
	loginTimeout    = 8 * time.Second
)

// Reconciler reconciles Rabbitmq resources.
type Reconciler struct {
	// DefaultImage is the image of a server whose spec names none.
	DefaultImage string
}

// Controller describes the reconciler to the library's loop.
func (r Reconciler) Controller() reconciler.Controller[*v1alpha1.Rabbitmq] {
	return reconciler.Controller[*v1alpha1.Rabbitmq]{
		Name: Name,
		Children: []client.Object{
			&appsv1.Deployment{},
			&corev1.Service{},
			&corev1.Secret{},
			&corev1.PersistentVolumeClaim{},
		},
		Predecessors: []string{build.Predecessor},
		Reconcile:    r.reconcile,
	}
}

func (r Reconciler) reconcile(ctx context.Context, base *reconciler.Pass, broker *v1alpha1.Rabbitmq) error {
	pass := store.Pass{Pass: base, Namespace: broker.Namespace}
	pass.RequeueAfter(recheckInterval)

	server, live, err := r.observe(ctx, pass, broker)
	if err != nil {
		return err
	}

	refusal, err := pass.ApplyClaim(ctx, server.Claim())
	if err != nil {
		return err
	}
	if refusal != nil {
		pass.ReportError(refusal)
	}
	if err := pass.Apply(ctx, server.Config(), server.Service()); err != nil {
		return err
	}
	deployment, err := applyDeployment(ctx, pass, server, live)
	if err != nil {
		return err
	}

	broker.Status.Endpoint = server.Endpoint()
	if err := pass.Monitor(ctx, server.Monitoring(), broker.Spec.Monitoring, true); err != nil {
		return err
	}
	return reportHealth(ctx, pass, server, deployment)
}

// observe returns the builder for broker, and its live Deployment, which is empty if there is none.
func (r Reconciler) observe(
	ctx context.Context, pass store.Pass, broker *v1alpha1.Rabbitmq,
) (Server, *appsv1.Deployment, error) {
	server := Server{Rabbitmq: broker}

	deployment := &appsv1.Deployment{}
	if err := pass.Find(ctx, server.Identity(), server.ChildName(), deployment); err != nil {
		return Server{}, nil, err
	}
	config := &corev1.Secret{}
	if err := pass.Find(ctx, server.Identity(), server.ChildName(), config); err != nil {
		return Server{}, nil, err
	}
	login, err := pass.ReadValues(ctx, broker.Spec.AuthSecret, "username", "password")
	if err != nil {
		return Server{}, nil, err
	}

	server.Username = login["username"]
	server.Password = login["password"]
	server.FormerUsernames = FormerUsernames(config, server.Username)
	server.Seed = cmp.Or(string(config.Data[seedKey]), keys.Password())
	server.Image = workload.Image(broker, deployment.Spec.Template.Spec, Name, broker.Spec.Image, r.DefaultImage)
	return server, deployment, nil
}

// reportHealth leaves the resource Ready only if the server accepts the login.
func reportHealth(ctx context.Context, pass store.Pass, server Server, deployment *appsv1.Deployment) error {
	pods, err := pass.Pods(ctx, server.Identity())
	if err != nil {
		return err
	}
	rolloutMessage := workload.DeploymentRolloutMessage(deployment, pods)
	pass.WaitForPods(v1alpha1.ReasonRollingOut, rolloutMessage, pods)
	if rolloutMessage != "" {
		return nil
	}

	pod := &workload.NotTerminating(pods)[0]
	err = logIn(pod, server)
	switch {
	case errors.Is(err, amqp.ErrCredentials):
		pass.MarkStalled(v1alpha1.ReasonLoginRefused, fmt.Sprintf(
			"the server refuses the login in Secret %s; delete pod %s, which sets it as it starts",
			server.Spec.AuthSecret, pod.Name))
	case err != nil:
		pass.MarkWaiting(v1alpha1.ReasonUnreachable, workload.UnreachableMessage(pod, service.AMQPPort))
	default:
		pass.SetReadyMessage("The server takes logins at " + server.Endpoint())
	}
	return nil
}

func logIn(pod *corev1.Pod, server Server) error {
	connection, err := amqp.DialConfig(service.BrokerPodURL(pod.Status.PodIP), amqp.Config{
		SASL: []amqp.Authentication{&amqp.PlainAuth{Username: server.Username, Password: server.Password}},
		Dial: amqp.DefaultDial(loginTimeout),
	})
	if err != nil {
		return fmt.Errorf("logging in to pod %s: %w", pod.Name, err)
	}
	if err := connection.CloseDeadline(time.Now().Add(loginTimeout)); err != nil {
		return fmt.Errorf("closing the connection to pod %s: %w", pod.Name, err)
	}
	return nil
}
