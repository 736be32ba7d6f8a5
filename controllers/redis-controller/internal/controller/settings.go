package controller

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// chooseSettings works out what the agents are to do. A part of the spec that is
// wrong stalls the resource, and stays as it last was.
func (r *run) chooseSettings(ctx context.Context) error {
	var secret corev1.Secret
	if err := r.Find(ctx, r.cluster.Identity(build.Redis), r.cluster.SecretName(), &secret); err != nil {
		return err
	}
	s, spec := &r.settings, &r.cluster.Spec
	if json.Unmarshal(secret.Data[settings.File], s) != nil || s.SystemPassword == "" {
		// Running servers keep trusting the last password, if it is remembered.
		*s = r.memory.settings
	}
	first := s.SystemPassword == ""
	if first {
		s.SystemPassword = rand.Text()
		s.Isolated = !r.inherited()
		// The predecessor set no maxmemory of its own.
		s.Uncapped = r.inherited()
	} else if s.Protocol == 0 {
		r.upgradeSettings()
	}
	s.Protocol = settings.Protocol
	lastPassword := s.Password

	for _, part := range []struct {
		field, plain string
		ref          *v1beta1.SecretKey
		password     *string
	}{{"spec", spec.Password, spec.PasswordSecretRef, &s.Password}, {"spec.sentinel", "", spec.Sentinel.PasswordSecretRef, &s.SentinelPassword}} {
		password, fault, err := r.readPassword(ctx, part.ref, part.plain)
		switch {
		case err != nil:
			return err
		case fault == "":
			*part.password = password
		case first:
			// Starting without it would leave the servers open.
			r.RequeueAfter(recheckSettled)
			return reconciler.Stall("PasswordMissing", part.field+".passwordSecretRef: "+fault)
		default:
			r.MarkStalled("PasswordMissing", part.field+".passwordSecretRef: "+fault)
		}
	}
	if !first && s.Password != lastPassword && s.Password != "" {
		s.Rotation = s.Rotation.Start()
	}

	s.Volatile, s.Host = spec.DisablePersistence || r.cluster.ClaimTemplate() == nil, r.cluster.Host()
	r.describeToAgents()
	redis, redisErr := settings.ForRedis(spec.Config, !spec.DisablePersistence, r.volumeSize())
	if redisErr == nil || first {
		s.Redis = redis
		s.Fitted = settings.FittedNames(spec.Config)
	}
	sentinel, sentinelErr := settings.ForSentinel(spec.Sentinel.CustomConfig, int(spec.Sentinel.Replicas))
	if sentinelErr == nil || first {
		s.Sentinel = sentinel
	}
	if err := errors.Join(redisErr, sentinelErr); err != nil {
		r.MarkStalled("InvalidSpec", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	r.memory.settings = *s
	return nil
}

// upgradeSettings takes in the settings of a release that had no protocol version.
func (r *run) upgradeSettings() {
	s := &r.settings
	// That release derived maxmemory only from a limit in the spec, and took one above the limit.
	resources := r.cluster.Spec.Resources
	s.Uncapped = resources == nil || resources.Limits.Memory().IsZero() || s.Redis[settings.MaxMemory] != ""
	// Whoever had any earlier password may know the internal ones.
	if s.Password != "" {
		s.Rotation = s.Rotation.Start()
	}
}

// volumeSize returns the bytes that each member's volume holds, or 0 if nothing says.
func (r *run) volumeSize() int64 {
	var sizes []int64
	// The StatefulSet's template is the smaller one while the claims cannot grow.
	for _, claim := range r.members.set.Spec.VolumeClaimTemplates {
		sizes = append(sizes, claim.Spec.Resources.Requests.Storage().Value())
	}
	emptyDir := r.cluster.Spec.Storage.EmptyDir
	if claim := r.cluster.ClaimTemplate(); claim != nil {
		sizes = append(sizes, claim.Spec.Resources.Requests.Storage().Value())
	} else if emptyDir != nil && emptyDir.SizeLimit != nil {
		sizes = append(sizes, emptyDir.SizeLimit.Value())
	}
	if len(sizes) == 0 {
		return 0
	}
	return slices.Min(sizes)
}

// readPassword reads from the API server, since users' Secrets are not cached.
func (r *run) readPassword(ctx context.Context, ref *v1beta1.SecretKey, plain string) (password, fault string, err error) {
	if ref == nil {
		return plain, "", nil
	}
	var secret corev1.Secret
	err = r.Reader().Get(ctx, client.ObjectKey{Namespace: r.cluster.Namespace, Name: ref.Name}, &secret)
	switch value := secret.Data[ref.Key]; {
	case apierrors.IsNotFound(err):
		return "", fmt.Sprintf("Secret %q does not exist; create it", ref.Name), nil
	case err != nil:
		return "", "", fmt.Errorf("reading Secret %s: %w", ref.Name, err)
	case len(value) == 0:
		return "", fmt.Sprintf("Secret %q has nothing under the key %q; add it", ref.Name, ref.Key), nil
	case len(value) > 512 || !utf8.Valid(value):
		return "", fmt.Sprintf("the key %q of Secret %q must hold text of at most 512 bytes", ref.Key, ref.Name), nil
	default:
		return string(value), "", nil
	}
}

// adjustSettings changes the settings that depend on what the agents report.
func (r *run) adjustSettings(seen observation) {
	// First, since it compares the agents' revision with that of the settings as they are.
	r.advanceRotation(seen)
	r.learnIsolation(seen)
	r.capMemory(seen)
	r.memory.settings = r.settings
}

// advanceRotation takes the next step once no agent can be left behind by it.
func (r *run) advanceRotation(seen observation) {
	revision := settings.Revision(r.settings.Encode())
	var podIPs []string
	for _, agent := range seen.agents {
		acknowledged := agent.answered && !agent.tooOld() && agent.Revision == revision
		// An agent reads the settings when it starts. One that is only silent may be serving.
		yetToStart := !agent.answered && !serverRuns(agent.pod) && madeForProtocol(agent.pod)
		if !acknowledged && !yetToStart {
			return
		}
		if agent.pod.Status.PodIP != "" {
			podIPs = append(podIPs, agent.pod.Status.PodIP)
		}
	}
	if len(podIPs) > 0 {
		r.settings.Rotation = r.settings.Rotation.Advance(podIPs)
	}
}

func serverRuns(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return (status.Name == build.Redis || status.Name == build.Sentinel) && status.State.Running != nil
	})
}

