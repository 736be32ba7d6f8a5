package conn

import (
	"context"
	"errors"
	"net"
	"strconv"
	"strings"
)

// Address joins a host and a port.
func Address(host string, port int) string {
	return net.JoinHostPort(host, strconv.Itoa(port))
}

// LocalAddress returns the address of a port in the caller's own pod.
func LocalAddress(port int) string {
	return Address("127.0.0.1", port)
}

// SplitAddress returns the host and port of an address. For a malformed address both are empty,
// which no server accepts.
func SplitAddress(address string) (host, port string) {
	host, port, _ = net.SplitHostPort(address)
	return host, port
}

// Lookup returns the addresses of the pods behind a headless Service, or none if DNS does not answer.
func Lookup(ctx context.Context, service string, port int) []string {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()

	hosts, err := net.DefaultResolver.LookupHost(ctx, service)
	if err != nil {
		return nil
	}

	var addresses []string
	for _, host := range hosts {
		addresses = append(addresses, Address(host, port))
	}
	return addresses
}

// IsServiceDeleted reports whether DNS says that a name of the form service.namespace.svc does not
// exist. It is false if DNS does not answer.
func IsServiceDeleted(ctx context.Context, service string) bool {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()

	// A short name ends up at the upstream servers, which may fail instead of denying it.
	// The full name of the API server's Service gives the cluster's domain.
	const apiServer = "kubernetes.default.svc"
	fullName, _ := net.DefaultResolver.LookupCNAME(ctx, apiServer)
	domain, found := strings.CutPrefix(fullName, apiServer)
	if !found {
		return false
	}

	_, err := net.DefaultResolver.LookupHost(ctx, service+domain)
	var dnsErr *net.DNSError
	return errors.As(err, &dnsErr) && dnsErr.IsNotFound
}
