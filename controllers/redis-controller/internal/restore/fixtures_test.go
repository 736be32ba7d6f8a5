package restore_test

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/archive"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/redistest"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/restore"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/snapshot"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// These specs take backups of real servers, archive their writes, and restore them into real servers. The store is a
// local folder, which the real rclone serves.

var ctx = context.Background()

var _ = BeforeEach(func() {
	log.SetOutput(GinkgoWriter)
	SetDefaultEventuallyTimeout(redistest.Timeout)
	GinkgoT().Setenv("PATH", filepath.Dir(kittest.Tool("bin/rclone")))
})

// fixture is a master with a replica, and a folder for their backups.
type fixture struct {
	master     *redistest.Server
	replica    *redistest.Server
	task       protocol.Task
	passphrase string
	// lastBackup keeps two backups from beginning in the same second, which would give them the same name.
	lastBackup time.Time
}

func newFixture(passphrase string, config ...string) *fixture {
	GinkgoHelper()
	f := &fixture{master: redistest.Start(config...), replica: redistest.Start(config...), passphrase: passphrase}
	f.task = protocol.Task{Folder: GinkgoT().TempDir(), Series: "a", Keep: 2}
	f.replica.Follow(f.master.Address)
	f.replica.CatchUp(f.master)
	return f
}

func (f *fixture) trySave() (protocol.Saved, error) {
	time.Sleep(time.Until(f.lastBackup.Add(time.Second)))
	defer func() { f.lastBackup = time.Now() }()

	return snapshot.Save(ctx, snapshot.Job{
		Cluster:    redistest.ClusterOf(f.master, f.replica),
		Task:       f.task,
		Passphrase: f.passphrase,
		Scratch:    redistest.Start("repl-diskless-load swapdb").Address,
	})
}

func (f *fixture) save() protocol.Saved {
	GinkgoHelper()
	f.replica.CatchUp(f.master)
	saved, err := f.trySave()
	Expect(err).NotTo(HaveOccurred())
	return saved
}

// runningArchiver is an archiver that has stored the beginning of its archive.
type runningArchiver struct {
	*archive.Archiver
	stop func()
}

func (f *fixture) archive() runningArchiver {
	GinkgoHelper()
	archiver := archive.NewArchiver(redistest.ClusterOf(f.master, f.replica), f.task, f.passphrase)
	archiver.Interval = 200 * time.Millisecond
	stop := redistest.Run(archiver.Run)

	Eventually(archiver.Report).Should(And(HaveField("Archive", Not(BeEmpty())), HaveField("Problem", "")))
	return runningArchiver{Archiver: archiver, stop: stop}
}

// awaitNow waits until the store has everything up to now. Its writes are to a key that is gone again.
func (a runningArchiver) awaitNow(master *redistest.Server) {
	GinkgoHelper()
	now := time.Now()
	Eventually(func() time.Time {
		master.Do("EVAL", "redis.call('SET', 'tick', 1) return redis.call('DEL', 'tick')", 0)
		return a.Report().Until
	}).WithPolling(100 * time.Millisecond).Should(BeTemporally(">", now))
}

// startRestore has a new server follow a restorer.
func (f *fixture) startRestore(selection protocol.Selection) (*redistest.Server, *restore.Restorer) {
	GinkgoHelper()
	restorer := &restore.Restorer{Task: protocol.Task{Folder: f.task.Folder, Restore: selection}, Passphrase: f.passphrase}
	member := redistest.Start()
	member.Follow(redistest.Serve(psync.Master{Sync: restorer.Sync}))
	return member, restorer
}

// restore returns a master with the restored data.
func (f *fixture) restore(selection protocol.Selection) *redistest.Server {
	GinkgoHelper()
	member, restorer := f.startRestore(selection)
	member.AwaitPosition(func() protocol.Position {
		Expect(restorer.Report.Get().Problem).To(BeEmpty())
		return restorer.Report.Get().Position
	})

	Expect(member.Info().Int("unexpected_error_replies")).To(BeZero())
	member.Do("REPLICAOF", "NO", "ONE")
	return member
}

// problemOf returns the report of a restore that must fail.
func (f *fixture) problemOf(selection protocol.Selection) protocol.Transfer {
	GinkgoHelper()
	_, restorer := f.startRestore(selection)
	Eventually(restorer.Report.Get).Should(Not(BeZero()))

	report := restorer.Report.Get()
	Expect(report.Position).To(BeZero(), "a member could be taken for complete")
	return report
}

func (f *fixture) files(pattern string) []string {
	GinkgoHelper()
	paths, err := filepath.Glob(filepath.Join(f.task.Folder, pattern))
	Expect(err).NotTo(HaveOccurred())
	return paths
}

func editFile(path string, edit func([]byte) []byte) {
	GinkgoHelper()
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(path, edit(content), 0o600)).To(Succeed())
}

func cutOff(content []byte) []byte {
	return content[:len(content)-10]
}

func alter(content []byte) []byte {
	content[len(content)-20] ^= 1
	return content
}

// pause returns a full second that is well clear of the writes before and after it.
func pause() time.Time {
	point := time.Now().Add(1500 * time.Millisecond).Truncate(time.Second)
	time.Sleep(time.Until(point) + 100*time.Millisecond)
	return point
}
