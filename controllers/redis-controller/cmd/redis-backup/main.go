// Command redis-backup moves data between a RedisCluster and the outside. It runs in the pods that redis-controller
// creates for that, in an image that also has rclone. Its one argument is save, archive, restore, import or fill,
// and package protocol lists its environment.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/archive"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/importer"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/restore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// terminationLog is the file that the kubelet copies into the status of a container that has ended.
const terminationLog = "/dev/termination-log"

// decryptingGCPercent replaces the image's GOGC in the commands that read a whole backup. age leaves as much garbage
// as it decrypts. The heap has only a few MiB, so with the image's value the collector would run for every MiB.
const decryptingGCPercent = 200

var errUsage = errors.New("give one of save, archive, restore, import and fill")

func main() {
	log.SetFlags(log.LstdFlags | log.Lmicroseconds)
	if err := run(os.Args[1:]); err != nil {
		tellController([]byte(err.Error()))
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errUsage
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	var task protocol.Task
	if err := json.Unmarshal([]byte(os.Getenv(protocol.EnvTask)), &task); err != nil {
		return fmt.Errorf("reading %s: %w", protocol.EnvTask, err)
	}
	settings, err := followSettings(ctx)
	if err != nil {
		return err
	}
	passphrase := os.Getenv(backup.PassphraseVariable)
	if task.Encrypted && strings.TrimSpace(passphrase) == "" {
		return errors.New("the passphrase in its Secret is blank")
	}

	switch args[0] {
	case protocol.CommandSave:
		debug.SetGCPercent(decryptingGCPercent)
		job := snapshot.Job{Cluster: settings.cluster(), Task: task, Passphrase: passphrase}
		job.Scratch = protocol.ScratchSocket
		return save(ctx, job)
	case protocol.CommandArchive:
		return runArchiver(ctx, settings, archive.NewArchiver(settings.cluster(), task, passphrase))
	case protocol.CommandRestore:
		debug.SetGCPercent(decryptingGCPercent)
		restorer := &restore.Restorer{Task: task, Passphrase: passphrase}
		return serveMembers(ctx, settings, psync.Master{Sync: restorer.Sync}, restorer.Report.Get)
	case protocol.CommandImport:
		return runImporter(ctx, settings, task.Import)
	case protocol.CommandFill:
		debug.SetGCPercent(decryptingGCPercent)
		filler := restore.Filler{Cluster: settings.cluster(), Task: task, Passphrase: passphrase}
		filler.Scratch = protocol.ScratchSocket
		return fill(ctx, filler)
	default:
		return errUsage
	}
}

func save(ctx context.Context, job snapshot.Job) error {
	take := snapshot.Save
	if job.Task.Sharded {
		take = snapshot.SaveShards
	}
	saved, err := take(ctx, job)
	if err != nil {
		return err
	}
	log.Printf("Saved %s, with %d keys", saved.Name, saved.Keys)

	// A termination message is cut at 4096 bytes.
	saved.NotPruned = fmt.Sprintf("%.400s", saved.NotPruned)
	message, _ := json.Marshal(saved) // Strings, a number and a current time always encode.
	tellController(message)
	return nil
}

func fill(ctx context.Context, filler restore.Filler) error {
	filled, err := filler.Fill(ctx)
	if err != nil {
		return err
	}
	log.Printf("Restored %s, with %d keys", filled.Backup, filled.Keys)

	message, _ := json.Marshal(filled) // Strings, numbers and a time from JSON always encode.
	tellController(message)
	return nil
}

func tellController(message []byte) {
	if err := os.WriteFile(terminationLog, message, 0o600); err != nil {
		log.Printf("Writing the message for the controller: %v", err)
	}
}

func runArchiver(ctx context.Context, settings *settingsFile, archiver *archive.Archiver) error {
	// A segment is far smaller than this, but it keeps rclone's parts at their smallest.
	_ = os.Setenv(backup.PartSizeVariable(4 << 30)) // The name is valid.

	if err := serveReport(ctx, settings, archiver.Report); err != nil {
		return err
	}
	archiver.Run(ctx)
	return nil
}

func runImporter(ctx context.Context, settings *settingsFile, given protocol.Source) error {
	source, err := readSource(given)
	if err != nil {
		return err
	}
	running := importer.New(source)

	ctx, stop := context.WithCancelCause(ctx)
	go func() {
		stop(serveMembers(ctx, settings, psync.Master{Sync: running.Sync, Control: running.Control}, running.Report))
	}()
	running.Run(ctx)

	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return fmt.Errorf("serving the members: %w", err)
	}
	return nil
}
