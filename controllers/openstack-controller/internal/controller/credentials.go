package controller

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// rotatedAnnotation is written together with the keys, so that no crash or restart adds a rotation.
const rotatedAnnotation = "flotilla.dev/rotated-at"

// secretOption finds the passwords and keys in a file, those of the user's included.
var secretOption = regexp.MustCompile(`(?mi)^\w*(?:password|secret|key|kek) *[=:](.*)$`)

// gather fills in the files, passwords and keys that a service's configuration needs.
func (r *run) gather(ctx context.Context, m *member) error {
	// A key that was made during a restore would stand in the way of the backup's.
	restoring := r.cloud.Spec.Restore != nil || slices.ContainsFunc(m.databases, func(d *schema) bool { return d.contents.Restore != nil })
	if len(m.Context.DatabaseURLs) < len(m.databases) || m.unreachable != nil && restoring {
		return m.unreachable
	}
	err := r.gatherFiles(ctx, m)
	if err == nil && m.Service.Service == service.Keystone {
		m.Context.AdminPassword, err = r.adminPassword(ctx, m)
	}
	if err == nil && m.Service.Service == service.Ceph {
		err = r.provideCephClient(ctx, m)
	}
	if err == nil && m.Needs.User {
		m.Context.Password, err = r.password(ctx, m, m.Name+"-keystone")
	}
	if err == nil && m.Needs.Broker != "" {
		m.Context.TransportURL, err = r.transportURL(ctx, m, m.Needs.Broker)
	}
	if err == nil && m.Needs.Notifications && r.cloud.Spec.Nova != nil {
		m.Context.Notifications, err = r.transportURL(ctx, m, service.Nova.Needs.Broker)
	}
	for _, key := range m.Keys {
		if err == nil {
			err = r.gatherKey(ctx, m, key)
		}
	}
	m.secrets = append(m.secrets, m.Context.AdminPassword, m.Context.Password, m.Context.TransportURL)
	for _, match := range secretOption.FindAllStringSubmatch(m.Configuration(m.Context, m.Written)[m.ConfigFile], -1) {
		m.secrets = append(m.secrets, strings.TrimSpace(match[1]))
	}
	return err
}

func (r *run) gatherFiles(ctx context.Context, m *member) error {
	for _, name := range []string{m.Name + "-config", m.MoreConfig} {
		// Ceph's is the clients' file, and no wish of the user's.
		if name == "" || name == service.CephSecret {
			continue
		}
		var written corev1.Secret
		if _, err := r.get(ctx, name, &written); err != nil {
			return err
		}
		// The predecessor wrote Keystone's and Ceilometer's itself.
		if slices.ContainsFunc(written.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager != build.Predecessor }) || len(written.ManagedFields) == 0 {
			m.Written = labels.Merge(m.Written, build.Entries(&written))
		}
	}
	return nil
}

func (r *run) provideCephClient(ctx context.Context, m *member) error {
	secret, err := r.once(ctx, m.Secret(service.CephSecret, service.CephClient(m.Context)), nil)
	if err == nil && secret.Labels[labels.Controller] != build.Name {
		return reconciler.Stall("NameTaken", fmt.Sprintf("Secret %s names a Ceph of your own, and spec.trial runs another; remove one of the two", secret.Name))
	}
	return err
}

func first(values []string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return values[0], nil
}

func (r *run) password(ctx context.Context, m *member, secret string) (string, error) {
	return first(r.onceValues(ctx, m.Secret(secret, map[string]string{"password": keys.Password()}), "password"))
}

func (r *run) adminPassword(ctx context.Context, m *member) (string, error) {
	if ref := r.cloud.Spec.Admin.PasswordSecretRef; ref != nil {
		if string(ref.Name) == m.Context.AdminSecret() {
			return "", reconciler.Stall("InvalidSpec", fmt.Sprintf("spec.admin.passwordSecretRef: the controller writes Secret %s; give yours another name", ref.Name))
		}
		return first(r.values(ctx, ref.Name, cmp.Or(ref.Key, "password")))
	}
	return r.password(ctx, m, service.AdminPasswordSecret)
}

