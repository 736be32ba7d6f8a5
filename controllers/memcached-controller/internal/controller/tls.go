package controller

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// certificateRecheckInterval is how often a shard is asked for its certificate while the kubelet
// updates its Secret volume.
const certificateRecheckInterval = 500 * time.Millisecond

// loadCredentials reads and checks the Secret of spec.tls, if there is one.
//
// A missing or unusable Secret stalls the resource. It ends the pass too, so that no shard is given
// that Secret, unless the shards mount it already. Then they keep the certificate that they have
// loaded, and the pass continues with its other repairs.
func loadCredentials(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, existing *appsv1.StatefulSet,
) (certs.Credentials, error) {
	if cache.Spec.TLS == nil {
		return certs.Credentials{}, nil
	}

	credentials, err := readTLSSecret(ctx, pass, cache)
	if err == nil {
		return credentials, nil
	}
	if reconciler.IsFailure(err) {
		return certs.Credentials{}, err
	}
	pass.ReportError(err)

	template := existing.Spec.Template
	authority := memcached.ClientAuthority(template.ObjectMeta)
	mountsSecret := memcached.MountedSecret(template.Spec) == cache.Spec.TLS.SecretName
	verifiesClients := authority != ""
	if !mountsSecret || verifiesClients != cache.Spec.TLS.Mutual() {
		return certs.Credentials{}, err
	}

	// With the same authority, the pod template stays as it is.
	return certs.Credentials{ClientAuthority: authority}, nil
}

func readTLSSecret(ctx context.Context, pass *reconciler.Pass, cache build.Cache) (certs.Credentials, error) {
	required := certs.Requirements{Serving: true, Mutual: cache.Spec.TLS.Mutual()}
	if cache.Spec.Router.On() {
		// The router checks each shard's name against the same Secret's authority.
		required.Verifying = true
		for position := range int(cache.Spec.Shards) {
			required.Names = append(required.Names, cache.Host(position))
		}
	}

	key := client.ObjectKey{Namespace: cache.Namespace, Name: cache.Spec.TLS.SecretName}
	return certs.Load(ctx, pass.Reader(), key, required)
}

// reloadResult is what reloadCertificate found for one shard.
type reloadResult struct {
	// outdated is true if the shard presents another certificate than the Secret's.
	outdated bool
	// refreshing is true while the kubelet is expected to update the shard's volume soon.
	refreshing bool
	err        error
}

// reloadCertificates makes the running shards load the certificate that the Secret holds.
func reloadCertificates(
	ctx context.Context, pass *reconciler.Pass, cache build.Cache, shards observedShards, credentials certs.Credentials,
) error {
	if credentials.Certificate == nil {
		return nil
	}

	// A pod that mounts another Secret gets the certificate when it is replaced.
	var pods []corev1.Pod
	serverByPodName := map[string]*memcached.Server{}
	for position, server := range shards.servers {
		if server == nil {
			continue
		}
		pod := workload.FindPod(shards.pods, cache.PodName(position))
		if memcached.MountedSecret(pod.Spec) == cache.Spec.TLS.SecretName {
			pods = append(pods, *pod)
			serverByPodName[pod.Name] = server
		}
	}

	results := workload.MapConcurrently(pods, func(pod *corev1.Pod) reloadResult {
		return reloadCertificate(ctx, pass, pod, serverByPodName[pod.Name], credentials)
	})

	var errs []error
	for _, result := range results {
		if result.outdated {
			pass.MarkWaiting(common.ReasonRenewingCertificate,
				"not every shard has loaded the Secret's certificate; if that lasts, see their logs")
		}
		if result.refreshing {
			pass.RequeueAfter(certificateRecheckInterval)
		}
		errs = append(errs, result.err)
	}
	return errors.Join(errs...)
}

// reloadCertificate runs concurrently for all shards, so it must not record anything on the pass.
func reloadCertificate(
	ctx context.Context, pass *reconciler.Pass, pod *corev1.Pod, server *memcached.Server, credentials certs.Credentials,
) reloadResult {
	upToDate, err := server.Presents(ctx, credentials.Certificate)
	if err == nil && upToDate {
		return reloadResult{}
	}

	// The shard loads whatever its volume holds at the moment, so the reply says little. The next
	// pass sees whether that was the Secret's certificate.
	_, _ = server.Query(ctx, "refresh_certs")

	refreshing, err := pass.RefreshVolumes(ctx, pod, credentials.Version)
	return reloadResult{outdated: true, refreshing: refreshing, err: err}
}
