package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// This file stops a service whose data is gone, until the user puts it back, restores it or gives it up.

const dataMissing = "DataMissing"

// lostData reports whether one of the service's databases was found missing in this pass.
func (m *member) lostData() bool {
	return slices.ContainsFunc(m.databases, func(d *schema) bool { return d.missing })
}

// heldData reports whether the service is known to have had data, in any database and under any resource.
func (r *run) heldData(m *member) bool {
	return slices.ContainsFunc(m.databases, func(d *schema) bool { return r.ledger.entries[d.Name].Mark != "" })
}

// waiver is the word with which the user gives up the data that an entry of the ledger stands for now.
func (r *run) waiver(entry string) string { return entry + ":" + r.ledger.entries[entry].Mark }

func (r *run) waived(entry string) bool {
	given := strings.Split(r.cloud.Annotations[v1alpha1.StartEmptyAnnotation], ",")
	return slices.ContainsFunc(given, func(word string) bool { return strings.TrimSpace(word) == r.waiver(entry) })
}

// howToWaive is the end of a message.
func (r *run) howToWaive(entries ...string) string {
	var waivers []string
	for _, entry := range entries {
		waivers = append(waivers, r.waiver(entry))
	}
	return fmt.Sprintf("give the data up with: kubectl annotate --overwrite --namespace %s openstack %s %s=%s",
		r.namespace, r.cloud.Name, v1alpha1.StartEmptyAnnotation, strings.Join(waivers, ","))
}

// sawData records that data is there. A waiver for it, given too late or in advance, is void from now on.
func (r *run) sawData(name string) {
	entry := r.ledger.entries[name]
	if entry.Mark == "" || r.waived(name) {
		entry.Mark = newMark()
	}
	entry.Elsewhere = false
	r.ledger.entries[name] = entry
}

// expectData says which of a service's databases must not turn out empty.
func (r *run) expectData(ctx context.Context, m *member) error {
	for _, d := range m.databases {
		entry := r.ledger.entries[d.Name]
		d.held = entry.Mark != ""
		if entry.Elsewhere {
			// Without the user's file, the service would move to our database, which is empty.
			if err := r.gatherFiles(ctx, m); err != nil {
				return err
			}
			d.held = m.uses(d)
		}
		d.guarded = d.held && !r.waived(d.Name) && !r.restoreDue(d)
	}
	return nil
}

// guardServerVolume keeps a new, empty claim from taking the name of our server's, whose volume may still exist.
func (r *run) guardServerVolume(ctx context.Context) error {
	var guarded []*schema
	for _, m := range r.members {
		for _, d := range m.databases {
			switch {
			case d.admin == nil:
			case d.guarded:
				guarded = append(guarded, d)
			case d.held:
				// The user has asked for a restore or a new start, which needs a server.
				return nil
			}
		}
	}
	if len(guarded) == 0 {
		return nil
	}
	found, err := r.get(ctx, build.MariaDBName, &corev1.PersistentVolumeClaim{})
	if found || err != nil {
		return err
	}
	return r.declareMissing(guarded, "claim "+build.MariaDBName+" does not exist, and should hold")
}

// guardDatabases makes a service unreachable if a database that it needs is empty, unless the user gave that up.
func (r *run) guardDatabases(ctx context.Context) error {
	var gone []*schema
	for _, m := range r.members {
		for _, d := range m.databases {
			switch {
			case m.unreachable != nil || !d.held || !d.empty():
			case d.guarded:
				gone = append(gone, d)
			case r.waived(d.Name):
				if err := r.startEmpty(ctx, m, d); err != nil {
					return err
				}
			}
		}
	}
	if len(gone) == 0 {
		return nil
	}
	stall := r.declareMissing(gone, "the database server has no tables for")
	for _, m := range r.members {
		if m.unreachable == nil && m.lostData() {
			m.unreachable = stall
		}
	}
	return nil
}

// declareMissing marks databases as missing, and returns the error that says so.
func (r *run) declareMissing(databases []*schema, finding string) error {
	var names []string
	restore := "set spec.restore"
	for _, d := range databases {
		d.missing = true
		names = append(names, d.Name)
		if r.cloud.Spec.Restore != nil {
			restore = "remove spec.restore, which was used before, and set it again"
		}
	}
	return reconciler.Stall(dataMissing, fmt.Sprintf(
		"%s the data of %s; put it back, undo a change of spec.database or of the service's configuration, %s, or %s",
		finding, strings.Join(names, ", "), restore, r.howToWaive(names...)))
}

// startEmpty has the steps run as for a new database, whose backups start a new series.
func (r *run) startEmpty(ctx context.Context, m *member, d *schema) error {
	m.startOver()
	r.newEpoch(d, "")
	// Status first: until the ledger follows, a crash only brings us here again.
	if err := r.SaveStatus(ctx); err != nil {
		return err
	}
	r.ledger.entries[d.Name] = ledgerEntry{Restore: r.restoreDigest()}
	if err := r.saveLedger(ctx); err != nil {
		return err
	}
	r.Event(corev1.EventTypeWarning, m.Title()+"StartedEmpty", "Database "+d.account.Database+" starts empty, as asked")
	return nil
}

// noteTables records which databases hold data.
func (r *run) noteTables(ctx context.Context) error {
	for _, m := range r.members {
		for _, d := range m.databases {
			if d.contents.Populated {
				r.sawData(d.Name)
			}
		}
		if len(m.databases) == 0 || m.unreachable != nil {
			continue
		}
		m.status.Populated = !slices.ContainsFunc(m.databases, (*schema).empty)
		if err := r.noteElsewhere(ctx, m); err != nil {
			return err
		}
	}
	return r.saveLedger(ctx)
}

// noteElsewhere records the databases that a service that has run keeps on a server of the user's.
func (r *run) noteElsewhere(ctx context.Context, m *member) error {
	for _, d := range m.databases {
		entry := r.ledger.entries[d.Name]
		if entry.Mark != "" || m.status.Image == "" {
			continue
		}
		if err := r.gatherFiles(ctx, m); err != nil {
			return err
		}
		if !m.uses(d) {
			entry.Mark, entry.Elsewhere = newMark(), true
			r.ledger.entries[d.Name] = entry
		}
	}
	return nil
}

// guardVolume returns an error if a service's own claim, such as that with Glance's images, was bound and is gone.
func (r *run) guardVolume(ctx context.Context, m *member) error {
	if m.Context.Section.Storage == nil {
		return nil
	}
	name := m.Claim().Name
	entry := claimEntry(name)
	var claim corev1.PersistentVolumeClaim
	found, err := r.get(ctx, name, &claim)
	switch {
	case err != nil:
		return err
	case found && claim.Status.Phase == corev1.ClaimBound:
		r.sawData(entry)
	case found || r.ledger.entries[entry].Mark == "":
	case r.waived(entry):
		delete(r.ledger.entries, entry)
		r.Event(corev1.EventTypeWarning, m.Title()+"StartedEmpty", "Claim "+name+" starts empty, as asked")
	default:
		return reconciler.Stall(dataMissing, fmt.Sprintf(
			"claim %s does not exist, and should hold the data of %s; create it again from its volume or a snapshot, or %s",
			name, m.Title(), r.howToWaive(entry)))
	}
	return r.saveLedger(ctx)
}
