package backup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Folder holds the backups of one database. It is a path as rclone takes it.
type Folder string

// S3Prefix starts a Folder in a bucket.
const S3Prefix = "store:"

// s3Settings maps rclone's options to the variables that the predecessor's Secrets have.
// rclone reads the access keys by itself.
var s3Settings = map[string]string{
	"PROVIDER": "S3_PROVIDER", "ENDPOINT": "S3_ENDPOINT", "REGION": "AWS_REGION", "ACL": "AWS_ACL", "STORAGE_CLASS": "AWS_STORAGE_CLASS",
}

func rclone(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	const option = "RCLONE_CONFIG_STORE_"
	command := exec.CommandContext(ctx, "rclone", append(args, "--config=", "--quiet", "--retries=1", "--low-level-retries=5")...)
	command.Env = []string{
		option + "TYPE=s3", option + "ENV_AUTH=true", option + "NO_CHECK_BUCKET=true",
		// We read back what we can ourselves, and a key may not be allowed to read.
		option + "NO_HEAD=true",
		// A stream has at most 10,000 parts.
		option + "CHUNK_SIZE=16M", option + "UPLOAD_CONCURRENCY=2",
		option + "PROVIDER=" + map[bool]string{true: "AWS", false: "Other"}[os.Getenv("S3_ENDPOINT") == ""],
	}
	for name, variable := range s3Settings {
		if value := os.Getenv(variable); value != "" {
			command.Env = append(command.Env, option+name+"="+value)
		}
	}
	// Last, so that the user's own RCLONE_ variables win.
	command.Env = append(command.Env, os.Environ()...)
	command.Stdin, command.Stdout = input, output
	return Run(command)
}

// denial finds an S3 server's status 403 in what rclone says. rclone has no exit status for it.
var denial = regexp.MustCompile(`(?i)status ?code: 403`)

// denied reports whether the bucket's server refused the request.
func denied(err error) bool { return err != nil && denial.MatchString(err.Error()) }

// Run runs a program, and has its error end with the program's last complaint.
func Run(command *exec.Cmd) error {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	if err := command.Run(); err != nil {
		lines := strings.Split(strings.TrimSpace(complaints.String()), "\n")
		return fmt.Errorf("%s: %w: %s", command.Args[0], err, strings.Join(lines[max(0, len(lines)-2):], " "))
	}
	return nil
}

// folder ends in a slash, or rclone would first ask whether it is a file, which takes the right to read.
func (f Folder) folder() string { return string(f) + "/" }

func (f Folder) file(name string) string { return f.folder() + name }

func (f Folder) put(ctx context.Context, name string, content io.Reader) error {
	return rclone(ctx, content, nil, "rcat", f.file(name))
}

// upload is put for a local file. Knowing its size, rclone asks the server nothing about it afterwards.
func (f Folder) upload(ctx context.Context, name, path string) error {
	return rclone(ctx, nil, nil, "copyto", "--no-check-dest", path, f.file(name))
}

// publish is put for a file that must never be seen in part.
func (f Folder) publish(ctx context.Context, name string, content []byte) error {
	// An object appears whole or not at all. And moving one means deleting, which a bucket may forbid.
	if strings.HasPrefix(string(f), S3Prefix) {
		return f.put(ctx, name, bytes.NewReader(content))
	}
	if err := f.put(ctx, name+partSuffix, bytes.NewReader(content)); err != nil {
		return err
	}
	return rclone(ctx, nil, nil, "moveto", f.file(name+partSuffix), f.file(name))
}

// get writes nothing if there is no such file.
func (f Folder) get(ctx context.Context, name string, content io.Writer) error {
	// Given the path of a file that it may not read, older versions of rclone take it for an empty folder.
	return rclone(ctx, nil, content, "cat", "--include=/"+name, f.folder())
}

// has reports whether the folder lists a file of that name and size.
func (f Folder) has(ctx context.Context, name string, size int64) bool {
	var listed strings.Builder
	err := rclone(ctx, nil, &listed, "lsf", "--files-only", "--format=s", "--include=/"+name, f.folder())
	return err == nil && strings.TrimSpace(listed.String()) == strconv.FormatInt(size, 10)
}

func (f Folder) remove(ctx context.Context, name string) error {
	return rclone(ctx, nil, nil, "deletefile", f.file(name))
}

// list returns the names of the files, in order.
func (f Folder) list(ctx context.Context) ([]string, error) {
	const notFound = 3
	var names strings.Builder
	err := rclone(ctx, nil, &names, "lsf", "--files-only", f.folder())
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == notFound {
		return nil, nil
	}
	return slices.SortedFunc(strings.FieldsFuncSeq(names.String(), func(r rune) bool { return r == '\n' }), cmp.Compare), err
}
