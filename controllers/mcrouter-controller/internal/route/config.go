// Package route reads pools and routes into one checked form, from which each
// engine renders its configuration.
package route

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var (
	// poolName leaves out what mcrouter's shorthand and preprocessor give a meaning.
	poolName = regexp.MustCompile(`^[A-Za-z0-9_.:/-]{1,128}$`)
	hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,62}(\.[A-Za-z0-9_][A-Za-z0-9_-]{0,62})*\.?$`)
	server   = regexp.MustCompile(`^(\[[^]]*\]|[^:]*):([0-9]+)(?::(ascii|caret)(?::(plain|ssl))?)?$`)
)

const maxHostName = 253

// Config is what a router serves. No pool is empty, and the route names none that
// is missing.
type Config struct {
	Pools map[string][]Server
	Route *Handle
}

// Server is one entry of a pool.
type Server struct {
	Host string
	Port uint16
	// Protocol and Security are empty unless the entry names them.
	Protocol, Security string
}

// Parse checks the pools and route of a spec. Its errors name the field. The CRD
// refuses most of them first, but not in a resource that was stored before it.
func Parse(spec *v1alpha1.McrouterSpec) (Config, error) {
	config := Config{Pools: map[string][]Server{}}
	for _, name := range slices.Sorted(maps.Keys(spec.Pools)) {
		if !poolName.MatchString(name) {
			return Config{}, fmt.Errorf("spec.pools: the name %q must have 1 to 128 letters, digits and the characters _ . : / -", name)
		}
		if len(spec.Pools[name].Servers) == 0 {
			return Config{}, fmt.Errorf("spec.pools[%s].servers is empty; list a server, or remove the pool", name)
		}
		for i, text := range spec.Pools[name].Servers {
			parsed, err := parseServer(text)
			if err != nil {
				return Config{}, fmt.Errorf("spec.pools[%s].servers[%d]: %q %w", name, i, text, err)
			}
			config.Pools[name] = append(config.Pools[name], parsed)
		}
	}

	var err error
	if config.Route, err = ParseShorthand(spec.Route); err != nil {
		return Config{}, fmt.Errorf("spec.route: %w", err)
	}
	pool := config.Route.leaf().Pool
	switch servers, exists := config.Pools[pool]; {
	case pool != "" && !exists:
		return Config{}, fmt.Errorf("spec.route: pool %q is not in spec.pools", pool)
	case config.Route.Type == PoolList && len(servers) > 1:
		return Config{}, fmt.Errorf(`spec.route: %q is a list of %d routes, where one is needed; did you mean "PoolRoute|%s"?`, spec.Route, len(servers), pool)
	}
	return config, nil
}

// Servers returns the servers that the route can send a request to.
func (c Config) Servers() []Server { return c.Pools[c.Route.leaf().Pool] }

func parseServer(text string) (Server, error) {
	parts := server.FindStringSubmatch(text)
	if parts == nil {
		return Server{}, errors.New("is not host:port[:protocol[:security]]")
	}
	port, err := strconv.ParseUint(parts[2], 10, 16)
	if err != nil || port == 0 {
		return Server{}, errors.New("has a port outside 1 to 65535")
	}
	host, bracketed := strings.CutPrefix(parts[1], "[")
	if bracketed {
		host = strings.TrimSuffix(host, "]")
		if address, err := netip.ParseAddr(host); err != nil || !address.Is6() || address.Zone() != "" {
			return Server{}, errors.New("has no IPv6 address between its brackets")
		}
	} else if len(host) > maxHostName || !hostName.MatchString(host) {
		return Server{}, errors.New("does not start with a host name or an address")
	}
	return Server{Host: host, Port: uint16(port), Protocol: parts[3], Security: parts[4]}, nil
}

// Address returns host and port.
func (s Server) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))) }

// String returns the server as mcrouter writes it.
func (s Server) String() string {
	return strings.TrimRight(s.Address()+":"+s.Protocol+":"+s.Security, ":")
}
