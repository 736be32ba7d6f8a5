package protocol

import (
	"strings"
	"time"
)

// Stage is how far a cluster is on the way from plaintext to TLS. It changes by one step at a time, in either
// direction, and each step waits for every pod. So each pod accepts what the others send.
type Stage int

// The stages, in order.
const (
	// TLSOff means that servers accept only plaintext.
	TLSOff Stage = iota
	// TLSAccepted means that servers accept both, and still connect to each other in plaintext.
	TLSAccepted
	// TLSUsed means that servers accept both, and connect to each other with TLS.
	TLSUsed
	// TLSRequired means that servers accept only TLS.
	TLSRequired
)

// Credentials are a certificate with its key, and the authority that signed it. All are in PEM.
type Credentials struct {
	Certificate string `json:"certificate"`
	Key         string `json:"key"`
	Authority   string `json:"authority"`
	// ClientCertificate and ClientKey are for applications. They are set only if the controller is the issuer.
	ClientCertificate string `json:"clientCertificate,omitempty"`
	ClientKey         string `json:"clientKey,omitempty"`
}

// TLS is the state of a cluster's encryption. It is zero while that is off.
type TLS struct {
	Stage Stage `json:"stage"`
	// ClientCertificates is true when TLS clients need a certificate.
	ClientCertificates bool `json:"clientCertificates,omitempty"`
	// PodDomain follows a pod's address in the names that Sentinels give to TLS clients.
	PodDomain string `json:"podDomain"`

	// Current is what servers present.
	Current Credentials `json:"current"`
	// Other is trusted too while the credentials are being replaced. It is the next while Phase is Offering, and the
	// previous while that is Switching.
	Other Credentials `json:"other,omitzero"`
	Phase Phase       `json:"phase,omitempty"`
	// TrustedSince is when every server was known to trust the next credentials.
	TrustedSince time.Time `json:"trustedSince,omitzero"`
	// LeavingSince is when clients were told to stop using TLS, which is being turned off.
	LeavingSince time.Time `json:"leavingSince,omitzero"`
}

// Trusted returns the credentials that a server of the cluster may present.
func (t TLS) Trusted() []Credentials {
	if t.Phase == Settled {
		return []Credentials{t.Current}
	}
	return []Credentials{t.Current, t.Other}
}

// Authorities returns the authorities to trust, in PEM. They are the same before and after Switch.
func (t TLS) Authorities() string {
	if t.Phase == Settled || t.Other.Authority == t.Current.Authority {
		return t.Current.Authority
	}

	first := min(t.Current.Authority, t.Other.Authority)
	second := max(t.Current.Authority, t.Other.Authority)
	return strings.TrimSpace(first) + "\n" + second
}

// Newest returns the credentials that servers present, or are about to.
func (t TLS) Newest() Credentials {
	if t.Phase == Offering {
		return t.Other
	}
	return t.Current
}

// Offer begins to replace the credentials with wanted, unless an earlier replacement has to finish first.
func (t TLS) Offer(wanted Credentials) TLS {
	if t.Phase == Switching || wanted == t.Newest() {
		return t
	}
	if wanted == t.Current {
		return t.Settle()
	}

	t.Phase = Offering
	t.Other = wanted
	t.TrustedSince = time.Time{}
	return t
}

// Switch has the servers present the credentials that were offered. Every pod must trust those.
func (t TLS) Switch() TLS {
	t.Phase = Switching
	t.Current, t.Other = t.Other, t.Current
	t.TrustedSince = time.Time{}
	return t
}

// Settle ends the trust in the other credentials. No pod may present those.
func (t TLS) Settle() TLS {
	t.Phase = Settled
	t.Other = Credentials{}
	t.TrustedSince = time.Time{}
	return t
}

// AdmitsFewerThan reports whether a client that the earlier settings admitted could now be refused.
func (t TLS) AdmitsFewerThan(earlier TLS) bool {
	plaintextEnded := t.Stage == TLSRequired && earlier.Stage != TLSRequired
	certificatesBegan := t.ClientCertificates && !earlier.ClientCertificates
	authorityDropped := t.ClientCertificates && t.Phase == Settled && t.Authorities() != earlier.Authorities()
	return plaintextEnded || certificatesBegan || authorityDropped
}

// HostNameOf returns the name in DNS of the pod with an IP address. Unlike the name that a StatefulSet gives a pod,
// it is never out of date in a cache: https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/#pods
func (t TLS) HostNameOf(ip string) string {
	return strings.NewReplacer(".", "-", ":", "-").Replace(ip) + "." + t.PodDomain
}
