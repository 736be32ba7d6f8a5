package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Sub returns a folder inside this one.
func (f Folder) Sub(name string) Folder {
	return Folder(f.filePath(name))
}

// Files returns the sorted names of the files. A folder that does not exist has none.
func (f Folder) Files(ctx context.Context) ([]string, error) {
	return f.list(ctx)
}

// Folders returns the sorted names of the folders inside this one.
func (f Folder) Folders(ctx context.Context) ([]string, error) {
	return f.listWith(ctx, "--dirs-only", "--dir-slash=false")
}

// Download writes the contents of a file to w. It writes nothing if there is no such file.
func (f Folder) Download(ctx context.Context, name string, w io.Writer) error {
	return f.download(ctx, name, w)
}

// DownloadAll copies the files at some paths in the folder to the same paths in a local directory.
// It passes over those that do not exist.
func (f Folder) DownloadAll(ctx context.Context, paths []string, dir string) error {
	command := rclone(ctx, "copy", "--files-from-raw=-", "--no-traverse", f.dirPath(), dir)
	command.Stdin = strings.NewReader(strings.Join(paths, "\n") + "\n")
	return runRclone(command)
}

// Put stores what write produces as a file, which appears whole or not at all. For a bucket, it
// needs room for the file in the temporary directory.
func (f Folder) Put(ctx context.Context, name string, write Dump) error {
	if f.inBucket() {
		return f.uploadThroughTempFile(ctx, name, write)
	}

	if err := putOnVolume(ctx, f.filePath(name), write); err != nil {
		return explainFullVolume(err)
	}
	return nil
}

func putOnVolume(ctx context.Context, path string, write Dump) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("making the folder: %w", err)
	}
	file, err := os.Create(path + partialSuffix)
	if err != nil {
		return fmt.Errorf("creating the file: %w", err)
	}
	defer os.Remove(file.Name())

	writeErr := write(ctx, file)
	if err := errors.Join(writeErr, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return fmt.Errorf("giving the file its name: %w", err)
	}
	return nil
}

// RemoveAll deletes the folder and everything in it.
func (f Folder) RemoveAll(ctx context.Context) error {
	return runRclone(rclone(ctx, "purge", f.dirPath()))
}
