package cloud

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/trust"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;update;patch;delete

// These annotations of the ConfigMap of authorities have the times of its trust.Bundle.
const (
	changedAtAnnotation  = "flotilla.dev/authority-changed-at"
	reissuedAtAnnotation = "flotilla.dev/certificates-reissued-at"
)

// certifier gives the servers of a cloud their certificates. For a cloud without TLS it is empty.
type certifier struct {
	issuer trust.Issuer
	bundle trust.Bundle
}

// openCertifier reads or makes the cloud's authority, and applies the ConfigMap that its clients trust.
func openCertifier(ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack) (certifier, error) {
	if !(service.Context{Cloud: cloud}).ServesTLS() {
		return certifier{}, nil
	}
	issuer, err := readIssuer(ctx, pass, cloud)
	if err != nil {
		return certifier{}, err
	}

	id := build.Identity(cloud, build.Name, service.AuthorityName)
	var live corev1.ConfigMap
	if err := pass.Find(ctx, id, service.AuthorityName, &live); err != nil {
		return certifier{}, err
	}
	servers, err := observeServers(ctx, pass, cloud)
	if err != nil {
		return certifier{}, err
	}

	trusted := trust.Bundle{PEM: []byte(live.Data[certs.AuthorityKey])}
	// Without its annotation, a time is zero.
	trusted.ChangedAt, _ = time.Parse(time.RFC3339, live.Annotations[changedAtAnnotation])
	trusted.ReissuedAt, _ = time.Parse(time.RFC3339, live.Annotations[reissuedAtAnnotation])
	bundle := trust.Update(trusted, issuer, servers, time.Now())

	wanted := &corev1.ConfigMap{
		ObjectMeta: id.Meta(service.AuthorityName),
		Data:       map[string]string{certs.AuthorityKey: string(bundle.PEM)},
	}
	times := map[string]time.Time{changedAtAnnotation: bundle.ChangedAt, reissuedAtAnnotation: bundle.ReissuedAt}
	for name, at := range times {
		if !at.IsZero() {
			metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, name, at.UTC().Format(time.RFC3339))
		}
	}
	return certifier{issuer: issuer, bundle: bundle}, pass.Apply(ctx, wanted)
}

func observeServers(ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack) (trust.Servers, error) {
	var all corev1.SecretList
	if err := pass.Client().List(ctx, &all, client.InNamespace(pass.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return trust.Servers{}, fmt.Errorf("listing the servers' certificates: %w", err)
	}

	servers := trust.Servers{Healthy: meta.IsStatusConditionTrue(cloud.Status.Conditions, common.Ready)}
	for _, secret := range all.Items {
		if strings.HasSuffix(secret.Name, service.ServerSecret("")) {
			servers.Certificates = append(servers.Certificates, certs.ParseAll(secret.Data[corev1.TLSCertKey])...)
		}
	}
	return servers, nil
}

func readIssuer(ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack) (trust.Issuer, error) {
	secret, err := readAuthority(ctx, pass, cloud)
	if err != nil {
		return trust.Issuer{}, err
	}
	issuer, err := trust.ParseIssuer(secret.Data, time.Now())
	if err != nil {
		return trust.Issuer{}, reconciler.Stall(common.ReasonTLSSecretUnfit, fmt.Sprintf("Secret %s %v", secret.Name, err))
	}
	return issuer, nil
}

// readAuthority returns the user's Secret, or else the controller's, which it creates and renews.
func readAuthority(ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack) (*corev1.Secret, error) {
	if name := string(cloud.Spec.TLS.CASecretName); name != "" {
		secret := &corev1.Secret{}
		found, err := pass.Lookup(ctx, name, secret)
		if err == nil && !found {
			message := fmt.Sprintf("Secret %s does not exist; create it, or correct spec.tls.caSecretName", name)
			err = reconciler.Stall(common.ReasonTLSSecretUnfit, message)
		}
		return secret, err
	}

	secret, err := pass.GetOrCreate(ctx, service.AuthorityName, func() (*corev1.Secret, error) {
		authority, err := certs.NewAuthority("OpenStack in "+cloud.Namespace, time.Now())
		if err != nil {
			return nil, err
		}
		fresh := build.Secret(build.Identity(cloud, build.Name, service.AuthorityName), service.AuthorityName, nil)
		return fresh, putAuthority(fresh, authority)
	})
	if err != nil || secret.Labels[labels.Controller] != build.Name {
		return secret, err
	}
	return secret, renewAuthority(ctx, pass, secret)
}

func renewAuthority(ctx context.Context, pass store.Pass, secret *corev1.Secret) error {
	current, err := certs.ParseAuthority(pairIn(secret))
	if err != nil {
		return reconciler.Stall(common.ReasonTLSSecretUnfit,
			"Secret "+secret.Name+" is damaged; delete it to get a new authority")
	}
	renewed, err := current.Renewed(time.Now())
	if err != nil || bytes.Equal(renewed.Certificate(), current.Certificate()) {
		return err
	}

	if err := putAuthority(secret, renewed); err != nil {
		return err
	}
	return pass.WriteSecret(ctx, secret)
}

func putAuthority(secret *corev1.Secret, authority certs.Authority) error {
	pair, err := authority.Encode()
	secret.Data = map[string][]byte{corev1.TLSCertKey: pair.Certificate, corev1.TLSPrivateKeyKey: pair.Key}
	return err
}

func pairIn(secret *corev1.Secret) certs.Pair {
	return certs.Pair{Certificate: secret.Data[corev1.TLSCertKey], Key: secret.Data[corev1.TLSPrivateKeyKey]}
}

// apply issues or renews a server's certificate, and returns a digest of it. wanted can be nil.
func (c certifier) apply(ctx context.Context, pass store.Pass, wanted *build.ServerCertificate) (string, error) {
	if wanted == nil {
		return "", nil
	}

	var live corev1.Secret
	if err := pass.Find(ctx, wanted.Identity, wanted.Secret, &live); err != nil {
		return "", err
	}
	pair, err := c.bundle.Certificate(c.issuer, pairIn(&live), wanted.Request, time.Now())
	if err != nil {
		return "", err
	}

	secret := build.Secret(wanted.Identity, wanted.Secret, map[string]string{
		certs.AuthorityKey:      string(c.bundle.PEM),
		corev1.TLSCertKey:       string(pair.Certificate),
		corev1.TLSPrivateKeyKey: string(pair.Key),
	})
	return build.Digest(pair.Certificate), pass.Apply(ctx, secret)
}
