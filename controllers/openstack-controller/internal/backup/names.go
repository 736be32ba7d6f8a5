package backup

import (
	"regexp"
	"strings"
	"time"
)

// The name of a backup's file is TIMESTAMP-SERIES[-manual]SUFFIX, as in
// 20260301T120000Z-3f9c1a7b20.sql.gz.
const (
	timestampLayout = "20060102T150405Z"
	manualMark      = "-manual"

	dumpSuffix          = ".sql.gz"
	encryptedDumpSuffix = ".sql.gz.age"
	manifestSuffix      = ".json"
	// partialSuffix is added to the name of a manifest while it is being written.
	partialSuffix = ".part"
)

var fileNamePattern = regexp.MustCompile(
	`^(\d{8}T\d{6}Z)-(\w+)(-manual)?(\.sql\.gz|\.sql\.gz\.age|\.json|\.json\.part)$`)

// backupFile is the parsed name of one of a backup's files.
type backupFile struct {
	name string
	// began is a timestamp, so two of them can be compared as strings.
	began  string
	series string
	manual bool
	suffix string
}

// parseFileNames keeps the order of names, and leaves out the files that are not part of a backup.
func parseFileNames(names []string) []backupFile {
	var files []backupFile
	for _, name := range names {
		match := fileNamePattern.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		files = append(files, backupFile{
			name:   name,
			began:  match[1],
			series: match[2],
			manual: match[3] != "",
			suffix: match[4],
		})
	}
	return files
}

// backupName returns the name of the backup that the file belongs to.
func (f backupFile) backupName() string {
	return strings.TrimSuffix(f.name, f.suffix)
}

func (f backupFile) isManifest() bool {
	return f.suffix == manifestSuffix
}

func (f backupFile) isPartial() bool {
	return strings.HasSuffix(f.suffix, partialSuffix)
}

// beganRFC3339 returns the time when the backup began, as the user would write it in a spec.
func (f backupFile) beganRFC3339() string {
	// This fails only for a date that does not exist, and the result is only for a message.
	began, _ := time.Parse(timestampLayout, f.began)
	return began.Format(time.RFC3339)
}

// timestamp formats a time so that earlier times sort first.
func timestamp(t time.Time) string {
	return t.UTC().Format(timestampLayout)
}
