package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/broker"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// checker asks the pods of a server whether they work.
type checker struct {
	server Server
	// clientAuthority verifies the certificate of spec.tls, and nodesAuthority that of the management API.
	clientAuthority []byte
	nodesAuthority  []byte
}

// podHealth is the result of checking one pod.
type podHealth struct {
	problem error
	// nodesSeen is how many running nodes it sees, or 0 if that is not known.
	nodesSeen int
}

// check returns no problem if every pod accepts the login, and is a full member of its cluster. It also returns the
// pod that has to restart to join the others again, if there is one.
func (c checker) check(ctx context.Context, pods []corev1.Pod) (leftBehind *corev1.Pod, problem error) {
	results := workload.MapConcurrently(pods, func(pod *corev1.Pod) podHealth {
		if err := c.checkLogin(pod); err != nil || c.server.Spec.Nodes <= 1 {
			return podHealth{problem: err}
		}
		return c.checkMembership(ctx, pod)
	})

	var nodesSeen []int
	for _, result := range results {
		problem = cmp.Or(problem, result.problem)
		nodesSeen = append(nodesSeen, result.nodesSeen)
	}
	if i := LeftBehind(nodesSeen); i >= 0 {
		leftBehind = &pods[i]
	}
	return leftBehind, problem
}

// LeftBehind returns the index of the one node that sees only itself while the other two see each other, or -1.
//
// A node that was frozen never noticed that it was in the minority, so it did not pause, and stays apart until it
// restarts: https://www.rabbitmq.com/docs/partitions#suspend
func LeftBehind(nodesSeen []int) int {
	if !slices.Equal(slices.Sorted(slices.Values(nodesSeen)), []int{1, 2, 2}) {
		return -1
	}
	return slices.Index(nodesSeen, 1)
}

func (c checker) login() broker.Login {
	return broker.Login{Username: c.server.Username, Password: c.server.Password}
}

func (c checker) checkLogin(pod *corev1.Pod) error {
	port := int(c.server.clientPorts()[0].ContainerPort)
	err := broker.Endpoint{
		Address:     net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(port)),
		VirtualHost: "/",
		Login:       c.login(),
		Authority:   c.clientAuthority,
		ServerName:  c.server.Host(),
	}.LogIn()

	switch {
	case errors.Is(err, broker.ErrRefused):
		return reconciler.Stall(v1alpha1.ReasonLoginRefused, fmt.Sprintf(
			"the server refuses the login in Secret %s; delete pod %s, which sets it as it starts",
			c.server.Spec.AuthSecret, pod.Name))
	case err != nil:
		return reconciler.Wait(v1alpha1.ReasonUnreachable, workload.UnreachableMessage(pod, port))
	default:
		return nil
	}
}

func (c checker) checkMembership(ctx context.Context, pod *corev1.Pod) podHealth {
	node := broker.Management{Host: pod.Status.PodIP, Admin: c.login(), Authority: c.nodesAuthority}
	unreachable := reconciler.Wait(v1alpha1.ReasonUnreachable, workload.UnreachableMessage(pod, broker.ManagementPort))

	running, err := node.RunningNodes(ctx)
	if err != nil {
		return podHealth{problem: unreachable}
	}
	health := podHealth{nodesSeen: running}
	if running < int(c.server.Spec.Nodes) {
		health.problem = reconciler.Wait(v1alpha1.ReasonClusterIncomplete,
			fmt.Sprintf("pod %s sees %d of %d nodes; if that lasts, see its log", pod.Name, running, c.server.Spec.Nodes))
		return health
	}

	indispensable, err := node.IsIndispensable(ctx)
	if err != nil {
		health.problem = unreachable
	} else if indispensable {
		health.problem = reconciler.Wait(v1alpha1.ReasonClusterIncomplete,
			"a quorum queue could not do without pod "+pod.Name+" yet")
	}
	return health
}
