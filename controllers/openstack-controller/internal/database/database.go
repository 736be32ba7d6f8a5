// Package database gives each service a database and a user on a MariaDB or MySQL server.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

const timeout = 8 * time.Second

// Account is a login, and the database that it is for.
type Account struct {
	// Address is the server's host and port.
	Address                  string
	User, Password, Database string
}

// URL returns the account as SQLAlchemy takes it.
func (a Account) URL() string {
	// Unlike url.UserPassword, this leaves nothing that some reader of the URL treats specially.
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	return fmt.Sprintf("mysql+pymysql://%s:%s@%s/%s?charset=utf8", escape(a.User), escape(a.Password), a.Address, escape(a.Database))
}

// NamedBy reports whether a URL that the user wrote leads to the account's database. A Service's name may be cut short in it.
func (a Account) NamedBy(text string) bool {
	given, err := url.Parse(text)
	host, _, _ := net.SplitHostPort(a.Address)
	return err == nil && given.Path == "/"+a.Database && strings.HasPrefix(host+".", strings.TrimSuffix(given.Hostname(), ".")+".")
}

// RefusedError is a server's answer that a person has to act on. Other errors may pass.
type RefusedError struct{ message string }

func (e *RefusedError) Error() string { return e.message }

// Provide has admin create what is missing of the account. A user that exists keeps its
// password, unless reset is set.
func (a Account) Provide(ctx context.Context, admin Account, reset bool) error {
	name := quote(a.Database)
	// In a grant, the name is a pattern.
	pattern := strings.NewReplacer(`\`, `\\`, `_`, `\_`, `%`, `\%`).Replace(name)
	return admin.session(ctx, func(ctx context.Context, db *sql.DB) error {
		for _, statement := range []struct {
			text string
			args []any
		}{
			{"CREATE DATABASE IF NOT EXISTS " + name + " CHARACTER SET utf8", nil},
			{"CREATE USER IF NOT EXISTS ?@'%' IDENTIFIED BY ?", []any{a.User, a.Password}},
			{"GRANT ALL ON " + pattern + ".* TO ?@'%'", []any{a.User}},
		} {
			if _, err := db.ExecContext(ctx, statement.text, statement.args...); err != nil {
				return err
			}
		}
		if !reset {
			return nil
		}
		_, err := db.ExecContext(ctx, "ALTER USER ?@'%' IDENTIFIED BY ?", a.User, a.Password)
		return err
	})
}

// HasTables has admin look whether the account's database exists and has tables. It writes nothing.
func (a Account) HasTables(ctx context.Context, admin Account) (found bool, err error) {
	err = admin.session(ctx, func(ctx context.Context, db *sql.DB) error {
		const query = "SELECT COUNT(*) > 0 FROM information_schema.tables WHERE table_schema = ?"
		return db.QueryRowContext(ctx, query, a.Database).Scan(&found)
	})
	return found, err
}

func (a Account) session(ctx context.Context, use func(context.Context, *sql.DB) error) error {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", a.Address, a.User, a.Password, a.Database
	// The server takes no parameters in account statements, so the driver has to quote them.
	config.InterpolateParams = true
	config.TLSConfig = "preferred"
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return a.describe(use(ctx, db))
}

// Error numbers that MariaDB and MySQL share.
const (
	tooManyConnections = 1040
	accessDenied       = 1045
	shuttingDown       = 1053
	syntaxError        = 1064
)

// describe leaves out client addresses, which change, and statements, which hold passwords.
func (a Account) describe(err error) error {
	var answer *mysql.MySQLError
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, mysql.ErrUnknownPlugin):
		// MariaDB hides that a user is unknown by naming a plugin at random.
		answer = &mysql.MySQLError{Number: accessDenied}
	case !errors.As(err, &answer) || answer.Number == shuttingDown:
		return fmt.Errorf("the database server %s does not answer; check that it runs, and that no NetworkPolicy blocks the controller", a.Address)
	}
	switch answer.Number {
	case tooManyConnections:
		return fmt.Errorf("the database server %s is at its connection limit; raise spec.database.maxConnections, or that of your own server", a.Address)
	case accessDenied:
		return &RefusedError{fmt.Sprintf("the database server %s refuses the password of %s", a.Address, a.User)}
	case syntaxError:
		return &RefusedError{fmt.Sprintf("the database server %s does not understand MariaDB 10.2 or MySQL 5.7 statements", a.Address)}
	}
	return &RefusedError{fmt.Sprintf("the database server %s tells %s: %s", a.Address, a.User, answer.Message)}
}
