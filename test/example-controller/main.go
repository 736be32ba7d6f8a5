// Command example is the controller of docs/sixth-controller.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/flotilla/flotilla/libs/kit/app"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/example-controller/api"
)

// +kubebuilder:rbac:groups=example.flotilla.dev,resources=websites,verbs=get;list;watch
// +kubebuilder:rbac:groups=example.flotilla.dev,resources=websites/status,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps;services,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete

const name = "website"

var port = workload.Port("http", 8080)

type controller struct {
	image string
	// address says where a server listens, which in tests is on loopback.
	address func(*corev1.Pod) string
}

func main() {
	newApp(func(pod *corev1.Pod) string { return net.JoinHostPort(pod.Status.PodIP, "8080") }).Main()
}

func newApp(address func(*corev1.Pod) string) app.App {
	c := &controller{address: address}
	return app.App{
		Name:        name,
		AddToScheme: api.AddToScheme,
		Resources:   []client.Object{&api.Website{}},
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&c.image, "server-image", "busybox:1.37", "default `image` of a server")
		},
		Setup: func(ctx context.Context, mgr manager.Manager) error {
			return reconciler.Controller[*api.Website]{
				Name: name,
				Children: []client.Object{
					&corev1.ConfigMap{},
					&appsv1.Deployment{},
					&corev1.Service{},
					&policyv1.PodDisruptionBudget{},
				},
				Reconcile: c.reconcile,
			}.Register(ctx, mgr)
		},
	}
}

func (c *controller) reconcile(ctx context.Context, pass *reconciler.Pass, site *api.Website) error {
	// Build.
	id := labels.Identity{
		Controller: name,
		Parent:     site,
		Selector:   map[string]string{labels.Name: name, labels.Instance: site.Name},
	}
	child := name + "-" + site.Name
	page := &corev1.ConfigMap{ObjectMeta: id.Meta(child), Data: map[string]string{"index.html": site.Spec.Page}}
	servers := deployment(id, child, site, workload.Image(site, corev1.PodSpec{}, name, site.Spec.Image, c.image))
	children := []client.Object{page, servers, workload.Service(id, child, port)}
	if site.Spec.Replicas > 1 {
		children = append(children, workload.PodDisruptionBudget(id, child))
	}

	// Apply.
	if err := pass.Apply(ctx, children...); err != nil {
		return err
	}
	site.Status.Endpoint = fmt.Sprintf("http://%s.%s.svc:%d", child, site.Namespace, port.ContainerPort)

	// Report.
	pods, err := pass.Pods(ctx, id)
	if err != nil {
		return err
	}
	pass.WaitForPods(api.ReasonServersNotReady, workload.DeploymentRolloutMessage(servers, pods), pods)
	if pass.Waiting() {
		return nil
	}

	serving := workload.MapConcurrently(pods, func(pod *corev1.Pod) bool {
		return c.serves(ctx, pod, site.Spec.Page)
	})
	for i, pod := range pods {
		if !serving[i] {
			message := "pod " + pod.Name + " does not serve spec.page; the kubelet takes up to a minute to update it"
			pass.MarkWaiting(api.ReasonPageNotServed, message)
		}
	}
	pass.SetReadyMessage("every server has the page")
	// A server that hangs sends no event.
	pass.RequeueAfter(15 * time.Second)
	return nil
}

func deployment(id labels.Identity, child string, site *api.Website, image string) *appsv1.Deployment {
	pod := corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:           name,
			Image:          image,
			Command:        []string{"httpd", "-f", "-p", "8080", "-h", "/www"},
			Ports:          []corev1.ContainerPort{port},
			Resources:      workload.DefaultResources("10m", "16Mi", "64Mi"),
			ReadinessProbe: workload.TCPProbe(port, 2, 3),
			VolumeMounts:   []corev1.VolumeMount{{Name: "page", MountPath: "/www"}},
		}},
		Volumes: []corev1.Volume{{Name: "page", VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: child}},
		}}},
	}
	return &appsv1.Deployment{ObjectMeta: id.Meta(child), Spec: appsv1.DeploymentSpec{
		Replicas: new(site.Spec.Replicas),
		Selector: id.LabelSelector(),
		Template: workload.Template(id, pod, 65532, site.Spec.PodSettings),
	}}
}

func (c *controller) serves(ctx context.Context, pod *corev1.Pod, page string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.address(pod), nil)
	if err != nil {
		return false
	}
	response, err := (&http.Client{Timeout: 2 * time.Second}).Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(len(page))+1))
	return err == nil && string(body) == page
}
