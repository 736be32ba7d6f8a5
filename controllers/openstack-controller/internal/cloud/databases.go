package cloud

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/mariadb"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// reconcileDatabases gives each service its databases, and observes what they hold. A service that must
// not use them gets a DatabaseErr: the server is down, data is missing, or a restore is in progress.
//
// The ledger records in a Secret which databases have held data, so that lost data is not taken for a new cloud.
func (r Reconciler) reconcileDatabases(
	ctx context.Context, pass store.Pass, cloud *v1alpha1.OpenStack, services []*plan.Service, shared foundation,
) error {
	ledger := shared.ledger
	for _, s := range services {
		s.DatabaseErr = ensureLogins(ctx, pass, s, ledger)
		if s.DatabaseErr != nil {
			// After this error, the service does not count as a client of the built-in server, although its data
			// may be there. Exempt the server's objects from pruning, so that they are not deleted as unused.
			keep(pass, plan.KeepDatabaseServer())
		}
	}

	var admin mariadb.Admin
	if clients := plan.ServerClients(services); len(clients) > 0 {
		var err error
		admin, err = r.reconcileServer(ctx, pass, cloud, services, shared)
		// This overwrites no error from above, because ServerClients leaves out the services that have one.
		for _, s := range clients {
			s.DatabaseErr = err
		}
	}

	concurrently(services, func(s *plan.Service) {
		if s.DatabaseErr == nil {
			s.DatabaseErr = openDatabases(ctx, s, admin)
		}
	})
	if err := checkData(ctx, pass, services, ledger); err != nil {
		return err
	}

	restores := restorer{pass: pass, ledger: ledger, admin: admin, image: plan.BackupImage(cloud, r.DefaultImages)}
	for _, s := range services {
		restores.restoreService(ctx, s)
	}

	for _, s := range services {
		ledger.RecordContents(s)
		if len(s.Databases) > 0 && s.DatabaseErr == nil {
			s.Status.Populated = s.Populated()
		}
	}
	return ledger.save(ctx, pass)
}

// ensureLogins observes the login for each of a service's databases, and what each should hold.
func ensureLogins(ctx context.Context, pass store.Pass, s *plan.Service, ledger *storedLedger) error {
	if len(s.Databases) == 0 {
		return nil
	}

	for _, db := range s.Databases {
		login, err := mariadb.EnsureLogin(ctx, pass, s.Service, db.Database)
		if err != nil {
			return err
		}
		db.Login = login
		s.Context.DatabaseURLs = append(s.Context.DatabaseURLs, login.Account.URL())
	}
	for _, db := range s.Databases {
		db.Expected = ledger.Expect(db)
	}
	return nil
}

func openDatabases(ctx context.Context, s *plan.Service, admin mariadb.Admin) error {
	for _, db := range s.Databases {
		if err := openDatabase(ctx, db, admin); err != nil {
			return err
		}
	}
	return nil
}

// openDatabase creates a database if that is needed and safe, and observes its contents.
func openDatabase(ctx context.Context, db *plan.Database, admin mariadb.Admin) error {
	// The last argument is mustHaveData. With it, Open does not create an empty database in place of a lost one.
	contents, err := db.Login.Open(ctx, db.Database, admin, db.Expected == plan.DataRequired)
	db.Contents = contents
	return err
}

// checkData stops the services whose data is gone. If the user has accepted the loss of a database with the
// annotation flotilla.dev/start-empty, that database starts empty instead.
func checkData(ctx context.Context, pass store.Pass, services []*plan.Service, ledger *storedLedger) error {
	check := ledger.CheckDatabases(services)
	for _, db := range check.StartEmpty {
		if err := startEmpty(ctx, pass, db, ledger); err != nil {
			return err
		}
	}
	for _, db := range check.Missing {
		db.Missing = true
		db.Owner.DatabaseErr = check.Err
	}
	return nil
}

// startEmpty records that a database starts over without its data, so that its service is installed afresh.
func startEmpty(ctx context.Context, pass store.Pass, db *plan.Database, ledger *storedLedger) error {
	// Status is written first. After a crash between this write and the ledger's, the function simply runs
	// again. The empty argument says that the database was not restored from a backup.
	startNewEpoch(db, "")
	if err := pass.SaveStatus(ctx); err != nil {
		return err
	}
	ledger.RecordStartedEmpty(db)
	if err := ledger.save(ctx, pass); err != nil {
		return err
	}

	message := "Database " + db.Login.Account.Database + " starts empty, as asked"
	pass.Event(corev1.EventTypeWarning, db.Owner.Title()+v1alpha1.ReasonStartedEmpty, message)
	return nil
}
