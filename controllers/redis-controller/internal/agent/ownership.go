package agent

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const copySuffix = ".copy"

// takeOwnership makes the files writable that the server changes in place. The predecessor ran as root, and
// not every kind of volume applies fsGroup. Without privileges, the only way is to copy a file and rename the copy.
func (v volume) takeOwnership() error {
	for _, name := range []string{aofFile, aofDir, nodesFile} {
		if err := v.takeOwnershipOf(name); err != nil {
			return err
		}
	}
	return nil
}

func (v volume) takeOwnershipOf(name string) error {
	original := v.path(name)
	copied := original + copySuffix

	if v.has(name) && !isWritable(original) {
		log.Printf("Copying %s, which belongs to another user", original)
		replaced := replacedPath(original)
		if err := copyAndMoveAside(original, copied, replaced); err != nil {
			return fmt.Errorf("%s is not writable and could not be copied; make room, or change its owner: %w",
				original, err)
		}
		// A directory that belongs to root cannot be emptied, and stays for the user to remove.
		defer os.RemoveAll(replaced)
	}

	// This also finishes the work of an agent that crashed between the two renames.
	if !v.has(name) && v.has(name+copySuffix) {
		if err := os.Rename(copied, original); err != nil {
			return fmt.Errorf("putting the copy in place: %w", err)
		}
	}
	return nil
}

func copyAndMoveAside(original, copied, replaced string) error {
	if err := os.RemoveAll(copied); err != nil {
		return fmt.Errorf("removing an unfinished copy: %w", err)
	}
	if err := copyTree(original, copied); err != nil {
		return err
	}
	if err := os.Rename(original, replaced); err != nil {
		return fmt.Errorf("moving the original aside: %w", err)
	}
	return nil
}

// isWritable reports whether a file, or a directory and everything in it, can be written.
func isWritable(root string) bool {
	const writeAccess = 2 // W_OK of access(2).

	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, syscall.Access(path, writeAccess))
	})
	return err == nil
}

func copyTree(from, to string) error {
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		if entry.IsDir() {
			return os.Mkdir(target, 0o755)
		}
		return copyFile(path, target, 0o644)
	})
	if err != nil {
		return fmt.Errorf("copying %s: %w", from, err)
	}
	return nil
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return fmt.Errorf("opening the original: %w", err)
	}
	defer source.Close()

	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return fmt.Errorf("creating the copy: %w", err)
	}

	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
