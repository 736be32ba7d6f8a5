package backup

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Folder holds the backups of one database. It is a local path, or [S3Prefix] followed by a bucket
// and a path in it.
type Folder string

func (f Folder) inBucket() bool {
	return strings.HasPrefix(string(f), S3Prefix)
}

// dirPath ends in a slash. Without one, rclone first asks whether the path is a file, which needs
// the permission to read.
func (f Folder) dirPath() string {
	return string(f) + "/"
}

func (f Folder) filePath(name string) string {
	return f.dirPath() + name
}

// list returns the sorted names of the files. A folder that does not exist has none.
func (f Folder) list(ctx context.Context) ([]string, error) {
	return f.listWith(ctx, "--files-only")
}

func (f Folder) listWith(ctx context.Context, options ...string) ([]string, error) {
	var output strings.Builder
	command := rclone(ctx, append([]string{"lsf", f.dirPath()}, options...)...)
	command.Stdout = &output

	err := runRclone(command)
	if isDirectoryNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	names := strings.FieldsFunc(output.String(), func(r rune) bool { return r == '\n' })
	slices.Sort(names)
	return names, nil
}

// hasFile reports whether the folder lists a file of that name and size.
func (f Folder) hasFile(ctx context.Context, name string, size int64) bool {
	var output strings.Builder
	command := rclone(ctx, "lsf", "--files-only", "--format=s", "--include=/"+name, f.dirPath())
	command.Stdout = &output

	if err := runRclone(command); err != nil {
		return false
	}
	return strings.TrimSpace(output.String()) == strconv.FormatInt(size, 10)
}

// download writes the contents of a file to w. It writes nothing if there is no such file.
func (f Folder) download(ctx context.Context, name string, w io.Writer) error {
	// Given the path of a file that it may not read, an older rclone takes it for an empty folder
	// and succeeds. With a filter on the folder, it reports the refusal.
	command := rclone(ctx, "cat", "--include=/"+name, f.dirPath())
	command.Stdout = w

	err := runRclone(command)
	if isDirectoryNotFound(err) {
		return nil
	}
	return err
}

// uploadStream stores content, whose size need not be known, as a file.
func (f Folder) uploadStream(ctx context.Context, name string, content io.Reader, options ...string) error {
	command := rclone(ctx, append([]string{"rcat", f.filePath(name)}, options...)...)
	command.Stdin = content
	return runRclone(command)
}

// uploadFile stores a copy of a local file. Because rclone knows the size, it asks the server
// nothing about the result, so the permission to write is enough.
func (f Folder) uploadFile(ctx context.Context, name, localPath string) error {
	return runRclone(rclone(ctx, "copyto", "--no-check-dest", localPath, f.filePath(name)))
}

// writeAtomically stores a file so that nobody sees only a part of it.
func (f Folder) writeAtomically(ctx context.Context, name string, content []byte) error {
	// An S3 object appears whole or not at all. Renaming one would also need the permission to delete.
	if f.inBucket() {
		return f.uploadStream(ctx, name, bytes.NewReader(content))
	}

	partialName := name + partialSuffix
	if err := f.uploadStream(ctx, partialName, bytes.NewReader(content)); err != nil {
		return err
	}
	return runRclone(rclone(ctx, "moveto", f.filePath(partialName), f.filePath(name)))
}

func (f Folder) remove(ctx context.Context, name string) error {
	return runRclone(rclone(ctx, "deletefile", f.filePath(name)))
}
