package backup_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// These specs run the real rclone on a local folder. The suites on kind add a real database.
var _ = Describe("A folder of backups", func() {
	var folder backup.Folder

	BeforeEach(func() {
		GinkgoT().Setenv("PATH", filepath.Dir(kittest.Tool("bin/rclone")))
		folder = backup.Folder(filepath.Join(GinkgoT().TempDir(), "keystone"))
	})

	saveWith := func(options backup.SaveOptions, content string) backup.Manifest {
		GinkgoHelper()
		manifest, report, err := folder.Save(ctx, options, dumpOf(content))
		Expect(err).NotTo(HaveOccurred())
		Expect(report).To(Equal(backup.Report{Encrypted: options.Passphrase != ""}))
		return manifest
	}
	save := func(series string, at time.Time, content string) backup.Manifest {
		GinkgoHelper()
		options := backup.SaveOptions{Series: series, Time: at, Keep: 1, SealedKeys: []byte("sealed")}
		return saveWith(options, content)
	}
	pathOf := func(name string) string {
		return filepath.Join(string(folder), name)
	}
	storedFiles := func() ([]string, error) {
		return filepath.Glob(pathOf("*"))
	}

	It("finds the latest backup up to a time", func() {
		Expect(folder.Latest(ctx, noon)).Error().To(MatchError(backup.ErrNoBackup))

		early := save("a", noon, "early")
		late := save("b", noon.Add(time.Hour), "late")

		Expect(folder.Latest(ctx, noon.Add(time.Hour))).To(Equal(late))
		Expect(folder.Latest(ctx, noon.Add(time.Minute))).To(Equal(early))
		Expect(folder.Latest(ctx, noon.Add(-time.Second))).Error().To(MatchError(backup.ErrNoBackup))
		Expect(readDump(folder, early, "")).To(Equal("early"))

		By("refusing to choose between two series when no time is given")
		_, err := folder.Latest(ctx, noLimit)
		Expect(err).To(MatchError(ContainSubstring("up to 2030-01-01T12:00:00Z are of another")))
	})

	It("ignores a dump that failed halfway and an upload that was cut off, and later deletes them", func() {
		good := save("a", noon, "good")

		errLost := errors.New("lost the server")
		failHalfway := func(_ context.Context, w io.Writer) error {
			_, err := io.WriteString(w, largeDump())
			return errors.Join(err, errLost)
		}
		_, _, err := folder.Save(ctx, backup.SaveOptions{Series: "a", Time: noon.Add(time.Hour)}, failHalfway)
		Expect(err).To(MatchError(errLost))

		for _, name := range []string{"20300101T140000Z-a.sql.gz", "20300101T140000Z-a.json.part"} {
			Expect(os.WriteFile(pathOf(name), []byte("{"), 0o600)).To(Succeed())
		}
		Expect(folder.Latest(ctx, noLimit)).To(Equal(good))

		next := save("a", noon.AddDate(0, 0, 1), "next")
		Expect(storedFiles()).To(ConsistOf(pathOf(next.Name+".json"), pathOf(next.Name+".sql.gz")))
	})

	It("never overwrites a backup", func() {
		good := save("a", noon, "good")

		_, _, err := folder.Save(ctx, backup.SaveOptions{Series: "a", Time: noon, Passphrase: "words"}, nil)

		Expect(err).To(MatchError(ContainSubstring("exists")))
		Expect(readDump(folder, good, "")).To(Equal("good"))
	})

	It("notices that a dump has changed", func() {
		manifest := save("a", noon, "good")

		Expect(os.Truncate(pathOf(manifest.Name+".sql.gz"), 12)).To(Succeed())

		Expect(folder.Verify(ctx, manifest, "")).To(MatchError(ContainSubstring("does not have its checksum")))
		_, err := readDump(folder, manifest, "")
		Expect(err).To(HaveOccurred())
	})

	DescribeTable("refuses a manifest",
		func(content, cause string) {
			manifest := save("a", noon, "good")

			Expect(os.WriteFile(pathOf(manifest.Name+".json"), []byte(content), 0o600)).To(Succeed())

			Expect(folder.Latest(ctx, noon)).Error().To(MatchError(ContainSubstring(cause)))
		},
		Entry("that is not JSON", "{", "is damaged"),
		Entry("of another backup", `{"format": 1, "name": "other"}`, "is damaged"),
		Entry("of a later format", `{"format": 3}`, "needs a newer release"),
	)

	It("encrypts a dump, which then opens only with its passphrase", func() {
		const content = "INSERT INTO password VALUES ('the hash');"
		manifest := saveWith(backup.SaveOptions{Series: "a", Time: noon, Passphrase: "a$b\n"}, content)

		dumpPath := pathOf(manifest.Name + ".sql.gz.age")
		Expect(storedFiles()).To(ConsistOf(pathOf(manifest.Name+".json"), dumpPath))
		Expect(os.ReadFile(dumpPath)).To(HavePrefix("age-encryption.org/v1\n-> scrypt "))

		Expect(folder.Latest(ctx, noLimit)).To(Equal(manifest))
		Expect(readDump(folder, manifest, "a$b")).To(Equal(content))
		Expect(folder.Verify(ctx, manifest, "other")).To(MatchError(backup.ErrPassphrase))
		Expect(folder.Verify(ctx, manifest, "")).To(MatchError(backup.ErrPassphrase))
	})

	It("fails on a blank passphrase, instead of storing the dump unencrypted", func() {
		_, _, err := folder.Save(ctx, backup.SaveOptions{Series: "a", Time: noon, Passphrase: " \n"}, dumpOf("open"))

		Expect(err).To(MatchError(ContainSubstring("passphrase")))
		Expect(storedFiles()).To(BeEmpty())
	})

	It("prunes plain and encrypted backups alike, and never a manual one", func() {
		save("a", noon, "plain")
		manual := saveWith(backup.SaveOptions{Series: "a", Time: noon.Add(time.Hour), Keep: 1, Manual: true}, "manual")
		Expect(storedFiles()).To(HaveLen(4))
		Expect(folder.Latest(ctx, noLimit)).To(Equal(manual))

		nextDay := noon.AddDate(0, 0, 1)
		saveWith(backup.SaveOptions{Series: "a", Time: nextDay, Keep: 1, Passphrase: "words"}, "encrypted")
		last := save("a", noon.AddDate(0, 0, 2), "last")

		Expect(storedFiles()).To(ConsistOf(
			pathOf(manual.Name+".json"),
			pathOf(manual.Name+".sql.gz"),
			pathOf(last.Name+".json"),
			pathOf(last.Name+".sql.gz"),
		))
		Expect(folder.Latest(ctx, noLimit)).To(Equal(last))
	})

	It("opens a backup of format 1, with its keys", func() {
		folder = "testdata/format-1"

		manifest, err := folder.Latest(ctx, noon)

		Expect(err).NotTo(HaveOccurred())
		Expect(readDump(folder, manifest, "passphrase")).To(Equal("SELECT 1;\n"))
		keys := backup.Keys{"barbican-kek": {"kek": []byte("key")}}
		Expect(backup.Unseal(manifest.Keys, "passphrase")).To(Equal(keys))
	})
})
