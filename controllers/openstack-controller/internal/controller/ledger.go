package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// ledger records which databases and volumes have held data. Status cannot: it goes with the
// resource, or with a service's section, and the data stays. So this is a Secret that stays too.
type ledger struct {
	secret *corev1.Secret
	// entries are by the name of a database, or claimEntry of a claim. stored is how secret has them.
	entries, stored map[string]ledgerEntry
}

type ledgerEntry struct {
	// Mark is set while there should be data. It is new each time that there is data again.
	Mark string `json:"mark,omitempty"`
	// Elsewhere says that the data is in a database that the user's own configuration names.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Restore identifies the spec.restore that has had its turn for this database.
	Restore string `json:"restore,omitempty"`
}

func claimEntry(claim string) string { return "claim-" + claim }

func newMark() string { return strings.ToLower(keys.Password()[:6]) }

// readLedger gives every database an entry, before anything is made for it.
func (r *run) readLedger(ctx context.Context) error {
	secret := build.Ledger(r.cloud)
	// Not from the cache, where data that was just seen might still be unknown.
	if err := r.Reader().Get(ctx, client.ObjectKeyFromObject(secret), secret); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading Secret %s: %w", secret.Name, err)
	}
	stored := map[string]ledgerEntry{}
	for name, text := range secret.Data {
		var entry ledgerEntry
		if err := json.Unmarshal(text, &entry); err != nil {
			return reconciler.Stall("SecretInvalid", fmt.Sprintf(
				"key %q of Secret %s is damaged; remove that key, and it is made again", name, secret.Name))
		}
		stored[name] = entry
	}
	r.ledger = &ledger{secret: secret, entries: maps.Clone(stored), stored: stored}

	for _, m := range r.members {
		for _, d := range m.databases {
			entry, err := r.currentEntry(ctx, m, d)
			if err != nil {
				return err
			}
			r.ledger.entries[d.Name] = entry
		}
	}
	return r.saveLedger(ctx)
}

// currentEntry also covers a cloud that has no ledger: it is older than that, or has lost it.
func (r *run) currentEntry(ctx context.Context, m *member, d *schema) (ledgerEntry, error) {
	entry, recorded := r.ledger.entries[d.Name]
	held := m.status.Populated
	if !recorded && !m.enrolled {
		// A login of our making, for a service that is new to this resource, was left by an earlier one.
		var login corev1.Secret
		if _, err := r.get(ctx, d.Name+"-mysql", &login); err != nil {
			return entry, err
		}
		held = login.Labels[labels.Controller] == build.Name
	}
	if held && entry.Mark == "" {
		entry.Mark = newMark()
	}
	// The predecessor's pods serve data from wherever their configuration says, which may be gone by now.
	serves := func(set appsv1.DaemonSet) bool { return set.Status.NumberReady > 0 }
	if !recorded && !held && d.Section != "" && slices.ContainsFunc(m.predecessors, serves) {
		entry.Mark, entry.Elsewhere = newMark(), true
	}
	if r.cloud.Spec.Restore == nil || !recorded && r.record(d.Name).RestoredFrom != "" {
		entry.Restore = r.restoreDigest()
	}
	return entry, nil
}

// saveLedger writes the entries if they have changed.
func (r *run) saveLedger(ctx context.Context) (err error) {
	if maps.Equal(r.ledger.entries, r.ledger.stored) {
		return nil
	}
	secret := r.ledger.secret
	secret.Data = map[string][]byte{}
	for name, entry := range r.ledger.entries {
		// Nothing in it can fail to encode.
		secret.Data[name], _ = json.Marshal(entry)
	}
	if secret.ResourceVersion == "" {
		err = r.Client().Create(ctx, secret)
	} else {
		err = r.Client().Update(ctx, secret)
	}
	if err != nil {
		return fmt.Errorf("writing Secret %s: %w", secret.Name, err)
	}
	r.ledger.stored = maps.Clone(r.ledger.entries)
	return nil
}
