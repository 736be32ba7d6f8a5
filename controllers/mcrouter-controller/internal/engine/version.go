package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
)

const (
	// MinExactVersion is the first memcached that lets a script read a reply, which some routes need.
	MinExactVersion Version = "1.6.40"
	// MinSupportedVersion is the first memcached on which the script can keep one client's mistake from affecting
	// the others. Up to 1.6.38, the proxy also misreads a pipelined value that arrives in pieces:
	// https://github.com/memcached/memcached/issues/1234
	MinSupportedVersion = MinExactVersion
)

// imageVersionPattern matches a tag of the official image that names one release, such as 1.6.38-alpine. The tags
// of an image with another name may number something else.
var imageVersionPattern = regexp.MustCompile(`(?:^|/)memcached:(1\.\d+\.\d+)(?:[-@].*)?$`)

// Version is a release of memcached, such as "1.6.45". It is empty if the release is not known.
type Version string

// VersionOfReply returns the release that a reply to the command "version" names, if it names one.
func VersionOfReply(reply []string) Version {
	parsed := Version(strings.TrimPrefix(strings.Join(reply, ""), "VERSION ")).parse()
	if parsed == nil {
		return ""
	}
	return Version(parsed.String())
}

// VersionOfImage returns the release that an image's tag names, if it names one.
func VersionOfImage(image string) Version {
	match := imageVersionPattern.FindStringSubmatch(image)
	if match == nil {
		return ""
	}
	return Version(match[1])
}

// Before reports whether v is known to be earlier than other.
func (v Version) Before(other Version) bool {
	left := v.parse()
	right := other.parse()
	return left != nil && right != nil && left.LessThan(right)
}

// IsExact reports whether v is known to be at least MinExactVersion.
func (v Version) IsExact() bool {
	return v != "" && !v.Before(MinExactVersion)
}

// parse returns nil if v is not a version number.
func (v Version) parse() *version.Version {
	parsed, err := version.ParseGeneric(string(v))
	if err != nil {
		return nil
	}
	return parsed
}

// oldProxyCaveat says what a proxy before MinExactVersion does differently with config, or returns "".
func oldProxyCaveat(config route.Config) string {
	hasTwoLevelRoute := slices.ContainsFunc(config.Handles(), func(handle *route.Handle) bool {
		return handle.Type == route.WarmUpRoute || handle.Type == route.L1L2CacheRoute
	})
	stripsPrefix := config.Prefixed && slices.ContainsFunc(config.UsedPools(), func(pool *route.Pool) bool {
		return !pool.KeepRoutingPrefix
	})

	readsReplies := slices.ContainsFunc(config.Handles(), func(handle *route.Handle) bool {
		return handle.KeyChange != nil || handle.BigValue != nil || handle.Failover.Errors != nil
	})

	var differences []string
	if readsReplies {
		differences = append(differences, "cannot serve ModifyKeyRoute, big values or failover_errors")
	}
	if hasTwoLevelRoute {
		differences = append(differences, "copies to the cold side only items under 16 KiB, and not at every read")
	}
	if stripsPrefix {
		differences = append(differences, "names a key in its reply without the routing prefix")
	}
	if len(differences) == 0 {
		return ""
	}
	return fmt.Sprintf("memcached before %s %s", MinExactVersion, strings.Join(differences, ", and "))
}
