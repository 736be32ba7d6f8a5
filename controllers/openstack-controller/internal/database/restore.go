package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// restoreTable records the progress of a restore in the database itself:
//
//  1. The Job creates it with BeginRestore. While it is empty, the other tables are half loaded.
//  2. The Job adds one row with FinishRestore, once the whole dump is loaded. The row passes the
//     backup's sealed keys to the controller, because the Job is not allowed to write Secrets.
//  3. The controller drops it with AcceptRestore, once it has stored the keys.
const restoreTable = "flotilla_restore"

// ErrHoldsData means that a restore was refused because the database is not empty.
var ErrHoldsData = errors.New("the database holds data, which a restore never overwrites")

// Contents describes what a database holds. It is the zero value for an empty database.
type Contents struct {
	// Populated is true if the database has tables, and no restore is in progress.
	Populated bool
	// Restore is set while a restore is in progress.
	Restore *Restore
}

// Restore is the state of a restore in progress. Its fields are empty until the whole dump is loaded.
type Restore struct {
	// Backup is the name of the backup that was loaded.
	Backup string
	// SealedKeys are the encrypted keys from that backup's manifest.
	SealedKeys []byte
}

// Inspect logs in as the account, and reports what its database holds. It writes nothing.
func (a Account) Inspect(ctx context.Context) (Contents, error) {
	const countTables = "SELECT COUNT(*), COALESCE(SUM(table_name = ?), 0) " +
		"FROM information_schema.tables WHERE table_schema = DATABASE()"

	var contents Contents
	err := a.withConnection(ctx, func(ctx context.Context, db *sql.DB) error {
		var tables, restoreTables int
		if err := db.QueryRowContext(ctx, countTables, restoreTable).Scan(&tables, &restoreTables); err != nil {
			return fmt.Errorf("counting tables: %w", err)
		}

		if restoreTables == 0 {
			contents.Populated = tables > 0
			return nil
		}
		contents.Restore = &Restore{}
		return readRestore(ctx, db, contents.Restore)
	})
	return contents, err
}

// readRestore fills in restore, unless the dump is still being loaded.
func readRestore(ctx context.Context, db *sql.DB, restore *Restore) error {
	row := db.QueryRowContext(ctx, "SELECT backup, sealed_keys FROM "+restoreTable)
	err := row.Scan(&restore.Backup, &restore.SealedKeys)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("reading table %s: %w", restoreTable, err)
	}
	return nil
}

// BeginRestore prepares the database for loading a dump, and reports whether one has to be loaded.
// That is false if an earlier attempt has loaded the whole dump.
func (a Account) BeginRestore(ctx context.Context) (bool, error) {
	const createTable = "CREATE TABLE " + restoreTable + " (backup VARCHAR(255) PRIMARY KEY, sealed_keys MEDIUMBLOB)"

	contents, err := a.Inspect(ctx)
	if err != nil {
		return false, err
	}

	switch {
	case contents.Populated:
		return false, ErrHoldsData
	case contents.Restore == nil:
		return true, a.executeOnce(ctx, createTable)
	case contents.Restore.Backup == "":
		return true, a.withConnection(ctx, dropHalfLoadedTables)
	default:
		return false, nil
	}
}

// dropHalfLoadedTables drops the tables and views that an interrupted load has left. They may be from
// another backup, so the next dump would not necessarily replace them all.
func dropHalfLoadedTables(ctx context.Context, db *sql.DB) error {
	const findNext = "SELECT table_name, IF(table_type = 'VIEW', 'VIEW', 'TABLE') " +
		"FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name != ? LIMIT 1"

	// The setting applies to one connection, so all statements have to share it.
	db.SetMaxOpenConns(1)
	if err := execute(ctx, db, "SET foreign_key_checks = 0"); err != nil {
		return err
	}

	for {
		var name, kind string
		err := db.QueryRowContext(ctx, findNext, restoreTable).Scan(&name, &kind)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("listing tables: %w", err)
		}

		if err := execute(ctx, db, "DROP "+kind+" "+quoteIdentifier(name)); err != nil {
			return err
		}
	}
}

// FinishRestore records that the whole dump is loaded.
func (a Account) FinishRestore(ctx context.Context, restore Restore) error {
	return a.executeOnce(ctx, "INSERT INTO "+restoreTable+" VALUES (?, ?)", restore.Backup, restore.SealedKeys)
}

// AcceptRestore ends a restore. From then on, the database counts as populated.
func (a Account) AcceptRestore(ctx context.Context) error {
	return a.executeOnce(ctx, "DROP TABLE "+restoreTable)
}
