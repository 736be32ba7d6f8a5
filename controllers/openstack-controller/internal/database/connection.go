package database

import (
	"context"
	"crypto/tls"
	"database/sql"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/flotilla/flotilla/libs/kit/certs"
)

// timeout covers a connection from the dial to its last statement.
const timeout = 8 * time.Second

// withConnection logs in as the account, calls use, and explains its error.
func (a Account) withConnection(ctx context.Context, use func(context.Context, *sql.DB) error) error {
	config := mysql.NewConfig()
	config.Net = "tcp"
	config.Addr = a.Address
	config.User = a.User
	config.Passwd = a.Password
	config.DBName = a.Database
	config.TLSConfig = "preferred"
	if a.Authority != "" {
		// The driver adds the server's name.
		config.TLS = &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: certs.Pool([]byte(a.Authority))}
	}
	config.Logger = &mysql.NopLogger{}
	// The server accepts no parameters in statements such as CREATE USER, so the driver has to quote them.
	config.InterpolateParams = true

	connector, err := mysql.NewConnector(config)
	if err != nil {
		return fmt.Errorf("configuring the connection to %s: %w", a.Address, err)
	}
	db := sql.OpenDB(connector)
	defer db.Close()

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	if err := use(ctx, db); err != nil {
		return a.explain(err)
	}
	return nil
}

// executeOnce runs one statement on a connection of its own.
func (a Account) executeOnce(ctx context.Context, statement string, args ...any) error {
	return a.withConnection(ctx, func(ctx context.Context, db *sql.DB) error {
		return execute(ctx, db, statement, args...)
	})
}

// execute runs a statement that returns no rows.
func execute(ctx context.Context, db *sql.DB, statement string, args ...any) error {
	if _, err := db.ExecContext(ctx, statement, args...); err != nil {
		return fmt.Errorf("running a statement: %w", err)
	}
	return nil
}
