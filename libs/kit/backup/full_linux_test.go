package backup_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// Every write to /dev/full fails as it would on a full volume.
var _ = It("names a full volume, and keeps the backups that it has", func() {
	GinkgoT().Setenv("PATH", filepath.Dir(kittest.Tool("bin/rclone")))
	dir := GinkgoT().TempDir()
	folder := backup.Folder(dir)
	good, _, err := folder.Save(ctx, backup.SaveOptions{Series: "a", Time: noon}, dumpOf("good"))
	Expect(err).NotTo(HaveOccurred())

	// With this, rclone writes to the file's own name.
	GinkgoT().Setenv("RCLONE_INPLACE", "true")
	for _, name := range []string{"20300102T120000Z-a.sql.gz", "file.part"} {
		Expect(os.Symlink("/dev/full", filepath.Join(dir, name))).To(Succeed())
	}

	_, _, err = folder.Save(ctx, backup.SaveOptions{Series: "a", Time: noon.AddDate(0, 0, 1)}, dumpOf(largeDump()))
	Expect(err).To(MatchError(ContainSubstring("the volume is full")))
	Expect(folder.Put(ctx, "file", dumpOf("more"))).To(MatchError(HavePrefix("the volume is full")))

	Expect(folder.Files(ctx)).To(ConsistOf(good.Name+".json", good.Name+".sql.gz"))
	Expect(readDump(folder, good, "")).To(Equal("good"))
})
