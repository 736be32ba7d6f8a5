package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
)

const (
	// S3Prefix starts a [Folder] that is in a bucket. It names the rclone remote that s3Environment
	// configures.
	S3Prefix = "store:"
	// remoteOptionPrefix starts the environment variables from which rclone reads that remote's options.
	remoteOptionPrefix = "RCLONE_CONFIG_STORE_"

	// exitDirectoryNotFound is rclone's exit status for a folder that does not exist.
	exitDirectoryNotFound = 3
)

// s3OptionsByVariable maps the variables of the user's credentials Secret to the options of the
// remote. rclone reads AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY by itself.
var s3OptionsByVariable = map[string]string{
	"S3_PROVIDER":       "PROVIDER",
	"S3_ENDPOINT":       "ENDPOINT",
	"AWS_REGION":        "REGION",
	"AWS_ACL":           "ACL",
	"AWS_STORAGE_CLASS": "STORAGE_CLASS",
}

// rclone returns a command that runs rclone with no configuration file.
func rclone(ctx context.Context, args ...string) *exec.Cmd {
	args = append(args, "--config=", "--quiet", "--retries=1", "--low-level-retries=5")
	command := exec.CommandContext(ctx, "rclone", args...)

	// The last value of a variable wins, so the user's own RCLONE_ variables override ours.
	command.Env = append(s3Environment(), os.Environ()...)
	return command
}

// unreachablePattern finds the failures of the network in rclone's output.
var unreachablePattern = regexp.MustCompile(
	`connection refused|no such host|no route to host|network is unreachable|i/o timeout|server misbehaving`)

// runRclone puts the cause of a common failure before rclone's own, long account of it.
func runRclone(command *exec.Cmd) error {
	err := RunCommand(command)
	switch {
	case err == nil:
		return nil
	case unreachablePattern.MatchString(err.Error()):
		return fmt.Errorf("the store cannot be reached: %w", err)
	default:
		return explainFullVolume(err)
	}
}

func explainFullVolume(err error) error {
	if strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
		return fmt.Errorf("the volume is full: %w", err)
	}
	return err
}

// PartSizeVariable returns the variable, and its value, that keep the parts of an upload as small as
// a dump of at most that many bytes allows. rclone holds a few parts in memory.
func PartSizeVariable(dumpBytes int64) (name, value string) {
	const (
		smallestPartMiB = 5
		maxParts        = 10000
	)
	partMiB := max(smallestPartMiB, dumpBytes/maxParts>>20+1)
	return remoteOptionPrefix + "CHUNK_SIZE", fmt.Sprintf("%dM", partMiB)
}

// s3Environment returns the environment variables that configure the remote.
func s3Environment() []string {
	options := map[string]string{
		"TYPE":            "s3",
		"PROVIDER":        "AWS",
		"ENV_AUTH":        "true",
		"NO_CHECK_BUCKET": "true",
		// The access key may not be allowed to read. Where it is, Save reads the dump back itself.
		"NO_HEAD": "true",
		// An upload has at most 10,000 parts, so this allows a dump of about 150 GiB.
		"CHUNK_SIZE":         "16M",
		"UPLOAD_CONCURRENCY": "2",
	}
	if os.Getenv("S3_ENDPOINT") != "" {
		options["PROVIDER"] = "Other"
	}
	for variable, option := range s3OptionsByVariable {
		if value := os.Getenv(variable); value != "" {
			options[option] = value
		}
	}

	var environment []string
	for option, value := range options {
		environment = append(environment, remoteOptionPrefix+option+"="+value)
	}
	return environment
}

// forbiddenPattern finds HTTP status 403 in rclone's output. rclone has no exit status for it.
var forbiddenPattern = regexp.MustCompile(`(?i)status ?code: 403`)

// isForbidden reports whether rclone failed because the S3 server refused the request.
func isForbidden(err error) bool {
	return err != nil && forbiddenPattern.MatchString(err.Error())
}

// isDirectoryNotFound reports whether rclone failed because the folder does not exist.
func isDirectoryNotFound(err error) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	return exited && exit.ExitCode() == exitDirectoryNotFound
}
