package backup_test

import (
	"context"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/backup"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "backup")
}

var (
	ctx  = context.Background()
	noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	// noLimit asks Latest for the newest backup of all.
	noLimit time.Time
)

// dumpOf stands in for a database that holds content.
func dumpOf(content string) backup.Dump {
	return func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// readDump returns the dump of a backup.
func readDump(folder backup.Folder, manifest backup.Manifest, passphrase string) (string, error) {
	var content strings.Builder
	err := folder.Read(ctx, manifest, passphrase, func(_ context.Context, dump io.Reader) error {
		_, err := io.Copy(&content, dump)
		return err
	})
	return content.String(), err
}

// largeDump returns 1 MiB that gzip cannot shrink.
func largeDump() string {
	content := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return string(content)
}

// newRandom returns a generator that Ginkgo's --seed repeats.
func newRandom() *rand.Rand {
	return rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
}

func pick(random *rand.Rand, choices ...string) string {
	return choices[random.IntN(len(choices))]
}
