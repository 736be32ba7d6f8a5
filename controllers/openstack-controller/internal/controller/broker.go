package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

const amqpTimeout = 8 * time.Second

func (c *controller) reconcileBroker(ctx context.Context, pass *reconciler.Pass, resource *v1alpha1.Rabbitmq) error {
	pass.RequeueAfter(2 * recheck)
	kept, broker := store{pass, resource.Namespace}, build.Broker{Rabbitmq: resource}
	var (
		live   appsv1.Deployment
		config corev1.Secret
	)
	if err := cmp.Or(pass.Find(ctx, broker.Identity(), broker.ChildName(), &live), pass.Find(ctx, broker.Identity(), broker.ChildName(), &config)); err != nil {
		return err
	}
	login, err := kept.values(ctx, resource.Spec.AuthSecret, "username", "password")
	if err != nil {
		return err
	}
	broker.Username, broker.Password = login[0], login[1]
	broker.FormerUsernames = build.FormerUsernames(&config, broker.Username)
	broker.Seed = cmp.Or(string(config.Data[build.SeedEntry]), keys.Password())
	broker.Image = workload.Image(resource, live.Spec.Template.Spec, build.RabbitmqName, resource.Spec.Image, *c.images[build.RabbitmqName])

	refusal, err := kept.claim(ctx, broker.Claim())
	if err != nil {
		return err
	}
	if refusal != nil {
		pass.ReportError(refusal)
	}
	if err := pass.Apply(ctx, broker.Config(), broker.Service()); err != nil {
		return err
	}
	deployment, err := applyBroker(ctx, pass, broker, &live)
	if err != nil {
		return err
	}
	resource.Status.Endpoint = broker.Endpoint()
	if err := pass.Monitor(ctx, broker.Monitoring(), resource.Spec.Monitoring, true); err != nil {
		return err
	}

	pods, err := pass.Pods(ctx, broker.Identity())
	if err != nil {
		return err
	}
	trouble := workload.DeploymentRolloutMessage(deployment, pods)
	if pass.WaitForPods("RollingOut", trouble, pods); trouble != "" {
		return nil
	}
	pod := &workload.NotTerminating(pods)[0]
	switch err := logInToBroker(pod, broker); {
	case errors.Is(err, amqp.ErrCredentials):
		pass.MarkStalled("LoginRefused", fmt.Sprintf("the server refuses the login in Secret %s; delete pod %s, which sets it as it starts", resource.Spec.AuthSecret, pod.Name))
	case err != nil:
		pass.MarkWaiting("Unreachable", workload.UnreachableMessage(pod, build.AMQPPort))
	}
	pass.SetReadyMessage("The server takes logins at " + broker.Endpoint())
	return nil
}

func logInToBroker(pod *corev1.Pod, broker build.Broker) error {
	connection, err := amqp.DialConfig("amqp://"+net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(build.AMQPPort)), amqp.Config{
		SASL: []amqp.Authentication{&amqp.PlainAuth{Username: broker.Username, Password: broker.Password}},
		Dial: amqp.DefaultDial(amqpTimeout),
	})
	if err != nil {
		return err
	}
	return connection.CloseDeadline(time.Now().Add(amqpTimeout))
}
