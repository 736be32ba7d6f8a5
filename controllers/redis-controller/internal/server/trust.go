package server

import (
	"context"
	"crypto/hmac"
	"net"
	"slices"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// Trusts reports whether the server at address is one of the cluster's. Any client can appear in a
// master's list of replicas, with an address of its choice, and must not be sent our password there.
func Trusts(ctx context.Context, s settings.Settings, address string) bool {
	host, _ := split(address)
	report, err := Ask(ctx, address)
	if err == nil && hmac.Equal([]byte(report.Identity), []byte(s.IdentityOf(host))) {
		return true
	}
	// Pods that are still to be replaced may have no agent, or one with no identity.
	return slices.Contains(Lookup(ctx, s.MembersHost, settings.RedisPort), address)
}

// Lookup returns the addresses of the pods behind a headless Service, or none if DNS does not answer.
func Lookup(ctx context.Context, service string, port int) (addresses []string) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	hosts, _ := net.DefaultResolver.LookupHost(ctx, service)
	for _, host := range hosts {
		addresses = append(addresses, Address(host, port))
	}
	return addresses
}
