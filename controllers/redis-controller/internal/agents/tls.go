package agents

import (
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/certs"
)

// TLS changes in steps, each of which waits until every pod has the last. chooseTLS takes the steps that can lock
// no pod out, and advanceTLS the others. protocol.TLS describes the stages and phases.

// wantedStage returns the stage that the spec asks for.
func (k *Keeper) wantedStage() protocol.Stage {
	given := k.Spec.TLS
	switch {
	case given == nil:
		return protocol.TLSOff
	case given.AllowPlaintext:
		return protocol.TLSUsed
	default:
		return protocol.TLSRequired
	}
}

// chooseTLS offers the credentials that the spec asks for. If those are unfit, the running ones stay.
func (k *Keeper) chooseTLS(ctx context.Context, first bool) error {
	given := k.Spec.TLS
	settings := &k.Settings.TLS
	if given == nil || !given.ClientCertificates {
		settings.ClientCertificates = false
	}
	// A cluster that has never served has no clients, and its pods may not start with the last settings.
	direct := first || !k.HasServed
	if given == nil && direct {
		*settings = protocol.TLS{}
	}
	k.keepAuthority()
	if given == nil {
		return nil
	}
	settings.LeavingSince = time.Time{}

	if err := k.CheckServersHaveUsers("spec.tls"); err != nil {
		// A takeover has to go on, so this does not end even the first pass.
		return k.KeepGoing(err, false)
	}
	wanted, err := k.wantedCredentials(ctx)
	if err != nil {
		return k.KeepGoing(err, first)
	}

	switch {
	case direct:
		*settings = protocol.TLS{Stage: k.wantedStage(), ClientCertificates: given.ClientCertificates, Current: wanted}
	case settings.Stage == protocol.TLSOff:
		k.firstCredentials = wanted
		return nil
	default:
		*settings = settings.Offer(wanted)
	}
	settings.PodDomain = k.Names.PodDomain
	return nil
}

// keepAuthority keeps the controller's own CA while it is wanted, or what it has issued is in use. So a mistake
// in spec.tls can be undone.
func (k *Keeper) keepAuthority() {
	given := k.Spec.TLS
	wanted := given != nil && given.SecretName == ""
	inUse := slices.ContainsFunc(k.Settings.TLS.Trusted(), func(credentials protocol.Credentials) bool {
		return credentials.ClientCertificate != ""
	})

	if wanted || inUse {
		name := k.Secrets.AuthorityName()
		k.SkipPruning(func(child client.Object) bool { return child.GetName() == name })
	}
}

// advanceTLS takes the next step. Every pod has the current settings.
func (k *Keeper) advanceTLS(agents []State) {
	settings := &k.Settings.TLS
	refused := slices.ContainsFunc(agents, func(agent State) bool { return agent.TLSRefusal != "" })
	now := time.Now().UTC().Truncate(time.Second)

	switch {
	case settings.Stage > k.wantedStage():
		k.lowerStage(now)
	case settings.Stage == protocol.TLSOff:
		if k.firstCredentials != (protocol.Credentials{}) {
			*settings = protocol.TLS{Stage: protocol.TLSAccepted, Current: k.firstCredentials}
			settings.PodDomain = k.Names.PodDomain
		}
	case settings.Phase == protocol.Switching:
		*settings = settings.Settle()
	case settings.Phase == protocol.Offering && refused:
		// The running credentials stay.
	case settings.Phase == protocol.Offering && settings.TrustedSince.IsZero():
		settings.TrustedSince = now
	case settings.Phase == protocol.Offering && !k.isOverlapping(now):
		*settings = settings.Switch()
	case refused:
		// The server would fail in the next stage.
	case k.lacksClientCertificates() && canBeClients(*settings):
		settings.ClientCertificates = true
	case settings.Stage < k.wantedStage():
		settings.Stage++
	}
}

// lowerStage goes towards plaintext. The connection Secrets stop asking for TLS at protocol.TLSAccepted, and clients
// then have the overlap to follow.
func (k *Keeper) lowerStage(now time.Time) {
	settings := &k.Settings.TLS
	switch {
	case settings.Stage == protocol.TLSRequired:
		settings.Stage = protocol.TLSUsed
	case settings.Stage == protocol.TLSUsed:
		settings.Stage = protocol.TLSAccepted
		settings.LeavingSince = now
	case !k.isLeavingTLS(now):
		*settings = protocol.TLS{}
	}
}

func (k *Keeper) isLeavingTLS(now time.Time) bool {
	return now.Before(k.Settings.TLS.LeavingSince.Add(k.overlap()))
}

func (k *Keeper) lacksClientCertificates() bool {
	given := k.Spec.TLS
	return given != nil && given.ClientCertificates && !k.Settings.TLS.ClientCertificates
}

// canBeClients reports whether the servers would admit each other if they asked for client certificates.
func canBeClients(settings protocol.TLS) bool {
	return !slices.ContainsFunc(settings.Trusted(), func(credentials protocol.Credentials) bool {
		_, err := certs.Parse(secretData(credentials), certs.Requirements{Mutual: true})
		return err != nil
	})
}

// isOverlapping reports whether clients are still being given time to pick up the next authority.
func (k *Keeper) isOverlapping(now time.Time) bool {
	settings := k.Settings.TLS
	return needsOverlap(settings, now) && now.Before(settings.TrustedSince.Add(k.overlap()))
}

// needsOverlap reports whether the next certificate would lock out clients that work with the current one.
func needsOverlap(settings protocol.TLS, now time.Time) bool {
	inUse := settings.Stage >= protocol.TLSUsed && now.Before(leafOf(settings.Current).NotAfter)
	if settings.Phase != protocol.Offering || !inUse {
		return false
	}

	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), CurrentTime: now}
	options.Roots.AppendCertsFromPEM([]byte(settings.Current.Authority))
	options.Intermediates.AppendCertsFromPEM([]byte(settings.Other.Certificate))
	_, err := leafOf(settings.Other).Verify(options)
	return err != nil
}

func (k *Keeper) reportRefusedTLS(agent State) {
	if agent.TLSRefusal != "" {
		k.MarkStalled(v1beta1.ReasonTLSRefused, fmt.Sprintf("spec.tls: the server in pod %s refuses it (%s); "+
			"use an image that was built with TLS, or another certificate", agent.Pod.Name, agent.TLSRefusal))
	}
}

// TLSStatus returns nil while TLS is off.
func (k *Keeper) TLSStatus() *v1beta1.TLSStatus {
	settings := k.Settings.TLS
	if settings.Stage == protocol.TLSOff {
		return nil
	}
	return &v1beta1.TLSStatus{
		PlaintextAllowed: settings.Stage != protocol.TLSRequired,
		ExpiresAt:        metav1.NewTime(leafOf(settings.Current).NotAfter),
	}
}

// AwaitTLS keeps the resource from being Ready until TLS is as the spec says. An overlap does not count, because
// all clients are served during it.
func (k *Keeper) AwaitTLS() {
	if k.isLeavingTLS(time.Now()) {
		return
	}

	settings := k.Settings.TLS
	replacing := settings.Phase != protocol.Settled && !k.isOverlapping(time.Now())
	if settings.Stage != k.wantedStage() || replacing || k.lacksClientCertificates() {
		k.MarkWaiting(v1beta1.ReasonApplyingSettings, "TLS is being changed in steps, and each waits for every pod")
	}
}
