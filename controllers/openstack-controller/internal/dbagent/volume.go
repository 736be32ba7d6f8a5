package dbagent

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
)

// The files on the volume.
const (
	dataFolder = "data"
	// stateFile and transferFile are Galera's. The second exists while it copies another member's data.
	stateFile    = "data/grastate.dat"
	transferFile = "data/sst_in_progress"
	// joiningFile exists from the moment that a member without data begins to join, until it has all the data.
	joiningFile = "joining"
	// peersFolder has a file for each member that this one has been in a cluster with.
	peersFolder = "peers"
)

// noHistory is what Galera writes for data that has no position.
const noHistory = "00000000-0000-0000-0000-000000000000"

var (
	savedPosition     = regexp.MustCompile(`uuid: +([0-9a-f-]{36})\nseqno: +(\d+)\n`)
	recoveredPosition = regexp.MustCompile(`Recovered position: ([0-9a-f-]{36}):(-?\d+)`)
)

// volume is a member's persistent volume.
type volume struct {
	folder string
}

func (v volume) path(name string) string { return filepath.Join(v.folder, name) }

func (v volume) has(name string) bool {
	_, err := os.Stat(v.path(name))
	return !errors.Is(err, os.ErrNotExist)
}

// installIfEmpty fills the data folder under another name, so that an incomplete one is never used.
func (v volume) installIfEmpty(ctx context.Context) error {
	if v.has(dataFolder) {
		return nil
	}

	unfinished := v.path("new")
	if err := os.RemoveAll(unfinished); err != nil {
		return fmt.Errorf("removing an unfinished installation: %w", err)
	}
	err := runTool(ctx, nil, "mariadb-install-db",
		"--no-defaults", "--datadir="+unfinished, "--skip-test-db", "--skip-name-resolve")
	if err != nil {
		return err
	}
	if err := os.Rename(unfinished, v.path(dataFolder)); err != nil {
		return fmt.Errorf("finishing the installation: %w", err)
	}
	return nil
}

// inspect says what the volume holds. No server may be running.
func (v volume) inspect(ctx context.Context) (galera.Data, galera.Position) {
	switch {
	case v.has(joiningFile) || v.has(transferFile):
		return galera.Incomplete, galera.Position{}
	case !v.has(dataFolder):
		return galera.Empty, galera.Position{}
	}

	// Only a clean shutdown leaves the position in this file.
	saved, _ := os.ReadFile(v.path(stateFile))
	if position, found := parsePosition(savedPosition, saved); found && position.History != noHistory {
		return galera.Replicated, position
	}

	recovery := exec.CommandContext(ctx, "mariadbd", defaultsFile, "--wsrep-recover", "--skip-log-error")
	output, err := recovery.CombinedOutput()
	position, found := parsePosition(recoveredPosition, output)
	switch {
	case err != nil || !found:
		log.Printf("Cannot recover the data:\n%s", output)
		return galera.Unreadable, galera.Position{}
	case position.History == noHistory:
		return galera.Standalone, galera.Position{}
	default:
		return galera.Replicated, position
	}
}

func parsePosition(pattern *regexp.Regexp, text []byte) (galera.Position, bool) {
	match := pattern.FindSubmatch(text)
	if match == nil {
		return galera.Position{}, false
	}
	seqno, err := strconv.ParseInt(string(match[2]), 10, 64)
	return galera.Position{History: string(match[1]), Seqno: seqno}, err == nil
}

// prepareBootstrap tells Galera that a cluster may start from this data. The zero position starts a new history.
func (v volume) prepareBootstrap(position galera.Position) error {
	if position.History == "" {
		return v.remove(stateFile)
	}

	const format = "version: 2.1\nuuid:    %s\nseqno:   %d\nsafe_to_bootstrap: 1\n"
	state := fmt.Sprintf(format, position.History, position.Seqno)
	if err := os.WriteFile(v.path(stateFile), []byte(state), 0o600); err != nil {
		return fmt.Errorf("allowing Galera to start a cluster: %w", err)
	}
	return nil
}

// prepareCopy makes Galera replace whatever the volume has with another member's data.
func (v volume) prepareCopy() error {
	if err := v.create(joiningFile); err != nil {
		return err
	}
	if err := os.MkdirAll(v.path(dataFolder), 0o700); err != nil {
		return fmt.Errorf("creating the data folder: %w", err)
	}
	return v.remove(stateFile)
}

// finishJoining records that the member has all the data.
func (v volume) finishJoining() error {
	return errors.Join(v.remove(joiningFile), v.remove(transferFile))
}

func (v volume) peers() []string {
	// A volume that has never been in a cluster lacks the folder.
	entries, _ := os.ReadDir(v.path(peersFolder))

	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// addPeers records those of members that are among present.
func (v volume) addPeers(members, present []string) error {
	for _, name := range members {
		file := filepath.Join(peersFolder, name)
		if slices.Contains(present, name) && !v.has(file) {
			if err := v.create(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// create makes an empty file, which is on disk when it returns.
func (v volume) create(name string) error {
	path := v.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("creating the folder of %s: %w", name, err)
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return fmt.Errorf("creating %s: %w", name, err)
	}
	return syncFolder(filepath.Dir(path))
}

func (v volume) remove(name string) error {
	if err := os.RemoveAll(v.path(name)); err != nil {
		return fmt.Errorf("removing %s: %w", name, err)
	}
	return syncFolder(filepath.Dir(v.path(name)))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	defer folder.Close()

	if err := folder.Sync(); err != nil {
		return fmt.Errorf("writing %s to disk: %w", path, err)
	}
	return nil
}
