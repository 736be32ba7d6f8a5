// Command openstack-backup saves or restores one MariaDB database. It runs in the Jobs that
// openstack-controller creates, in an image that also has rclone and MariaDB's clients.
//
// It logs in with DB_USER, DB_PASSWORD and DB_DATABASE from its environment, and verifies the server with
// DB_CA_FILE if that is set. If PASSPHRASE is set, everything that it saves is encrypted.
// The two commands are in save.go and restore.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

var errUsage = errors.New("usage")

// config holds the flags and the environment.
type config struct {
	folder     backup.Folder
	account    database.Account
	passphrase string

	// For save.
	series  string
	keep    int
	keysDir string

	// For restore.
	notAfter time.Time
}

func main() {
	log.SetFlags(0)
	cfg := readConfig()

	err := run(cfg, flag.Args())
	if errors.Is(err, errUsage) {
		log.Fatal("Usage: openstack-backup FLAGS save|restore; see --help")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func readConfig() config {
	cfg := config{
		account: database.Account{
			User:     os.Getenv("DB_USER"),
			Password: os.Getenv("DB_PASSWORD"),
			Database: os.Getenv("DB_DATABASE"),

			AuthorityFile: os.Getenv("DB_CA_FILE"),
		},
		passphrase: os.Getenv(backup.PassphraseVariable),
	}

	folder := flag.String("folder", "", "where the backups are, as rclone's `path`")
	flag.StringVar(&cfg.account.Address, "address", "",
		"`host:port` of the server; the login is in DB_USER, DB_PASSWORD and DB_DATABASE")
	flag.StringVar(&cfg.series, "cloud", "", "save: a `word` that marks this cloud's backups")
	flag.IntVar(&cfg.keep, "keep", 1, "save: the `number` of this cloud's scheduled backups that stay")
	flag.StringVar(&cfg.keysDir, "keys", "", "save: a `folder` with a folder for each Secret, to seal with PASSPHRASE")
	flag.TextVar(&cfg.notAfter, "not-after", time.Time{}, "restore: pass over backups that began after this `time`")
	flag.Parse()

	cfg.folder = backup.Folder(*folder)
	return cfg
}

func run(cfg config, args []string) error {
	if len(args) != 1 || cfg.folder == "" {
		return errUsage
	}

	if file := cfg.account.AuthorityFile; file != "" {
		authority, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("reading the certificate authority: %w", err)
		}
		cfg.account.Authority = string(authority)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	switch {
	case args[0] == "save" && cfg.series != "":
		return save(ctx, cfg)
	case args[0] == "restore":
		return restore(ctx, cfg)
	default:
		return errUsage
	}
}
