package controller

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// runSteps returns nil once every step of those phases has succeeded. Their names in status have prefix.
func (r *run) runSteps(ctx context.Context, m *member, prefix string, phases ...service.Phase) error {
	// Until it is known that none is migrating, no Job may go.
	id, known := m.SchemaIdentity(), false
	r.SkipPruning(func(child client.Object) bool {
		return !known && child.GetLabels()[labels.Instance] == id.Selector[labels.Instance]
	})
	pods, err := r.Pods(ctx, id)
	if err != nil {
		return err
	}
	known = !slices.ContainsFunc(pods, running)

	for _, step := range m.StepsOf(m.Context, phases...) {
		name, digest := prefix+step.Name, m.StepDigest(step)
		if m.StepDone(step, m.status.Steps[name]) {
			m.status.Steps[name] = digest
			continue
		}
		if m.unreachable != nil {
			known = false
			return m.unreachable
		}
		// What an unfinished Job has changed, only running the step again puts right.
		delete(m.status.Steps, name)
		if err := r.runJob(ctx, id, m.Job(step), m.secrets); err != nil {
			m.migrating = step.Name != service.UpgradeCheck
			return err
		}
		m.status.Steps = labels.Merge(m.status.Steps, map[string]string{name: digest})
	}
	return nil
}

// runJob returns nil once job has succeeded. It starts job only when the others of id have
// ended or been pruned, since two must not migrate one database at once.
func (r *run) runJob(ctx context.Context, id labels.Identity, job *batchv1.Job, secrets []string) error {
	pods, err := r.Pods(ctx, id)
	if err != nil {
		return err
	}
	var live batchv1.Job
	if err := r.Find(ctx, id, job.Name, &live); err != nil {
		return err
	}
	for _, pod := range pods {
		if other := pod.Labels[batchv1.JobNameLabel]; other != job.Name && live.Name == "" {
			return reconciler.Wait("JobRunning", fmt.Sprintf("Job %s has to end before %s starts", other, job.Name))
		}
	}
	if err := r.Apply(ctx, job); err != nil {
		return err
	}
	if job.Status.Succeeded > 0 {
		return nil
	}
	for _, pod := range pods {
		for _, status := range pod.Status.ContainerStatuses {
			if ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); ended != nil && ended.ExitCode != 0 {
				// A first failure is often a server that is still starting.
				report := map[bool]func(string, string) error{false: reconciler.Wait, true: reconciler.Stall}[status.RestartCount > 1]
				return report("JobFailed", fmt.Sprintf("Job %s failed with status %d (%s) and is retried; it ended with: %s",
					job.Name, ended.ExitCode, ended.Reason, lastLines(ended.Message, secrets)))
			}
		}
	}
	message := "Job " + job.Name + " is running"
	if len(pods) == 0 {
		message = "Job " + job.Name + " has no pod; if that lasts, see its events"
	} else if pods[0].Status.Phase == corev1.PodPending {
		message = workload.PodNotReadyMessage(&pods[0])
	}
	return reconciler.CheckPods("JobRunning", message, pods)
}

func running(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool { return status.State.Running != nil })
}

var (
	// logPrefix is the time and process that start a line of oslo.log, MariaDB or rclone, and differ at every try.
	logPrefix   = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\d +[\d:.]+ \d+ |\d{4}/\d\d/\d\d [\d:]+ `)
	credentials = regexp.MustCompile(`://\S*@`)
	// quotedLine is how oslo ends its complaint about a line that it cannot parse.
	quotedLine = regexp.MustCompile(`(at \S+:\d+, .*?): ['"].*`)
)

// lastLines returns the end of a program's output on one line, without secrets.
func lastLines(output string, secrets []string) string {
	const maxLines, maxBytes = 5, 700
	for _, secret := range secrets {
		if secret != "" {
			output = strings.ReplaceAll(output, secret, "***")
		}
	}
	output = credentials.ReplaceAllString(logPrefix.ReplaceAllString(output, ""), "://***@")
	output = quotedLine.ReplaceAllString(output, "$1")
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	text := strings.Join(lines[max(0, len(lines)-maxLines):], " | ")
	return strings.ToValidUTF8(text[max(0, len(text)-maxBytes):], "")
}
