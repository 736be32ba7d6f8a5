package backup

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Location is a folder in an S3 bucket or on a claim.
type Location struct {
	// Claim is empty for S3, where Path starts with the bucket.
	Claim, Path string
}

var locationPattern = regexp.MustCompile(`^(?:s3://([A-Za-z0-9][A-Za-z0-9._-]*)|pvc://([a-z0-9](?:[-a-z0-9.]*[a-z0-9])?))(/[^\s?#$]*)?$`)

// ParseLocation reads s3://bucket/folder or pvc://claim/folder. Its error does not quote the URL, which may hold a password.
func ParseLocation(url string) (Location, error) {
	parts := locationPattern.FindStringSubmatch(url)
	if parts == nil || slices.Contains(strings.Split(parts[3], "/"), "..") {
		return Location{}, errors.New("must be s3://bucket/folder or pvc://claim/folder")
	}
	return Location{Claim: parts[2], Path: strings.TrimPrefix(path.Join("/", parts[1], parts[3]), "/")}, nil
}
