package backup

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Location is a folder in an S3 bucket or on a PersistentVolumeClaim.
type Location struct {
	// Claim is the name of the claim. It is empty for S3.
	Claim string
	// Path has no leading slash. For S3, it starts with the bucket.
	Path string
}

const (
	bucketPattern = `[A-Za-z0-9][A-Za-z0-9._-]*`
	claimPattern  = `[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?`
	// The folder becomes an argument of a container, in which Kubernetes would expand $(NAME).
	folderPattern = `/[^\s?#$]*`
)

var locationPattern = regexp.MustCompile(
	`^(?:s3://(` + bucketPattern + `)|pvc://(` + claimPattern + `))(` + folderPattern + `)?$`)

// errLocation does not quote the URL, which may hold a password.
var errLocation = errors.New("must be s3://bucket/folder or pvc://claim/folder")

// ParseLocation parses s3://bucket/folder or pvc://claim/folder. Its error continues a sentence that
// starts with the name of the field.
func ParseLocation(url string) (Location, error) {
	match := locationPattern.FindStringSubmatch(url)
	if match == nil {
		return Location{}, errLocation
	}
	bucket := match[1]
	claim := match[2]
	folder := match[3]

	if slices.Contains(strings.Split(folder, "/"), "..") {
		return Location{}, errLocation
	}

	cleaned := path.Join("/", bucket, folder)
	return Location{Claim: claim, Path: strings.TrimPrefix(cleaned, "/")}, nil
}
