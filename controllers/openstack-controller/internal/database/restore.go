package database

import (
	"context"
	"database/sql"
	"errors"
	"strings"
)

// marker is a table that exists from the start of a restore until the controller has taken
// note. It tells a half-loaded database from one that holds data, and carries the backup's
// keys, still sealed, from the Job, which may not write Secrets, to the controller.
const marker = "flotilla_restore"

// Restore is the state of a restore that has begun.
type Restore struct {
	// Backup is empty until the whole dump is in.
	Backup     string
	SealedKeys []byte
}

// ErrHoldsData refuses a restore.
var ErrHoldsData = errors.New("the database holds data, which a restore never overwrites")

// Contents is what a database holds.
type Contents struct {
	// Populated says that it has tables, and no Restore.
	Populated bool
	Restore   *Restore
}

// Inspect logs in and looks. It writes nothing.
func (a Account) Inspect(ctx context.Context) (contents Contents, err error) {
	err = a.session(ctx, func(ctx context.Context, db *sql.DB) error {
		var tables, markers int
		const count = "SELECT COUNT(*), COALESCE(SUM(table_name = ?), 0) FROM information_schema.tables WHERE table_schema = DATABASE()"
		if err := db.QueryRowContext(ctx, count, marker).Scan(&tables, &markers); err != nil || markers == 0 {
			contents.Populated = tables > 0
			return err
		}
		contents.Restore = &Restore{}
		err := db.QueryRowContext(ctx, "SELECT backup, sealed_keys FROM "+marker).Scan(&contents.Restore.Backup, &contents.Restore.SealedKeys)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		return err
	})
	return contents, err
}

// BeginRestore leaves the database empty but for the marker. It reports false if a dump is already in.
func (a Account) BeginRestore(ctx context.Context) (bool, error) {
	switch contents, err := a.Inspect(ctx); {
	case err != nil:
		return false, err
	case contents.Populated:
		return false, ErrHoldsData
	case contents.Restore == nil:
		return true, a.execute(ctx, "CREATE TABLE "+marker+" (backup VARCHAR(255) PRIMARY KEY, sealed_keys MEDIUMBLOB)")
	case contents.Restore.Backup != "":
		return false, nil
	}
	return true, a.session(ctx, dropUnfinished)
}

// dropUnfinished removes what an interrupted load has left, which may be of another backup.
func dropUnfinished(ctx context.Context, db *sql.DB) error {
	// The setting holds for one connection.
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(ctx, "SET foreign_key_checks = 0"); err != nil {
		return err
	}
	for {
		var name, kind string
		const next = "SELECT table_name, IF(table_type = 'VIEW', 'VIEW', 'TABLE') FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name != ? LIMIT 1"
		if err := db.QueryRowContext(ctx, next, marker).Scan(&name, &kind); errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := db.ExecContext(ctx, "DROP "+kind+" "+quote(name)); err != nil {
			return err
		}
	}
}

// FinishRestore records that the whole dump is in.
func (a Account) FinishRestore(ctx context.Context, restore Restore) error {
	return a.execute(ctx, "INSERT INTO "+marker+" VALUES (?, ?)", restore.Backup, restore.SealedKeys)
}

// AcceptRestore makes it a database like any other.
func (a Account) AcceptRestore(ctx context.Context) error {
	return a.execute(ctx, "DROP TABLE "+marker)
}

func (a Account) execute(ctx context.Context, statement string, args ...any) error {
	return a.session(ctx, func(ctx context.Context, db *sql.DB) error {
		_, err := db.ExecContext(ctx, statement, args...)
		return err
	})
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
