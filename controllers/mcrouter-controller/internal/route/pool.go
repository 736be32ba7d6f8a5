package route

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	hostName  = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,62}(\.[A-Za-z0-9_][A-Za-z0-9_-]{0,62})*\.?$`)
	server    = regexp.MustCompile(`^(\[[^]]*\]|[^:]*):([0-9]+)(?::(ascii|caret|thrift)(?::(plain|ssl))?)?$`)
	cacheName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
)

const maxHostName = 253

// Server is one entry of a pool.
type Server struct {
	Host string
	Port uint16
	// Protocol and Security are empty unless the entry names them.
	Protocol, Security string

	Place
}

// Address returns host and port.
func (s Server) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))) }

// TLS reports whether the server is reached with TLS.
func (s Server) TLS() bool { return s.Security == "ssl" }

// String returns the server as mcrouter writes it.
func (s Server) String() string {
	return strings.TrimRight(s.Address()+":"+s.Protocol+":"+s.Security, ":")
}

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

// pool reads the definition of a pool. One with faults is still recorded, so that
// routes to it add no more.
func (p *parser) pool(name string, written *value) *Pool {
	pool := &Pool{Name: name, Place: Place{written}}
	p.config.Pools[name] = pool
	if !p.is(written, object) {
		return pool
	}
	refuse := func(at *value, what string) { pool.McrouterOnly = append(pool.McrouterOnly, Refusal{Place{at}, what}) }

	switch servers, named := written.get("servers"), p.field(written, "memcached", text); {
	case servers != nil && named != nil:
		p.fail(named, "cannot be given beside servers")
	case named != nil:
		p.follow(pool, named)
	case written.get("inherit") != nil:
		refuse(written.get("inherit"), "a pool that inherits")
	case servers == nil:
		p.fail(written, `needs "servers", or the name of a Memcached in "memcached"`)
	case !p.is(servers, list):
	case len(servers.items) == 0:
		refuse(servers, "an empty pool")
	case len(servers.items) > MaxFanOut:
		p.fail(servers, "has %d servers, and the limit is %d", len(servers.items), MaxFanOut)
	default:
		for _, entry := range servers.items {
			if entry.kind == object {
				refuse(entry, "a route in place of a server")
			} else if p.is(entry, text) {
				p.addServer(pool, entry, entry.text)
			}
		}
	}

	if protocol := p.field(written, "protocol", text); protocol != nil {
		switch name := strings.ToLower(protocol.text); name {
		case "ascii":
		case "caret", "thrift", "umbrella":
			refuse(protocol, "the "+name+" protocol")
		default:
			p.fail(protocol, "%.64q is not a protocol; use ascii", protocol.text)
		}
	}
	millis := func(key string) time.Duration {
		return time.Duration(*cmp.Or(p.integer(written, key, 1), new(0))) * time.Millisecond
	}
	pool.ServerTimeout, pool.ConnectTimeout = millis("server_timeout"), millis("connect_timeout")
	pool.KeepRoutingPrefix = p.flag(written, "keep_routing_prefix", false)
	// These only describe a pool, unless mcrouter gets flags that we never give it.
	for _, key := range []string{"name", "region", "cluster"} {
		p.text(written, key)
	}
	// A pool that is written inside its route shares the object with it.
	if written.get("type") == nil || written.key == "pool" || written.parent.key == "pools" {
		pool.McrouterOnly = append(pool.McrouterOnly, unread(written)...)
	}
	return pool
}

func (p *parser) addServer(pool *Pool, at *value, text string) {
	server, err := parseServer(text)
	if err != nil {
		p.fail(at, "%.300q %v", text, err)
		return
	}
	server.Place = Place{at}
	if server.Protocol != "" && server.Protocol != "ascii" {
		pool.McrouterOnly = append(pool.McrouterOnly, Refusal{server.Place, "the " + server.Protocol + " protocol"})
	}
	pool.Servers = append(pool.Servers, server)
}

// follow gives a pool the shards of a Memcached.
func (p *parser) follow(pool *Pool, named *value) {
	cache, known := p.config.Follows[named.text]
	switch {
	case !cacheName.MatchString(named.text):
		p.fail(named, "%.100q is not the name of a Memcached", named.text)
	case !known && len(p.config.Follows) == maxFollowed:
		p.fail(named, "pools can name at most %d Memcached resources", maxFollowed)
	case !known && p.unresolved == nil:
		cache, p.unresolved = p.resolve(named.text)
		p.config.Follows[named.text] = cache
	}
	// Any number of pools may name the same cache.
	if known && !p.afford(named, len(cache.Servers)*newNode) {
		return
	}
	for _, server := range cache.Servers {
		p.addServer(pool, named, server)
	}
	if pool.Follows, pool.Replicated = named.text, cache.Replicated; pool.Replicated {
		p.config.NotMcrouter = append(p.config.NotMcrouter, Refusal{Place{named}, "a Memcached in mode Replicated"})
	}
	if named.source != nil {
		listServers(named, pool.Servers)
	}
}

// poolAt returns the pool that v names, or defines in place. It may be nil.
func (p *parser) poolAt(v *value) *Pool {
	if v.kind == text {
		return p.poolNamed(v, v.text)
	}
	if !p.is(v, object) {
		return nil
	}
	name := p.need(v, "name")
	switch {
	case name == nil || !p.is(name, text):
		return nil
	case v.get("servers") == nil && v.get("memcached") == nil && v.get("inherit") == nil:
		return p.poolNamed(name, name.text)
	case p.config.Pools[name.text] != nil:
		p.fail(name, "pool %.128q is already defined; refer to it by name", name.text)
		return nil
	}
	return p.pool(name.text, v)
}

func (p *parser) poolNamed(at *value, name string) *Pool {
	pool := p.config.Pools[name]
	if pool == nil {
		p.fail(at, "pool %.128q is not in %s", name, strings.TrimPrefix(p.config.at.key+".pools", "."))
	}
	return pool
}
