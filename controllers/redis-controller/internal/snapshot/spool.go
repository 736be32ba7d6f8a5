package snapshot

import (
	"fmt"
	"io"
	"math"
	"os"
)

// spool is a temporary file without a name, which is gone once it is closed.
type spool struct {
	*os.File
}

func newSpool() (spool, error) {
	file, err := os.CreateTemp("", "writes-")
	if err != nil {
		return spool{}, fmt.Errorf("creating a temporary file: %w", err)
	}
	_ = os.Remove(file.Name()) // If that fails, the file goes with the pod.
	return spool{File: file}, nil
}

// copyTo copies all that was written.
func (s spool) copyTo(w io.Writer) error {
	if _, err := io.Copy(w, io.NewSectionReader(s, 0, math.MaxInt64)); err != nil {
		return fmt.Errorf("copying the writes after the snapshot: %w", err)
	}
	return nil
}