func (r *run) transportURL(ctx context.Context, m *member, broker string) (string, error) {
	if ref := r.cloud.Spec.Messaging.URLSecretRef; ref != nil {
		url, err := first(r.values(ctx, ref.Name, cmp.Or(ref.Key, "url")))
		return strings.TrimSpace(url), err
	}
	fresh := m.Secret(broker+"-rabbitmq", map[string]string{"username": broker, "password": keys.Password()})
	values, err := r.onceValues(ctx, fresh, "username", "password")
	if err != nil {
		return "", err
	}
	m.secrets = append(m.secrets, values[1])
	return build.TransportURL(r.cloud, broker, values[0], values[1]), nil
}

func (r *run) gatherKey(ctx context.Context, m *member, key service.Key) error {
	fresh := m.Secret(key.Secret, nil)
	switch {
	case key.Entry == "":
		fresh.Data = keys.NewRepository()
	case m.Overridden(m.Context, m.Written, key.Section, key.Option):
		return nil
	default:
		fresh.Data[key.Entry] = []byte(key.Generate())
	}
	if key.Rotates {
		metav1.SetMetaDataAnnotation(&fresh.ObjectMeta, rotatedAnnotation, time.Now().UTC().Format(time.RFC3339))
	}

	var veto error
	if key.Opens != "" {
		veto = m.unreachable
		// Of a database that the user named, only our records tell.
		_, ours := m.Connection(m.Context, m.Written)
		if slices.ContainsFunc(m.databases, populated) || !ours && (len(m.status.Steps) > 0 || r.heldData(m)) {
			veto = reconciler.Stall("KeyMissing", fmt.Sprintf(
				"Secret %s is missing, and a new key would not open the %s in database %s; restore the Secret, or drop the database to start anew",
				key.Secret, key.Opens, m.databases[0].account.Database))
		}
	}
	secret, err := r.once(ctx, fresh, veto)
	if err != nil {
		return err
	}

	if key.Entry == "" {
		if err := keys.Repository(secret.Data).Check(); err != nil {
			return reconciler.Stall("SecretInvalid", fmt.Sprintf("Secret %s %s; restore it", key.Secret, err))
		}
		if key.Rotates {
			return r.rotate(ctx, m, secret)
		}
		return nil
	}
	value, err := first(valuesOf(secret, key.Entry))
	if err == nil && key.Check != nil {
		if fault := key.Check(value); fault != nil {
			err = reconciler.Stall("SecretInvalid", fmt.Sprintf("key %q of Secret %s %s; restore it", key.Entry, key.Secret, fault))
		}
	}
	m.Context.Keys[key.Secret], m.secrets = strings.TrimSpace(value), append(m.secrets, strings.TrimSpace(value))
	return err
}

// rotate rotates once if that is due, however long ago it fell due: every pod must have
// seen the staged key before it comes into use.
func (r *run) rotate(ctx context.Context, m *member, secret *corev1.Secret) error {
	interval, count, err := service.Rotation(r.cloud.Spec.Keystone, m.Configuration(m.Context, m.Written)[m.ConfigFile])
	if err != nil {
		return reconciler.Stall("InvalidSpec", "Keystone's configuration: "+err.Error())
	}
	now := time.Now().UTC().Truncate(time.Second)
	last, err := time.Parse(time.RFC3339, secret.Annotations[rotatedAnnotation])
	// Keys from elsewhere may have rotated a moment ago.
	known := err == nil && last.Before(now.Add(interval))
	if due := now.Sub(last) >= interval; due || !known {
		if known {
			secret.Data = keys.Repository(secret.Data).Rotated(count)
		}
		last = now
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, rotatedAnnotation, last.Format(time.RFC3339))
		if err := r.Client().Update(ctx, secret); err != nil {
			return fmt.Errorf("rotating the keys in Secret %s: %w", secret.Name, err)
		}
		log.FromContext(ctx).Info("Wrote the Fernet keys", "rotated", known, "keys", len(secret.Data))
	}
	r.cloud.Status.KeysRotatedAt = &metav1.Time{Time: last}
	return nil
}
