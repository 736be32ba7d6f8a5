package backup_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var ctx = context.Background()

// text is a database that holds just that.
func text(content string) backup.Dump {
	return func(_ context.Context, to io.Writer) error {
		_, err := io.WriteString(to, content)
		return err
	}
}

func read(folder backup.Folder, manifest backup.Manifest, passphrase string) (string, error) {
	var dump bytes.Buffer
	err := folder.Read(ctx, manifest, passphrase, func(_ context.Context, from io.Reader) error {
		_, err := dump.ReadFrom(from)
		return err
	})
	return dump.String(), err
}

// These use the real rclone on a local folder. The suites on kind add MariaDB.
var _ = Describe("A folder of backups", func() {
	var folder backup.Folder
	take := func(order backup.Order, dump string) backup.Manifest {
		GinkgoHelper()
		manifest, report, err := folder.Save(ctx, order, text(dump))
		Expect(err).NotTo(HaveOccurred())
		Expect(report).To(Equal(backup.Report{Encrypted: order.Passphrase != ""}))
		return manifest
	}
	save := func(series string, at time.Time, dump string) backup.Manifest {
		GinkgoHelper()
		return take(backup.Order{Series: series, Time: at, Keep: 1, SealedKeys: []byte("sealed")}, dump)
	}
	file := func(name string) string { return filepath.Join(string(folder), name) }
	BeforeEach(func() {
		GinkgoT().Setenv("PATH", filepath.Dir(kittest.Tool("bin/rclone")))
		folder = backup.Folder(filepath.Join(GinkgoT().TempDir(), "keystone"))
	})

	It("gives back the latest, or the latest up to a time", func() {
		Expect(folder.Latest(ctx, noon)).Error().To(MatchError(backup.ErrNone))
		early, late := save("a", noon, "early"), save("b", noon.Add(time.Hour), "late")
		Expect(folder.Latest(ctx, noon.Add(time.Hour))).To(Equal(late))
		Expect(folder.Latest(ctx, noon.Add(time.Minute))).To(Equal(early))
		Expect(folder.Latest(ctx, noon.Add(-time.Second))).Error().To(MatchError(backup.ErrNone))
		Expect(folder.Latest(ctx, time.Time{})).Error().To(MatchError(ContainSubstring("up to 2030-01-01T12:00:00Z are of another")))
		Expect(read(folder, early, "")).To(Equal("early"))
	})

	It("has no backup after a dump that failed halfway, nor after an upload that was cut off", func() {
		good, broken := save("a", noon, "good"), errors.New("lost the server")
		order := backup.Order{Series: "a", Time: noon.Add(time.Hour)}
		_, _, err := folder.Save(ctx, order, func(_ context.Context, to io.Writer) error {
			_, err := io.CopyN(to, rand.NewChaCha8([32]byte{}), 1<<20)
			return errors.Join(err, broken)
		})
		Expect(err).To(MatchError(broken))
		for _, name := range []string{"20300101T140000Z-a.sql.gz", "20300101T140000Z-a.json.part"} {
			Expect(os.WriteFile(file(name), []byte("{"), 0o600)).To(Succeed())
		}
		Expect(folder.Latest(ctx, time.Time{})).To(Equal(good))

		good = save("a", noon.AddDate(0, 0, 1), "next")
		Expect(filepath.Glob(file("*"))).To(ConsistOf(file(good.Name+".json"), file(good.Name+".sql.gz")))
	})

	It("never overwrites one", func() {
		good := save("a", noon, "good")
		_, _, err := folder.Save(ctx, backup.Order{Series: "a", Time: noon, Passphrase: "words"}, nil)
		Expect(err).To(MatchError(ContainSubstring("exists")))
		Expect(read(folder, good, "")).To(Equal("good"))
	})

	It("notices a dump that has changed, a damaged manifest, and a later format", func() {
		manifest := save("a", noon, "good")
		Expect(os.Truncate(file(manifest.Name+".sql.gz"), 12)).To(Succeed())
		Expect(folder.Verify(ctx, manifest, "")).To(MatchError(ContainSubstring("does not have its checksum")))
		_, err := read(folder, manifest, "")
		Expect(err).To(HaveOccurred())
		for text, cause := range map[string]string{"{": "is damaged", `{"format": 3}`: "needs a newer release"} {
			Expect(os.WriteFile(file(manifest.Name+".json"), []byte(text), 0o600)).To(Succeed())
			_, err := folder.Latest(ctx, noon)
			Expect(err).To(MatchError(ContainSubstring(cause)))
		}
	})

	It("encrypts the whole backup, which then opens only with its passphrase", func() {
		const dump = "INSERT INTO password VALUES ('the hash');"
		manifest := take(backup.Order{Series: "a", Time: noon, Passphrase: "a$b\n"}, dump)
		stored := file(manifest.Name + ".sql.gz.age")
		Expect(filepath.Glob(file("*"))).To(ConsistOf(file(manifest.Name+".json"), stored))
		Expect(os.ReadFile(stored)).To(HavePrefix("age-encryption.org/v1\n-> scrypt "))

		Expect(folder.Latest(ctx, time.Time{})).To(Equal(manifest))
		Expect(read(folder, manifest, "a$b")).To(Equal(dump))
		Expect(folder.Verify(ctx, manifest, "other")).To(MatchError(backup.ErrPassphrase))
		Expect(folder.Verify(ctx, manifest, "")).To(MatchError(backup.ErrPassphrase))
	})

	It("takes no blank passphrase for none", func() {
		_, _, err := folder.Save(ctx, backup.Order{Series: "a", Time: noon, Passphrase: " \n"}, text("open"))
		Expect(err).To(MatchError(ContainSubstring("passphrase")))
		Expect(filepath.Glob(file("*"))).To(BeEmpty())
	})

	It("prunes plain and encrypted backups alike, and never one that was taken by hand", func() {
		save("a", noon, "plain")
		byHand := take(backup.Order{Series: "a", Time: noon.Add(time.Hour), Keep: 1, Manual: true}, "by hand")
		Expect(filepath.Glob(file("*"))).To(HaveLen(4))
		Expect(folder.Latest(ctx, time.Time{})).To(Equal(byHand))

		take(backup.Order{Series: "a", Time: noon.AddDate(0, 0, 1), Keep: 1, Passphrase: "words"}, "encrypted")
		last := save("a", noon.AddDate(0, 0, 2), "last")
		Expect(filepath.Glob(file("*"))).To(ConsistOf(
			file(byHand.Name+".json"), file(byHand.Name+".sql.gz"), file(last.Name+".json"), file(last.Name+".sql.gz")))
		Expect(folder.Latest(ctx, time.Time{})).To(Equal(last))
	})

	It("opens a backup of format 1, with its keys", func() {
		folder = "testdata/format-1"
		manifest, err := folder.Latest(ctx, noon)
		Expect(err).NotTo(HaveOccurred())
		Expect(read(folder, manifest, "passphrase")).To(Equal("SELECT 1;\n"))
		Expect(backup.Unseal(manifest.Keys, "passphrase")).To(Equal(backup.Keys{"barbican-kek": {"kek": []byte("key")}}))
	})
})

