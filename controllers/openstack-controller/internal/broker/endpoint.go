package broker

import (
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/flotilla/flotilla/libs/kit/certs"
)

// Endpoint is a virtual host, and how to reach it over AMQP.
type Endpoint struct {
	// Address is a host and port.
	Address     string
	VirtualHost string
	Login       Login
	// Authority, if set, turns TLS on. The certificate must be valid for ServerName, or else for the host.
	Authority  []byte
	ServerName string
}

// LogIn returns nil if the server lets the user into the virtual host.
func (e Endpoint) LogIn() error {
	return e.withConnection(func(*amqp.Connection) error { return nil })
}

// withConnection closes the connection if use takes too long, which makes all its calls return.
func (e Endpoint) withConnection(use func(*amqp.Connection) error) error {
	config := amqp.Config{
		SASL:  []amqp.Authentication{&amqp.PlainAuth{Username: e.Login.Username, Password: e.Login.Password}},
		Vhost: e.VirtualHost,
		Dial:  amqp.DefaultDial(timeout),
	}
	scheme := "amqp://"
	if len(e.Authority) > 0 {
		scheme = "amqps://"
		config.TLSClientConfig = &tls.Config{
			MinVersion: tls.VersionTLS12,
			ServerName: e.ServerName,
			RootCAs:    certs.Pool(e.Authority),
		}
	}

	connection, err := amqp.DialConfig(scheme+e.Address, config)
	if errors.Is(err, amqp.ErrCredentials) || errors.Is(err, amqp.ErrVhost) {
		return ErrRefused
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return errors.New("has a certificate that its authority does not accept")
	}
	if err != nil {
		return fmt.Errorf("does not answer at %s", e.Address)
	}

	hangUp := func() { _ = connection.CloseDeadline(time.Now().Add(time.Second)) }
	defer hangUp()
	defer time.AfterFunc(2*timeout, hangUp).Stop()
	return use(connection)
}