// learnIsolation has the servers use their own users once all have them.
func (r *run) learnIsolation(seen observation) {
	if r.inherited() || slices.ContainsFunc(seen.agents, func(a agentState) bool { return a.answered && !a.Users }) {
		r.settings.Isolated = false
	} else if len(seen.agents) == len(seen.Members)+len(seen.Sentinels) && !slices.ContainsFunc(seen.agents, func(a agentState) bool { return a.RunID == "" }) {
		r.settings.Isolated = true
	}
}

// awaitSettings hurries the settings to the agents that lack them, and reports those refused.
func (r *run) awaitSettings(ctx context.Context, seen observation) error {
	revision := settings.Revision(r.settings.Encode())
	var faults []error
	for _, agent := range seen.agents {
		switch {
		case !agent.answered || agent.pod.DeletionTimestamp != nil:
		case agent.Revision != revision:
			r.MarkWaiting("ApplyingSettings", "not every server has the current settings; if that lasts, see their logs")
			// An agent that has yet to report has only just read them.
			if agent.Revision != "" || !r.settings.Isolated {
				faults = append(faults, r.hurry(ctx, agent.pod, revision))
			}
		case len(agent.Rejected) > 0 && r.outdated(agent.pod):
			// The pod that replaces it may have the image or the memory that the setting needs.
			r.MarkWaiting("RollingUpdate", "a pod is still to be replaced")
		case len(agent.Rejected) > 0:
			r.MarkStalled("SettingRefused", refusalMessage(agent))
		}
	}
	r.reportFullMaster(seen)
	return errors.Join(faults...)
}

func (r *run) hurry(ctx context.Context, pod *corev1.Pod, revision string) error {
	hurried, err := r.RefreshVolumes(ctx, pod, revision)
	if hurried {
		r.RequeueAfter(recheckUrgent)
	}
	return err
}

// outdated reports whether the roll is going to replace pod.
func (r *run) outdated(pod *corev1.Pod) bool {
	if pod.Labels[labels.Component] == build.Sentinel {
		return workload.Outdated(&r.sentinels.set, pod)
	}
	return workload.Outdated(&r.members.set, pod)
}

func refusalMessage(agent agentState) string {
	field := "spec.config"
	if agent.pod.Labels[labels.Component] == build.Sentinel {
		field = "spec.sentinel.customConfig"
	}
	var refusals []string
	for _, name := range agent.Rejected {
		refusal := name + " is refused"
		if reason := agent.Reasons[name]; reason != "" {
			refusal += " (" + reason + ")"
		}
		refusals = append(refusals, refusal)
	}
	return fmt.Sprintf("%s: %s; correct or remove it", field, strings.Join(refusals, ", "))
}

// checkShutdownScript keeps a roll from starting pods that could not mount it.
func (r *run) checkShutdownScript(ctx context.Context) error {
	name := r.cluster.Spec.ShutdownConfigMap
	if name == "" {
		return nil
	}
	var scripts corev1.ConfigMap
	if err := r.Reader().Get(ctx, client.ObjectKey{Namespace: r.cluster.Namespace, Name: name}, &scripts); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading ConfigMap %s: %w", name, err)
	}
	if scripts.Data[build.ShutdownKey] == "" {
		return reconciler.Stall("ShutdownScriptMissing", fmt.Sprintf("spec.shutdownConfigMap: create ConfigMap %q with the key %s", name, build.ShutdownKey))
	}
	return nil
}
