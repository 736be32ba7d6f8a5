package sentinel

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
func (p *clusterPass) wantedStage() protocol.Stage {
	given := p.cluster.Spec.TLS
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
func (p *clusterPass) chooseTLS(ctx context.Context, first bool) error {
	given := p.cluster.Spec.TLS
	settings := &p.settings.TLS
	if given == nil || !given.ClientCertificates {
		settings.ClientCertificates = false
	}
	// A cluster that has never had a master has no clients, and its pods may not start with the last settings.
	direct := first || p.cluster.Status.Master == ""
	if given == nil && direct {
		*settings = protocol.TLS{}
	}
	p.keepAuthority()
	if given == nil {
		return nil
	}
	settings.LeavingSince = time.Time{}

	if err := p.checkServersHaveUsers("spec.tls"); err != nil {
		// A takeover has to go on, so this does not end even the first pass.
		return p.keepGoing(err, false)
	}
	wanted, err := p.wantedCredentials(ctx)
	if err != nil {
		return p.keepGoing(err, first)
	}

	switch {
	case direct:
		*settings = protocol.TLS{Stage: p.wantedStage(), ClientCertificates: given.ClientCertificates, Current: wanted}
	case settings.Stage == protocol.TLSOff:
		p.firstCredentials = wanted
		return nil
	default:
		*settings = settings.Offer(wanted)
	}
	settings.PodDomain = p.cluster.PodDomain()
	return nil
}

// keepAuthority keeps the controller's own CA while it is wanted, or what it has issued is in use. So a mistake
// in spec.tls can be undone.
func (p *clusterPass) keepAuthority() {
	given := p.cluster.Spec.TLS
	wanted := given != nil && given.SecretName == ""
	inUse := slices.ContainsFunc(p.settings.TLS.Trusted(), func(credentials protocol.Credentials) bool {
		return credentials.ClientCertificate != ""
	})

	if wanted || inUse {
		name := p.cluster.AuthoritySecretName()
		p.SkipPruning(func(child client.Object) bool { return child.GetName() == name })
	}
}

// advanceTLS takes the next step. Every pod has the current settings.
func (p *clusterPass) advanceTLS(observed observation) {
	settings := &p.settings.TLS
	refused := slices.ContainsFunc(observed.agents, func(agent agentState) bool { return agent.TLSRefusal != "" })
	now := time.Now().UTC().Truncate(time.Second)

	switch {
	case settings.Stage > p.wantedStage():
		p.lowerStage(now)
	case settings.Stage == protocol.TLSOff:
		if p.firstCredentials != (protocol.Credentials{}) {
			*settings = protocol.TLS{Stage: protocol.TLSAccepted, Current: p.firstCredentials}
			settings.PodDomain = p.cluster.PodDomain()
		}
	case settings.Phase == protocol.Switching:
		*settings = settings.Settle()
	case settings.Phase == protocol.Offering && refused:
		// The running credentials stay.
	case settings.Phase == protocol.Offering && settings.TrustedSince.IsZero():
		settings.TrustedSince = now
	case settings.Phase == protocol.Offering && !p.isOverlapping(now):
		*settings = settings.Switch()
	case refused:
		// The server would fail in the next stage.
	case p.lacksClientCertificates() && canBeClients(*settings):
		settings.ClientCertificates = true
	case settings.Stage < p.wantedStage():
		settings.Stage++
	}
}

// lowerStage goes towards plaintext. The connection Secrets stop asking for TLS at protocol.TLSAccepted, and clients
// then have the overlap to follow.
func (p *clusterPass) lowerStage(now time.Time) {
	settings := &p.settings.TLS
	switch {
	case settings.Stage == protocol.TLSRequired:
		settings.Stage = protocol.TLSUsed
	case settings.Stage == protocol.TLSUsed:
		settings.Stage = protocol.TLSAccepted
		settings.LeavingSince = now
	case !p.isLeavingTLS(now):
		*settings = protocol.TLS{}
	}
}

func (p *clusterPass) isLeavingTLS(now time.Time) bool {
	return now.Before(p.settings.TLS.LeavingSince.Add(p.overlap()))
}

func (p *clusterPass) lacksClientCertificates() bool {
	given := p.cluster.Spec.TLS
	return given != nil && given.ClientCertificates && !p.settings.TLS.ClientCertificates
}

// canBeClients reports whether the servers would admit each other if they asked for client certificates.
func canBeClients(settings protocol.TLS) bool {
	return !slices.ContainsFunc(settings.Trusted(), func(credentials protocol.Credentials) bool {
		_, err := certs.Parse(secretData(credentials), certs.Requirements{Mutual: true})
		return err != nil
	})
}

// isOverlapping reports whether clients are still being given time to pick up the next authority.
func (p *clusterPass) isOverlapping(now time.Time) bool {
	settings := p.settings.TLS
	return needsOverlap(settings, now) && now.Before(settings.TrustedSince.Add(p.overlap()))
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

func (p *clusterPass) reportRefusedTLS(agent agentState) {
	if agent.TLSRefusal != "" {
		p.MarkStalled(v1beta1.ReasonTLSRefused, fmt.Sprintf("spec.tls: the server in pod %s refuses it (%s); "+
			"use an image that was built with TLS, or another certificate", agent.pod.Name, agent.TLSRefusal))
	}
}

func (p *clusterPass) reportTLS() {
	settings := p.settings.TLS
	p.cluster.Status.TLS = nil
	if settings.Stage != protocol.TLSOff {
		p.cluster.Status.TLS = &v1beta1.TLSStatus{
			PlaintextAllowed: settings.Stage != protocol.TLSRequired,
			ExpiresAt:        metav1.NewTime(leafOf(settings.Current).NotAfter),
		}
	}
}

// awaitTLS keeps the resource from being Ready until TLS is as the spec says. An overlap does not count, because
// all clients are served during it.
func (p *clusterPass) awaitTLS() {
	if p.isLeavingTLS(time.Now()) {
		return
	}

	settings := p.settings.TLS
	replacing := settings.Phase != protocol.Settled && !p.isOverlapping(time.Now())
	if settings.Stage != p.wantedStage() || replacing || p.lacksClientCertificates() {
		p.MarkWaiting(v1beta1.ReasonApplyingSettings, "TLS is being changed in steps, and each waits for every pod")
	}
}
