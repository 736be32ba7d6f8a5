package engine

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/flotilla/flotilla/libs/kit/memcached"
)

const (
	// SoundProxy is the first memcached on which the script can keep one client's mistake from
	// the others. Up to 1.6.38 the proxy also misreads a pipelined value that arrives in
	// pieces: https://github.com/memcached/memcached/issues/1234
	SoundProxy = ExactProxy
	// ExactProxy is the first memcached that lets a script read a reply.
	ExactProxy = "1.6.40"
)

// versionTag matches a tag of memcached's own image that names one release, such as 1.6.38-alpine.
// The tags of an image with another name may count something else.
var versionTag = regexp.MustCompile(`(?:^|/)memcached:(1\.\d+\.\d+)(?:[-@].*)?$`)

// Version is a release of memcached, such as "1.6.45". It is empty when that is not known.
type Version string

// AskVersion asks a proxy which release it is.
func AskVersion(ctx context.Context, router memcached.Server) (Version, error) {
	reply, err := router.Query(ctx, "version")
	if err != nil {
		return "", fmt.Errorf("asking for the version: %w", err)
	}
	parsed, _ := version.ParseGeneric(strings.TrimPrefix(strings.Join(reply, ""), "VERSION "))
	if parsed == nil {
		return "", nil
	}
	return Version(parsed.String()), nil
}

// VersionOfImage returns the release that an image's tag names.
func VersionOfImage(image string) Version {
	parts := versionTag.FindStringSubmatch(image)
	if parts == nil {
		return ""
	}
	return Version(parts[1])
}

// Before reports whether v is known to be earlier than other.
func (v Version) Before(other Version) bool {
	ours, _ := version.ParseGeneric(string(v))
	theirs, _ := version.ParseGeneric(string(other))
	return ours != nil && theirs != nil && ours.LessThan(theirs)
}

// Exact reports whether a proxy is new enough for no Caveat to apply.
func (v Version) Exact() bool { return v != "" && !v.Before(ExactProxy) }
