// Package database talks to a MariaDB or MySQL server. It creates a database and a user for each
// service, reports what a database holds, and records the progress of a restore.
//
// Start at [Account]. Each of its methods opens a connection of its own, with a deadline. Errors are
// fit for a condition's message, and a [RefusedError] is one that retrying does not fix.
package database

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// Account is a user on a server, and the database that the user works in.
type Account struct {
	// Address is the server's host and port.
	Address  string
	User     string
	Password string
	// Database is empty for the server's admin.
	Database string

	// PreviousPassword, if set, is one that the server has to accept as well. Only MariaDB can do that.
	PreviousPassword string
	// Authority, if set, has the certificates that verify the server, in PEM. AuthorityFile is where pods have them.
	Authority     string
	AuthorityFile string
}

// URL returns the account as a connection URL for SQLAlchemy.
func (a Account) URL() string {
	connection := fmt.Sprintf("mysql+pymysql://%s:%s@%s/%s?charset=utf8",
		escapeForURL(a.User), escapeForURL(a.Password), a.Address, escapeForURL(a.Database))
	if a.AuthorityFile == "" {
		return connection
	}
	// With any further TLS option, PyMySQL stops checking the server's name.
	return connection + "&ssl_ca=" + a.AuthorityFile
}

// escapeForURL percent-encodes all but letters, digits and -_.~. url.UserPassword leaves characters
// such as $ and +, which some readers of the URL treat specially.
func escapeForURL(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// MatchesURL reports whether a connection URL that the user wrote leads to the account's database. The
// URL may have a short form of the host, such as mariadb for mariadb.openstack.svc.
func (a Account) MatchesURL(connectionURL string) bool {
	parsed, err := url.Parse(connectionURL)
	if err != nil || parsed.Path != "/"+a.Database {
		return false
	}

	fullHost, _, _ := net.SplitHostPort(a.Address)
	givenHost := strings.TrimSuffix(parsed.Hostname(), ".")

	// With the dots, only whole labels match.
	return strings.HasPrefix(fullHost+".", givenHost+".")
}

// Ensure logs in as admin, and creates the account's database, user and grant where they are
// missing. An existing user keeps its password, unless resetPassword is set.
func (a Account) Ensure(ctx context.Context, admin Account, resetPassword bool) error {
	name := quoteIdentifier(a.Database)

	return admin.withConnection(ctx, func(ctx context.Context, db *sql.DB) error {
		if err := execute(ctx, db, "CREATE DATABASE IF NOT EXISTS "+name+" CHARACTER SET utf8"); err != nil {
			return err
		}
		if err := execute(ctx, db, "CREATE USER IF NOT EXISTS ?@'%' IDENTIFIED BY ?", a.User, a.Password); err != nil {
			return err
		}
		if err := execute(ctx, db, "GRANT ALL ON "+escapeWildcards(name)+".* TO ?@'%'", a.User); err != nil {
			return err
		}

		if !resetPassword {
			return nil
		}
		return a.setPassword(ctx, db)
	})
}

// SetPassword logs in as admin, and leaves the account's user with the account's passwords and no other.
func (a Account) SetPassword(ctx context.Context, admin Account) error {
	return admin.withConnection(ctx, a.setPassword)
}

func (a Account) setPassword(ctx context.Context, db *sql.DB) error {
	if a.PreviousPassword == "" {
		return execute(ctx, db, "ALTER USER ?@'%' IDENTIFIED BY ?", a.User, a.Password)
	}

	const method = "mysql_native_password USING PASSWORD(?)"
	statement := "ALTER USER ?@'%' IDENTIFIED VIA " + method + " OR " + method
	return execute(ctx, db, statement, a.User, a.Password, a.PreviousPassword)
}

// HasTables logs in as admin, and reports whether the account's database exists and has tables. It
// writes nothing.
func (a Account) HasTables(ctx context.Context, admin Account) (bool, error) {
	const query = "SELECT COUNT(*) > 0 FROM information_schema.tables WHERE table_schema = ?"

	var hasTables bool
	err := admin.withConnection(ctx, func(ctx context.Context, db *sql.DB) error {
		return db.QueryRowContext(ctx, query, a.Database).Scan(&hasTables)
	})
	return hasTables, err
}

// quoteIdentifier quotes the name of a database or table, which cannot be a statement's parameter.
func quoteIdentifier(name string) string {
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// escapeWildcards keeps a grant to one database. GRANT reads the name as a pattern, as LIKE does.
func escapeWildcards(name string) string {
	return strings.NewReplacer(`\`, `\\`, `_`, `\_`, `%`, `\%`).Replace(name)
}
