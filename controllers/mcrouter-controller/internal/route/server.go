package route

import (
	"errors"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const maxHostNameLength = 253

var (
	// serverPattern captures the parts of host:port[:protocol[:security]].
	serverPattern   = regexp.MustCompile(`^(\[[^]]*\]|[^:]*):([0-9]+)(?::(ascii|caret|thrift)(?::(plain|ssl))?)?$`)
	hostNamePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,62}(\.[A-Za-z0-9_][A-Za-z0-9_-]{0,62})*\.?$`)
)

// Server is one entry of a pool.
type Server struct {
	Location

	// Host is a name or an IP address, without brackets.
	Host string
	Port uint16
	// Protocol and Security are empty unless the entry names them.
	Protocol string
	Security string
}

// Address returns host:port.
func (s Server) Address() string {
	return net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port)))
}

// TLS reports whether the server is reached with TLS.
func (s Server) TLS() bool {
	return s.Security == "ssl"
}

// String returns the server as it is written in mcrouter's configuration.
func (s Server) String() string {
	return strings.TrimRight(s.Address()+":"+s.Protocol+":"+s.Security, ":")
}

// parseServer reads an entry of a pool. Its error continues a sentence that starts with the entry.
func parseServer(text string) (Server, error) {
	match := serverPattern.FindStringSubmatch(text)
	if match == nil {
		return Server{}, errors.New("is not host:port[:protocol[:security]]")
	}

	port, err := strconv.ParseUint(match[2], 10, 16)
	if err != nil || port == 0 {
		return Server{}, errors.New("has a port outside 1 to 65535")
	}
	host, err := parseHost(match[1])
	if err != nil {
		return Server{}, err
	}
	return Server{Host: host, Port: uint16(port), Protocol: match[3], Security: match[4]}, nil
}

func parseHost(text string) (string, error) {
	host, hasBrackets := strings.CutPrefix(text, "[")
	if !hasBrackets {
		if len(host) > maxHostNameLength || !hostNamePattern.MatchString(host) {
			return "", errors.New("does not start with a host name or an address")
		}
		return host, nil
	}

	host = strings.TrimSuffix(host, "]")
	if !strings.Contains(host, ":") && strings.ContainsFunc(host, unicode.IsLetter) && !strings.HasPrefix(host, "[") {
		// mcrouter allows brackets around a name too.
		return parseHost(host)
	}
	address, err := netip.ParseAddr(host)
	if err != nil || !address.Is6() || address.Zone() != "" {
		return "", errors.New("has no IPv6 address between its brackets")
	}
	return host, nil
}
