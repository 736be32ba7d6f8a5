// Package report collects what a bug report needs about a resource, without any secret.
package report

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/tree"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/release"
)

// The limits of each container's log.
const (
	logLines   = 2000
	logBytes   = 2 << 20
	logTimeout = 20 * time.Second
)

// Archive is the content of a report.
type Archive struct {
	// Missing says what could not be collected, and why.
	Missing []string

	namespace resources.Namespace
	resource  common.Resource
	redactor  *redactor
	files     map[string]string
}

// Collect reads everything for a report. It needs the right to read the namespace's Secrets, to know what to remove.
func Collect(ctx context.Context, namespace resources.Namespace, resource common.Resource) (*Archive, error) {
	r := &Archive{namespace: namespace, resource: resource, redactor: newRedactor(), files: map[string]string{}}

	var secrets corev1.SecretList
	if err := namespace.List(ctx, &secrets, client.InNamespace(namespace.Name)); err != nil {
		return nil, fmt.Errorf("reading the Secrets, to remove their values from the report: %w", err)
	}
	for _, secret := range secrets.Items {
		r.redactor.learnFromSecret(secret)
	}

	family, err := namespace.WithOwned(ctx, resource)
	if err != nil {
		return nil, err
	}
	controllers := map[string]bool{}
	for _, member := range family {
		if err := r.addResource(ctx, member); err != nil {
			return nil, err
		}
		controllers[resources.Controller(member)+"-controller"] = true
	}

	r.addEvents(ctx)
	for _, name := range slices.Sorted(maps.Keys(controllers)) {
		r.addController(ctx, name)
	}
	r.addVersions()
	return r, nil
}

// addResource adds a resource with its pods.
func (r *Archive) addResource(ctx context.Context, resource common.Resource) error {
	observed, err := tree.Observe(ctx, r.namespace, resource)
	if err != nil {
		return err
	}
	r.files["status.txt"] += tree.Describe(observed).String()

	for _, pod := range observed.Pods {
		if err := r.addJSON("pods/"+pod.Name+"/status.json", pod.Status); err != nil {
			return err
		}
		r.addLogs(ctx, pod)
	}

	if resource == r.resource {
		return r.addManifest("resource.json", resource)
	}
	return r.addManifest("owned/"+resources.Title(resource)+".json", resource)
}

// addJSON writes no YAML, whose folding and quoting would hide a secret from the redactor.
func (r *Archive) addJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encoding %s: %w", path, err)
	}
	r.files[path] = string(text)
	return nil
}

// addManifest leaves the annotations out, because kubectl keeps a copy of the spec in one.
func (r *Archive) addManifest(path string, resource common.Resource) error {
	whole, err := runtime.DefaultUnstructuredConverter.ToUnstructured(resource)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", resources.Title(resource), err)
	}
	return r.addJSON(path, map[string]any{
		"kind":       resources.KindOf(resource).Kind,
		"name":       resource.GetName(),
		"generation": resource.GetGeneration(),
		"spec":       r.redactor.spec(whole["spec"], "spec", false),
		"status":     whole["status"],
	})
}

func (r *Archive) addLogs(ctx context.Context, pod corev1.Pod) {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		path := "pods/" + pod.Name + "/" + container.Name
		r.files[path+".log"] = r.readLog(ctx, pod, corev1.PodLogOptions{Container: container.Name})
		if container.RestartCount > 0 {
			r.files[path+".previous.log"] = r.readLog(ctx, pod, corev1.PodLogOptions{Container: container.Name, Previous: true})
		}
	}
}

func (r *Archive) readLog(ctx context.Context, pod corev1.Pod, options corev1.PodLogOptions) string {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()

	options.TailLines = new(int64(logLines))
	options.LimitBytes = new(int64(logBytes))
	text, err := r.namespace.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &options).DoRaw(ctx)
	if err != nil {
		r.Missing = append(r.Missing, fmt.Sprintf("a log of %s: %v", pod.Name, err))
		return ""
	}
	// A last line that the limit has cut off could end in part of a secret, which would not be recognised.
	return string(text[:strings.LastIndexByte(string(text), '\n')+1])
}

func (r *Archive) addEvents(ctx context.Context) {
	var events corev1.EventList
	if err := r.namespace.List(ctx, &events, client.InNamespace(r.namespace.Name)); err != nil {
		r.Missing = append(r.Missing, fmt.Sprintf("the events: %v", err))
		return
	}

	var lines []string
	for _, event := range events.Items {
		about := event.InvolvedObject
		_, isOurPod := r.files["pods/"+about.Name+"/status.json"]
		if isOurPod || strings.Contains(about.Name, r.resource.GetName()) {
			lines = append(lines, fmt.Sprintf("%s %s %s/%s %s: %s\n", event.CreationTimestamp.UTC().Format(time.RFC3339),
				event.Type, about.Kind, about.Name, event.Reason, event.Message))
		}
	}
	slices.Sort(lines)
	r.files["events.txt"] = strings.Join(lines, "")
}

// addController keeps only the lines about this namespace, because the secrets of the others are not known.
func (r *Archive) addController(ctx context.Context, name string) {
	var pods corev1.PodList
	ofController := client.MatchingLabels{labels.Name: name, labels.PartOf: "flotilla"}
	if err := r.namespace.List(ctx, &pods, ofController); err != nil {
		r.Missing = append(r.Missing, fmt.Sprintf("the logs of %s: %v", name, err))
		return
	}
	if len(pods.Items) == 0 {
		r.Missing = append(r.Missing, "the logs of "+name+": it has no pods")
	}

	for _, pod := range pods.Items {
		kept := []string{"image " + pod.Spec.Containers[0].Image + "\n"}
		for line := range strings.Lines(r.readLog(ctx, pod, corev1.PodLogOptions{Container: pod.Spec.Containers[0].Name})) {
			if strings.Contains(line, `"namespace":"`+r.namespace.Name+`"`) {
				kept = append(kept, line)
			}
		}
		r.files["controller/"+pod.Name+".log"] = strings.Join(kept, "")
	}
}

func (r *Archive) addVersions() {
	r.files["versions.txt"] = "kubectl-flotilla " + release.Version + "\n"
	server, err := r.namespace.Clientset.Discovery().ServerVersion()
	if err != nil {
		r.Missing = append(r.Missing, fmt.Sprintf("the version of Kubernetes: %v", err))
		return
	}
	r.files["versions.txt"] += "Kubernetes " + server.GitVersion + "\n"
}

// WriteZip writes the archive. Every file passes through the redactor here.
func (r *Archive) WriteZip(out io.Writer) error {
	if len(r.Missing) > 0 {
		r.files["missing.txt"] = strings.Join(r.Missing, "\n") + "\n"
	}

	scrub := r.redactor.scrubber()
	archive := zip.NewWriter(out)
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Deflate, Modified: time.Now()})
		if err != nil {
			return fmt.Errorf("adding %s: %w", path, err)
		}
		if _, err := io.WriteString(file, scrub(r.files[path])); err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
	}
	if err := archive.Close(); err != nil {
		return fmt.Errorf("finishing the archive: %w", err)
	}
	return nil
}
