// Command openstack-backup saves or restores one database. It runs in the Jobs that
// openstack-controller makes, beside rclone and MariaDB's clients. With PASSPHRASE in its
// environment, it encrypts all that it saves.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
)

// terminationLog is the file that the kubelet copies into the status of a container that has ended.
const terminationLog = "/dev/termination-log"

type job struct {
	folder  backup.Folder
	account database.Account

	passphrase string

	cloud, keys string
	keep        int
	notAfter    time.Time
}

func main() {
	log.SetFlags(0)
	j := job{account: database.Account{User: os.Getenv("DB_USER"), Password: os.Getenv("DB_PASSWORD"), Database: os.Getenv("DB_DATABASE")}}
	j.passphrase = os.Getenv(backup.PassphraseVariable)
	flag.StringVar((*string)(&j.folder), "folder", "", "where the backups are, as rclone's `path`")
	flag.StringVar(&j.account.Address, "address", "", "`host:port` of the server; the login is in DB_USER, DB_PASSWORD and DB_DATABASE")
	flag.StringVar(&j.cloud, "cloud", "", "save: a `word` that marks this cloud's backups")
	flag.IntVar(&j.keep, "keep", 1, "save: the `number` of this cloud's scheduled backups that stay")
	flag.StringVar(&j.keys, "keys", "", "save: a `folder` with a folder for each Secret, to seal with PASSPHRASE")
	flag.TextVar(&j.notAfter, "not-after", time.Time{}, "restore: pass over backups that began after this `time`")
	flag.Parse()

	run := map[string]func(context.Context) error{"save": j.save, "restore": j.restore}[flag.Arg(0)]
	if run == nil || flag.NArg() != 1 || j.folder == "" || flag.Arg(0) == "save" && j.cloud == "" {
		log.Fatal("Usage: openstack-backup FLAGS save|restore; see --help")
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (j job) save(ctx context.Context) error {
	if contents, err := j.account.Inspect(ctx); err != nil {
		return err
	} else if !contents.Populated {
		return fmt.Errorf("database %s has no tables, or is being restored", j.account.Database)
	}
	sealed, err := j.sealKeys()
	if err != nil {
		return fmt.Errorf("sealing the keys: %w", err)
	}
	now, cronJob := time.Now(), os.Getenv(backup.CronJobVariable)
	order := backup.Order{
		Series: j.cloud, Time: now, Keep: j.keep, Passphrase: j.passphrase, SealedKeys: sealed,
		Manual: cronJob != "" && !backup.Scheduled(cronJob, os.Getenv(backup.JobVariable), now),
	}
	manifest, report, err := j.folder.Save(ctx, order, j.dump)
	if err != nil {
		return err
	}
	log.Printf("Saved %s, SHA-256 %s", manifest.Name, manifest.SHA256)
	leave(report)
	return nil
}

func (j job) dump(ctx context.Context, to io.Writer) error {
	// One snapshot, and no lock. It names no database, and so loads into any.
	dump := j.client(ctx, "mariadb-dump",
		"--single-transaction", "--quick", "--hex-blob", "--no-tablespaces", "--skip-add-locks")
	dump.Stdout = to
	return backup.Run(dump)
}

// leave puts the report in the log, and in the pod's status for the controller.
func leave(report backup.Report) {
	log.Print(report.Encode())
	if err := os.WriteFile(terminationLog, []byte(report.Encode()), 0o600); err != nil {
		log.Printf("Leaving that for the controller: %v", err)
	}
}

func (j job) sealKeys() ([]byte, error) {
	if j.keys == "" {
		return nil, nil
	}
	files, err := filepath.Glob(filepath.Join(j.keys, "*", "*"))
	if err != nil {
		return nil, err
	}
	keys := backup.Keys{}
	for _, file := range files {
		secret, entry := filepath.Base(filepath.Dir(file)), filepath.Base(file)
		// The kubelet's own.
		if strings.HasPrefix(entry, "..") {
			continue
		}
		if keys[secret] == nil {
			keys[secret] = map[string][]byte{}
		}
		if keys[secret][entry], err = os.ReadFile(file); err != nil {
			return nil, err
		}
	}
	return keys.Seal(j.passphrase)
}

func (j job) restore(ctx context.Context) error {
	manifest, err := j.folder.Latest(ctx, j.notAfter)
	if errors.Is(err, backup.ErrNone) {
		return fmt.Errorf("%w in %s; correct spec.restore, or remove it to start this database empty", err, strings.TrimPrefix(string(j.folder), backup.S3Prefix))
	}
	if err == nil {
		err = j.folder.Verify(ctx, manifest, j.passphrase)
	}
	if errors.Is(err, backup.ErrPassphrase) {
		return fmt.Errorf("%w; name the Secret with the right one in spec.restore.passphraseSecretRef", err)
	}
	if err != nil {
		return fmt.Errorf("%w; choose a backup with spec.restore.notAfter", err)
	}
	if due, err := j.account.BeginRestore(ctx); err != nil || !due {
		return err
	}
	err = j.folder.Read(ctx, manifest, j.passphrase, func(ctx context.Context, dump io.Reader) error {
		// A failed statement would be printed with its rows.
		load := j.client(ctx, "mariadb", "--binary-mode", "--skip-print-query-on-error")
		load.Stdin = dump
		return backup.Run(load)
	})
	if err != nil {
		return err
	}
	log.Printf("Loaded %s", manifest.Name)
	return j.account.FinishRestore(ctx, database.Restore{Backup: manifest.Name, SealedKeys: manifest.Keys})
}

func (j job) client(ctx context.Context, program string, options ...string) *exec.Cmd {
	host, port, _ := net.SplitHostPort(j.account.Address)
	// Like the controller, it takes TLS where the server offers it, from any certificate.
	args := []string{"--no-defaults", "--host=" + host, "--port=" + port, "--user=" + j.account.User, "--skip-ssl-verify-server-cert", "--max-allowed-packet=1G"}
	command := exec.CommandContext(ctx, program, append(append(args, options...), "--", j.account.Database)...)
	command.Env = append(os.Environ(), "MYSQL_PWD="+j.account.Password)
	return command
}
