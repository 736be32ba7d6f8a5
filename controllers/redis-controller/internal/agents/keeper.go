// Package agents keeps the agents of a cluster on the settings that its spec asks for, for both kinds of cluster.
// It chooses the users, passwords and certificates, changes them in steps that lock no pod out, and stores them in
// Secrets. Start at [Keeper].
package agents

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/children"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// PodToReplaceMessage says that a rolling update has not finished.
const PodToReplaceMessage = "a pod is still to be replaced"

const (
	// recheckMistake is how soon a Secret of the user's is read again. Its changes send no event.
	recheckMistake = 5 * time.Second
	// recheckDelivery is how soon an agent is asked again whether it has the new settings.
	recheckDelivery = 150 * time.Millisecond
)

// Keeper looks after a cluster's settings during one pass. A pass calls Load and Choose, and once it has asked the
// agents, Advance, Store and AwaitSettings.
type Keeper struct {
	*reconciler.Pass
	Resource common.Resource
	// Settings are changed in place.
	Settings *protocol.Settings
	Memory   *Memory
	// PasswordsInForce is the field of the status, which Advance sets.
	PasswordsInForce *map[string]string

	Spec v1beta1.Access
	// Password is that of the members' default user, and SentinelPassword that of the Sentinels'.
	Password         Password
	SentinelPassword Password

	Secrets children.Secrets
	Names   CertificateNames
	// HasServed is true once the cluster may have had clients.
	HasServed bool

	// authority is the Secret of the controller's own CA. chooseTLS sets it if that is new or renewed.
	authority *corev1.Secret
	// firstCredentials are those to turn TLS on with. chooseTLS sets them while it is still off.
	firstCredentials protocol.Credentials
	// passwordSources has the resourceVersion of each Secret that Choose took passwords from, or "" if that failed.
	passwordSources map[string]string
}

// Memory is what lasts from one pass to the next. Its zero value is ready for use.
type Memory struct {
	// secrets holds the user's Secrets that were read in the last moments, by name.
	secrets map[string]recentSecret
	// passwords are the last that every server accepted.
	passwords map[string]string
	// undoneCounts has the Undone.Count that each pod last reported.
	undoneCounts map[string]int
}

// Password is a password as the spec gives it. The zero value is no password.
type Password struct {
	// Field is the path of Ref in the resource, for messages.
	Field string
	// Ref takes precedence over Plain.
	Ref   *v1beta1.SecretKey
	Plain string
}

// CertificateNames are the names in a cluster's certificate.
type CertificateNames struct {
	// Subject is the common name of a certificate that the controller issues.
	Subject string
	// Required are the host names that any certificate must have, and Issued those that the controller's has.
	Required []string
	Issued   []string
	// PodDomain is the domain in which DNS resolves the address of a pod.
	PodDomain string
}

// Load reads the last settings, and reports whether the cluster has had none. remembered are those of the last pass.
func (k *Keeper) Load(ctx context.Context, remembered protocol.Settings, takingOver bool) (first bool, err error) {
	var secret corev1.Secret
	if err := k.Find(ctx, k.Secrets.Identity, k.Secrets.SettingsName(), &secret); err != nil {
		return false, err
	}

	stored, _, err := protocol.Decode(secret.Data[protocol.SettingsFile])
	if err == nil && stored.SystemPassword != "" {
		*k.Settings = stored
		return false, nil
	}
	if remembered.SystemPassword != "" {
		// The running servers still have that system password.
		*k.Settings = remembered
		return false, nil
	}

	*k.Settings = protocol.Settings{
		Protocol:       protocol.Version,
		SystemPassword: rand.Text(),
		Isolated:       !takingOver,
		// The predecessors set no maxmemory of their own.
		Uncapped: takingOver,
	}
	return true, nil
}

// Choose sets the users and the certificates that the spec asks for. first is the result of Load.
func (k *Keeper) Choose(ctx context.Context, first bool) error {
	k.Settings.Protocol = protocol.Version
	if err := k.chooseUsers(ctx, first); err != nil {
		return err
	}
	return k.chooseTLS(ctx, first)
}

// KeepGoing reports a mistake in one part of the spec, whose settings then stay as they were. It returns an error
// for a failed request, and for a mistake in a new cluster, which would otherwise start with less protection than
// its spec asks for.
func (k *Keeper) KeepGoing(err error, first bool) error {
	if err == nil {
		return nil
	}
	if reconciler.IsFailure(err) || first {
		k.RequeueAfter(recheckMistake)
		return err
	}
	k.ReportError(err)
	return nil
}

// Store writes the settings to the Secret that the pods mount.
func (k *Keeper) Store(ctx context.Context) error {
	if k.authority != nil {
		// It is stored before anything that it has signed.
		if err := k.Apply(ctx, k.authority); err != nil {
			return err
		}
	}
	return k.Apply(ctx, k.Secrets.Settings(*k.Settings))
}

// Publish writes the Secrets from which applications learn how to connect, and returns the default user's.
func (k *Keeper) Publish(ctx context.Context) (*corev1.LocalObjectReference, error) {
	var errs []error
	for _, user := range k.Settings.ClientUsers() {
		secret := k.Secrets.Connection(*k.Settings, user)
		if user.Name == protocol.DefaultUser || len(user.Rights.LastGoodRules) > 0 {
			errs = append(errs, k.Apply(ctx, secret))
			continue
		}
		// Not every member has this user yet.
		k.SkipPruning(func(child client.Object) bool { return child.GetName() == secret.Name })
	}

	return &corev1.LocalObjectReference{Name: k.Secrets.ConnectionName(protocol.DefaultUser)}, errors.Join(errs...)
}
