package cloud

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// storedLedger is a plan.Ledger and the Secret that holds it. The Secret has no owner, so it lasts as
// long as the data does.
type storedLedger struct {
	*plan.Ledger
	secret *corev1.Secret
	// stored are the entries as secret has them.
	stored map[string]plan.LedgerEntry
}

// openLedger reads the ledger, and stores an entry for every database before anything is created for it.
func openLedger(
	ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, services []*plan.Service,
) (*storedLedger, error) {
	ledger, err := readLedger(ctx, pass, cloud)
	if err != nil {
		return nil, err
	}

	for _, db := range plan.AllDatabases(services) {
		leftover, err := hasLeftoverLogin(ctx, pass, db, ledger)
		if err != nil {
			return nil, err
		}
		ledger.Enter(db, leftover)
	}

	if err := ledger.save(ctx, pass); err != nil {
		return nil, err
	}
	return ledger, nil
}

func readLedger(ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack) (*storedLedger, error) {
	id := build.Identity(cloud, build.Name, plan.LedgerSecret)
	secret := build.Secret(id, plan.LedgerSecret, nil)

	// This bypasses the informer cache, which might not know yet about data that the last pass saw.
	if err := pass.Reader().Get(ctx, pass.Key(secret.Name), secret); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", secret.Name, err)
	}

	stored := map[string]plan.LedgerEntry{}
	for name, text := range secret.Data {
		var entry plan.LedgerEntry
		if err := json.Unmarshal(text, &entry); err != nil {
			message := fmt.Sprintf("key %q of Secret %s is damaged; remove that key, and it is made again", name, secret.Name)
			return nil, reconciler.Stall(common.ReasonSecretInvalid, message)
		}
		stored[name] = entry
	}
	return &storedLedger{Ledger: plan.NewLedger(cloud, stored, randomMark), secret: secret, stored: stored}, nil
}

func randomMark() string { return strings.ToLower(keys.Password()[:6]) }

// hasLeftoverLogin reports whether this controller created the login of a database that neither the
// ledger nor this resource knows about. An earlier resource must then have used the database.
func hasLeftoverLogin(ctx context.Context, pass store.Pass, db *plan.Database, ledger *storedLedger) (bool, error) {
	if ledger.Has(db) || db.Owner.WasInStatus {
		return false, nil
	}

	return isOurSecret(ctx, pass, db.LoginSecret())
}

// isOurSecret reports whether a Secret exists, and this controller created it.
func isOurSecret(ctx context.Context, pass store.Pass, name string) (bool, error) {
	var secret corev1.Secret
	if _, err := pass.Lookup(ctx, name, &secret); err != nil {
		return false, err
	}
	return secret.Labels[labels.Controller] == build.Name, nil
}

// save writes the entries if they have changed.
func (l *storedLedger) save(ctx context.Context, pass store.Pass) error {
	if maps.Equal(l.Entries, l.stored) {
		return nil
	}

	l.secret.Data = map[string][]byte{}
	for name, entry := range l.Entries {
		// Encoding this type cannot fail.
		l.secret.Data[name], _ = json.Marshal(entry)
	}

	if err := pass.WriteSecret(ctx, l.secret); err != nil {
		return err
	}
	l.stored = maps.Clone(l.Entries)
	return nil
}
