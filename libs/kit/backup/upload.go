package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// uploadFunc stores what write produces as a file of that name.
type uploadFunc func(ctx context.Context, name string, write Dump) error

// prepareUpload returns the way of uploading that the access key's permissions allow. Where it may
// list the folder, it also checks that no backup of that name would be overwritten.
func (f Folder) prepareUpload(ctx context.Context, backupName string) (uploadFunc, error) {
	names, err := f.list(ctx)
	if isForbidden(err) {
		return f.uploadThroughTempFile, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing the backups: %w", err)
	}

	for _, file := range parseFileNames(names) {
		if file.backupName() == backupName {
			return nil, fmt.Errorf("backup %s exists", backupName)
		}
	}
	return f.uploadWhileWriting, nil
}

// uploadWhileWriting needs no local disk space, but it needs the permission to list.
func (f Folder) uploadWhileWriting(ctx context.Context, name string, write Dump) error {
	var written byteCounter
	var wroteAll bool

	writeAndCount := func(ctx context.Context, w io.Writer) error {
		if err := write(ctx, io.MultiWriter(w, &written)); err != nil {
			return err
		}
		wroteAll = true
		return nil
	}
	upload := func(ctx context.Context, content io.Reader) error {
		// Save reads the dump back and compares its SHA-256, so rclone's MD5 of the stream would only cost time.
		return f.uploadStream(ctx, name, content, "--ignore-checksum")
	}
	err := Pipe(ctx, writeAndCount, upload)

	// After uploading a stream, rclone asks for the object whatever its options say, and fails if it
	// may not read. The listing then shows whether the upload itself succeeded.
	if isForbidden(err) && wroteAll && f.hasFile(ctx, name, written.count) {
		return nil
	}
	return err
}

// uploadThroughTempFile needs only the permission to write.
func (f Folder) uploadThroughTempFile(ctx context.Context, name string, write Dump) error {
	file, err := os.CreateTemp("", "dump-")
	if err != nil {
		return fmt.Errorf("creating a temporary file: %w", err)
	}
	defer os.Remove(file.Name())

	writeErr := write(ctx, file)
	closeErr := file.Close()
	if err := errors.Join(writeErr, closeErr); err != nil {
		return err
	}

	return f.uploadFile(ctx, name, file.Name())
}

// byteCounter is an io.Writer that only counts.
type byteCounter struct {
	count int64
}

func (c *byteCounter) Write(data []byte) (int, error) {
	c.count += int64(len(data))
	return len(data), nil
}
