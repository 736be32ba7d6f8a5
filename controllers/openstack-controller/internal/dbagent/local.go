package dbagent

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/go-sql-driver/mysql"
)

// statementTimeout is long, because a server that is merely busy must not count as failed.
const statementTimeout = 10 * time.Second

// localServer is the agent's connection to the server in its pod.
type localServer struct {
	db       *sql.DB
	password string
	// certificate is the one that the server has loaded.
	certificate []byte
}

func openLocalServer() (*localServer, error) {
	password, err := os.ReadFile(filepath.Join(ConfigFolder, PasswordFile))
	if err != nil {
		return nil, fmt.Errorf("reading the agent's password: %w", err)
	}

	config := mysql.NewConfig()
	config.Net = "unix"
	config.Addr = Socket
	config.User = User
	config.Passwd = string(password)
	config.InterpolateParams = true
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, fmt.Errorf("configuring the connection to the server: %w", err)
	}

	// The connection stays open, so the agent keeps its place when clients use up all the others.
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1)
	return &localServer{db: db, password: config.Passwd, certificate: readCertificate()}, nil
}

func (l *localServer) ping(ctx context.Context) error { return l.execute(ctx, "DO 1") }

func (l *localServer) execute(ctx context.Context, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()

	if _, err := l.db.ExecContext(ctx, statement, args...); err != nil {
		return fmt.Errorf("running %q: %w", statement, err)
	}
	return nil
}

// queryPairs runs a query with two columns, and returns the second by the first.
func (l *localServer) queryPairs(ctx context.Context, query string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()

	rows, err := l.db.QueryContext(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("running %q: %w", query, err)
	}
	defer rows.Close()

	pairs := map[string]string{}
	for rows.Next() {
		var key, value string
		if err := rows.Scan(&key, &value); err != nil {
			return nil, fmt.Errorf("reading a row of %q: %w", query, err)
		}
		pairs[key] = value
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("reading the result of %q: %w", query, err)
	}
	return pairs, nil
}

// upgrade brings the tables up to the server's version. It returns at once if they have that. Its changes are not
// replicated, so each member runs it for itself.
func (l *localServer) upgrade(ctx context.Context) error {
	// As an argument, the password would show in the list of processes.
	password := []string{"MYSQL_PWD=" + l.password}
	return runTool(ctx, password, "mariadb-upgrade",
		"--no-defaults", "--socket="+Socket, "--user="+User, "--skip-write-binlog", "--silent")
}

// reloadCertificate has the server load a certificate that has been renewed. Open connections are not affected.
func (l *localServer) reloadCertificate(ctx context.Context) {
	current := readCertificate()
	if current == nil || bytes.Equal(current, l.certificate) {
		return
	}
	if err := l.execute(ctx, "FLUSH LOCAL SSL"); err != nil {
		log.Printf("Loading the renewed certificate: %v", err)
		return
	}
	log.Print("Loaded the renewed certificate")
	l.certificate = current
}

// readCertificate returns nil if the cloud has no TLS.
func readCertificate() []byte {
	certificate, _ := os.ReadFile(filepath.Join(ServerFolder, "tls.crt"))
	return certificate
}
