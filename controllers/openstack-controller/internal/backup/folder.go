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
	"slices"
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

func (f Folder) file(name string) string { return string(f) + "/" + name }

func (f Folder) put(ctx context.Context, name string, content io.Reader) error {
	return rclone(ctx, content, nil, "rcat", f.file(name))
}

// publish is put for a file that must never be seen in part.
func (f Folder) publish(ctx context.Context, name string, content []byte) error {
	if err := f.put(ctx, name+".part", bytes.NewReader(content)); err != nil {
		return err
	}
	return rclone(ctx, nil, nil, "moveto", f.file(name+".part"), f.file(name))
}

func (f Folder) get(ctx context.Context, name string, content io.Writer) error {
	return rclone(ctx, nil, content, "cat", f.file(name))
}

func (f Folder) remove(ctx context.Context, name string) error {
	return rclone(ctx, nil, nil, "deletefile", f.file(name))
}

// list returns the names of the files, in order.
func (f Folder) list(ctx context.Context) ([]string, error) {
	const notFound = 3
	var names strings.Builder
	err := rclone(ctx, nil, &names, "lsf", "--files-only", string(f))
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == notFound {
		return nil, nil
	}
	return slices.SortedFunc(strings.FieldsFuncSeq(names.String(), func(r rune) bool { return r == '\n' }), cmp.Compare), err
}
