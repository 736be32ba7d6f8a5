package main

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// dumpFrom dumps the account's database from one snapshot, without locking it. The dump does not
// name the database, so it can be loaded into one with another name.
func dumpFrom(account database.Account) backup.Dump {
	return func(ctx context.Context, w io.Writer) error {
		command := clientCommand(ctx, account, "mariadb-dump",
			"--single-transaction", "--quick", "--hex-blob", "--no-tablespaces", "--skip-add-locks")
		command.Stdout = w
		return backup.RunCommand(command)
	}
}

// loadInto runs the statements of a dump in the account's database.
func loadInto(account database.Account) backup.Load {
	return func(ctx context.Context, dump io.Reader) error {
		// By default the client prints a failed statement, which would put its rows in the log.
		command := clientCommand(ctx, account, "mariadb", "--binary-mode", "--skip-print-query-on-error")
		command.Stdin = dump
		return backup.RunCommand(command)
	}
}

// clientCommand returns a command that runs one of MariaDB's clients on the account's database.
func clientCommand(ctx context.Context, account database.Account, program string, options ...string) *exec.Cmd {
	// Both commands have already connected to this address, so it is valid.
	host, port, _ := net.SplitHostPort(account.Address)

	args := []string{
		"--no-defaults",
		"--host=" + host,
		"--port=" + port,
		"--user=" + account.User,
		"--max-allowed-packet=1G",
	}
	if account.AuthorityFile == "" {
		// Like the controller, use TLS if the server offers it, and accept any certificate.
		args = append(args, "--skip-ssl-verify-server-cert")
	} else {
		args = append(args, "--ssl-verify-server-cert", "--ssl-ca="+account.AuthorityFile)
	}
	args = append(args, options...)
	args = append(args, "--", account.Database)

	command := exec.CommandContext(ctx, program, args...)
	// As an argument, the password would show in the list of processes.
	command.Env = append(os.Environ(), "MYSQL_PWD="+account.Password)
	return command
}
