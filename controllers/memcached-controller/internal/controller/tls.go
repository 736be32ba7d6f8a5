package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/memcached"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// recheckRenewal is how soon a shard is asked again while the kubelet fetches its Secret.
const recheckRenewal = 500 * time.Millisecond

// readCredentials checks the Secret of spec.tls. No shard is given one that is unfit.
func readCredentials(ctx context.Context, pass *reconciler.Pass, cache build.Cache, live *appsv1.StatefulSet) (certs.Credentials, error) {
	if cache.Spec.TLS == nil {
		return certs.Credentials{}, nil
	}
	credentials, err := readSecret(ctx, pass, cache)
	if err == nil || reconciler.IsFailure(err) {
		return credentials, err
	}
	pass.ReportError(err)
	template := live.Spec.Template
	authority := memcached.ClientAuthority(template.ObjectMeta)
	if memcached.MountedSecret(template.Spec) != cache.Spec.TLS.SecretName || (authority != "") != cache.Spec.TLS.Mutual() {
		return credentials, err
	}
	// The shards keep the certificate that they have, and repairs go on.
	return certs.Credentials{ClientAuthority: authority}, nil
}

func readSecret(ctx context.Context, pass *reconciler.Pass, cache build.Cache) (certs.Credentials, error) {
	needs := certs.Requirements{Serving: true, Verifying: cache.Spec.Router.On(), Mutual: cache.Spec.TLS.Mutual()}
	for position := 0; needs.Verifying && position < int(cache.Spec.Shards); position++ {
		needs.Names = append(needs.Names, cache.Host(position))
	}
	key := client.ObjectKey{Namespace: cache.Namespace, Name: cache.Spec.TLS.SecretName}
	return certs.Load(ctx, pass.Reader(), key, needs)
}

// renew has the shards load the Secret's certificate.
func renew(ctx context.Context, pass *reconciler.Pass, cache build.Cache, pods []corev1.Pod, servers shard.Set, credentials certs.Credentials) error {
	if credentials.Certificate == nil {
		return nil
	}
	var secured []corev1.Pod
	serverOf := map[string]*memcached.Server{}
	for position, server := range servers {
		if pod := podAt(cache, pods, position); server != nil && memcached.MountedSecret(pod.Spec) == cache.Spec.TLS.SecretName {
			secured, serverOf[pod.Name] = append(secured, *pod), server
		}
	}
	type outcome struct {
		behind, hurried bool
		err             error
	}
	outcomes := workload.MapConcurrently(secured, func(pod *corev1.Pod) outcome {
		server := serverOf[pod.Name]
		if current, _ := server.Presents(ctx, credentials.Certificate); current {
			return outcome{}
		}
		// It loads what its volume holds now. The next pass shows whether that was the new one.
		_, _ = server.Query(ctx, "refresh_certs")
		hurried, err := pass.RefreshVolumes(ctx, pod, credentials.Version)
		return outcome{true, hurried, err}
	})

	if slices.ContainsFunc(outcomes, func(got outcome) bool { return got.behind }) {
		pass.MarkWaiting("RenewingCertificate", "not every shard has loaded the Secret's certificate; if that lasts, see their logs")
	}
	var faults []error
	for _, got := range outcomes {
		if faults = append(faults, got.err); got.hurried {
			pass.RequeueAfter(recheckRenewal)
		}
	}
	return errors.Join(faults...)
}
