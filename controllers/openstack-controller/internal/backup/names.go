package backup

import (
	"regexp"
	"time"
)

const (
	timeLayout = "20060102T150405Z"

	manualMark          = "-manual"
	dumpSuffix          = ".sql.gz"
	encryptedDumpSuffix = ".sql.gz.age"
	manifestSuffix      = ".json"
	partSuffix          = ".part"
)

var filePattern = regexp.MustCompile(`^(\d{8}T\d{6}Z)-(\w+)(-manual)?(\.sql\.gz|\.sql\.gz\.age|\.json|\.json\.part)$`)

// file is the name of one of a backup's files, taken apart.
type file struct {
	name string
	// began is a stamp.
	began, series, suffix string
	manual                bool
}

// stem is the name of the backup that the file belongs to.
func (f file) stem() string { return f.name[:len(f.name)-len(f.suffix)] }

// ourFiles leaves out the names that no backup has.
func ourFiles(names []string) (files []file) {
	for _, name := range names {
		if parts := filePattern.FindStringSubmatch(name); parts != nil {
			files = append(files, file{name: name, began: parts[1], series: parts[2], manual: parts[3] != "", suffix: parts[4]})
		}
	}
	return files
}

// stamp writes a time so that earlier ones sort first.
func stamp(when time.Time) string { return when.UTC().Format(timeLayout) }