var _ = It("expires a cloud's oldest backups, manifest first, and never another's, a manual one or an upload under way", func() {
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	for range 300 {
		files, keep := []string{"notes.txt"}, 1+random.IntN(4)
		var finished, spared []string
		for hours := 30; hours > 0; hours -= 1 + random.IntN(5) {
			cloud := []string{"a", "b"}[random.IntN(2)]
			stem := noon.Add(-time.Duration(hours)*time.Hour).Format("20060102T150405Z-") + cloud
			manual := random.IntN(4) == 0
			if manual {
				stem += "-manual"
			}
			files = append(files, stem+[]string{".sql.gz", ".sql.gz.age"}[random.IntN(2)])
			complete := random.IntN(4) > 0
			if complete {
				files = append(files, stem+".json")
			}
			if cloud == "a" && complete && !manual {
				finished = append(finished, stem)
			} else if cloud == "b" || complete || hours <= 12 {
				spared = append(spared, stem)
			}
		}
		slices.Sort(files)
		spared = slices.Concat(spared, finished[max(0, len(finished)-keep):], []string{"notes"})
		Expect(backup.Expired(files, "a", keep, noon)).To(HaveExactElements(slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			stem, _, _ := strings.Cut(file, ".")
			return slices.Contains(spared, stem)
		})))
	}
})

var _ = DescribeTable("A Job counts as scheduled only if it is named as Kubernetes would",
	func(job string, scheduled bool) {
		Expect(backup.Scheduled("keystone-backup", job, noon)).To(Equal(scheduled))
	},
	Entry("on time", fmt.Sprint("keystone-backup-", noon.Unix()/60), true),
	Entry("a month late", fmt.Sprint("keystone-backup-", noon.AddDate(0, -1, 0).Unix()/60), true),
	Entry(nil, "before-upgrade", false),
	Entry(nil, "keystone-backup-1", false),
	Entry(nil, "keystone-backup-20300101", false),
	Entry(nil, "keystone-backup-3001011200", false),
	Entry(nil, "keystone-backup-manual-x7k", false),
	Entry("outside a Job", "", false),
)

var _ = It("seals keys so that only their passphrase opens them", func() {
	keys := backup.Keys{"barbican-kek": {"kek": []byte("the key")}}
	sealed, err := keys.Seal("a$b\n")
	Expect(err).NotTo(HaveOccurred())
	Expect(string(sealed)).NotTo(ContainSubstring("barbican"))
	Expect(backup.Unseal(sealed, "a$b")).To(Equal(keys))
	Expect(backup.Unseal(sealed, "other")).Error().To(MatchError(backup.ErrPassphrase))
	Expect(backup.Unseal(sealed[:len(sealed)-1], "a$b")).Error().To(MatchError(ContainSubstring("damaged")))
	Expect(keys.Seal(" ")).Error().To(HaveOccurred())
})
