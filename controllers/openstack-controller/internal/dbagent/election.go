package dbagent

import (
	"context"
	"errors"

	"github.com/go-sql-driver/mysql"
)

// noSuchTable is the server's error number for a table that does not exist.
const noSuchTable = 1146

// election chooses the writer, the one member that executes clients' statements. With several, the row locks that
// OpenStack relies on would not hold.
//
// The writer's ID is one replicated row. Of two members that change it at once, Galera lets only one succeed. And a
// member commits that change only after all earlier writes, so a new writer has everything that the last one had.
type election struct {
	local *localServer
}

type writer struct {
	id string
	// address is where its agent accepts clients. It is empty if that member has left the cluster.
	address string
}

func (e election) writer(ctx context.Context) (writer, error) {
	const query = "SELECT w.member, COALESCE(m.node_incoming_address, '') FROM flotilla.writer w " +
		"LEFT JOIN mysql.wsrep_cluster_members m ON BINARY m.node_uuid = w.member"

	rows, err := e.local.queryPairs(ctx, query)
	if serverErr, answered := errors.AsType[*mysql.MySQLError](err); answered && serverErr.Number == noSuchTable {
		return writer{}, e.createTable(ctx)
	}

	var found writer
	for id, address := range rows {
		found = writer{id: id, address: address}
	}
	return found, err
}

func (e election) createTable(ctx context.Context) error {
	if err := e.local.execute(ctx, "CREATE DATABASE IF NOT EXISTS flotilla"); err != nil {
		return err
	}
	return e.local.execute(ctx,
		"CREATE TABLE IF NOT EXISTS flotilla.writer (id TINYINT PRIMARY KEY, member VARBINARY(36) NOT NULL) ENGINE=InnoDB")
}

// replace makes a member the writer, unless another has already replaced the former one.
func (e election) replace(ctx context.Context, formerID, id string) error {
	const statement = "INSERT INTO flotilla.writer VALUES (1, ?) " +
		"ON DUPLICATE KEY UPDATE member = IF(member = ?, ?, member)"
	return e.local.execute(ctx, statement, id, formerID, id)
}
