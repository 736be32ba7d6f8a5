// Command example-controller is the controller that docs/writing-a-controller.md walks through. It
// serves one page for each Website. This file sets it up and reconciles, and children.go builds the
// objects.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/example-controller/api"
)

// +kubebuilder:rbac:groups=example.flotilla.dev,resources=websites,verbs=get;list;watch
// +kubebuilder:rbac:groups=example.flotilla.dev,resources=websites/status,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps;services,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete

const (
	controllerName = "website"

	requestTimeout = 2 * time.Second
	// recheckInterval is how often the servers are asked again, because one that hangs sends no event.
	recheckInterval = 15 * time.Second
)

type controller struct {
	defaultImage string
	// podAddress returns the address to dial for a pod. The test points it at a local server.
	podAddress func(*corev1.Pod) string
}

func main() {
	podAddress := func(pod *corev1.Pod) string {
		return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(httpPort))
	}
	newApp(podAddress).Main()
}

func newApp(podAddress func(*corev1.Pod) string) app.App {
	c := &controller{podAddress: podAddress}
	return app.App{
		Name:        controllerName,
		AddToScheme: api.AddToScheme,
		Resources:   []client.Object{&api.Website{}},
		Setup:       c.register,
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&c.defaultImage, "server-image", "busybox:1.37", "default `image` of a server")
		},
	}
}

func (c *controller) register(ctx context.Context, mgr manager.Manager) error {
	loop := reconciler.Controller[*api.Website]{
		Name: controllerName,
		Children: []client.Object{
			&corev1.ConfigMap{},
			&appsv1.Deployment{},
			&corev1.Service{},
			&policyv1.PodDisruptionBudget{},
		},
		Reconcile: c.reconcile,
	}
	return loop.Register(ctx, mgr)
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, site *api.Website) error {
	// Build the children. There is no workload to adopt an image from, hence the empty pod.
	id := identity(site)
	name := childName(site)
	image := workload.Image(site, corev1.PodSpec{}, containerName, site.Spec.Image, c.defaultImage)

	deployment := buildDeployment(site, image)
	children := []client.Object{buildConfigMap(site), deployment, workload.Service(id, name, port)}
	if site.Spec.Replicas > 1 {
		children = append(children, workload.PodDisruptionBudget(id, name))
	}

	// Apply them. Afterwards, deployment is the live object, with its status.
	if err := pass.Apply(ctx, children...); err != nil {
		return err
	}
	site.Status.Endpoint = fmt.Sprintf("http://%s.%s.svc:%d", name, site.Namespace, httpPort)

	// Report on the pods, and then on what they serve.
	pods, err := pass.Pods(ctx, id)
	if err != nil {
		return err
	}
	pass.WaitForPods(api.ReasonServersNotReady, workload.DeploymentRolloutMessage(deployment, pods), pods)
	if pass.Waiting() {
		return nil
	}

	hasPage := workload.MapConcurrently(pods, func(pod *corev1.Pod) bool {
		return c.servesPage(ctx, pod, site.Spec.Page)
	})
	for i, pod := range pods {
		if !hasPage[i] {
			message := "pod " + pod.Name + " does not serve spec.page; the kubelet takes up to a minute to update it"
			pass.MarkWaiting(api.ReasonPageNotServed, message)
		}
	}

	pass.SetReadyMessage("every server has the page")
	pass.RequeueAfter(recheckInterval)
	return nil
}

func (c *controller) servesPage(ctx context.Context, pod *corev1.Pod, page string) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.podAddress(pod), nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()

	// One byte more than the page is enough to tell that a response is too long.
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(len(page))+1))
	return err == nil && string(body) == page
}
