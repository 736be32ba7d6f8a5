package database

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"
)

// Error numbers that MariaDB and MySQL share.
const (
	tooManyConnections = 1040
	accessDenied       = 1045
	shuttingDown       = 1053
	syntaxError        = 1064
)

// RefusedError means that the server refused a login or a statement, and a person has to act. Any
// other error from the server may go away by itself.
type RefusedError struct {
	message string
}

func (e *RefusedError) Error() string {
	return e.message
}

// explain replaces the driver's error with one that is fit for a condition. The driver's may have the
// client's address, which changes at every try, or part of a statement, which may hold a password.
func (a Account) explain(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}

	// To hide that a user does not exist, MariaDB asks for an authentication plugin at random.
	if errors.Is(err, mysql.ErrUnknownPlugin) {
		return a.passwordRefused()
	}

	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("the database server %s has a certificate that the cloud's authority does not accept", a.Address)
	}

	serverErr, answered := errors.AsType[*mysql.MySQLError](err)
	if !answered || serverErr.Number == shuttingDown {
		return fmt.Errorf("the database server %s does not answer; "+
			"check that it runs, and that no NetworkPolicy blocks the controller", a.Address)
	}

	switch serverErr.Number {
	case tooManyConnections:
		return fmt.Errorf("the database server %s is at its connection limit; "+
			"raise spec.database.maxConnections, or that of your own server", a.Address)
	case accessDenied:
		return a.passwordRefused()
	case syntaxError:
		return a.refused("does not understand MariaDB 10.2 or MySQL 5.7 statements")
	default:
		return a.refused(fmt.Sprintf("tells %s: %s", a.User, serverErr.Message))
	}
}

func (a Account) passwordRefused() error {
	return a.refused("refuses the password of " + a.User)
}

// refused returns a RefusedError. what continues a sentence about the server.
func (a Account) refused(what string) error {
	return &RefusedError{message: fmt.Sprintf("the database server %s %s", a.Address, what)}
}
