package backup_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/backup"
)

var _ = Describe("Sealed keys", func() {
	keys := backup.Keys{"barbican-kek": {"kek": []byte("the key")}}
	var sealed []byte

	BeforeEach(func() {
		var err error
		sealed, err = keys.Seal("a$b\n")
		Expect(err).NotTo(HaveOccurred())
	})

	It("open only with their passphrase", func() {
		Expect(string(sealed)).NotTo(ContainSubstring("barbican"))
		Expect(backup.Unseal(sealed, "a$b")).To(Equal(keys))
		Expect(backup.Unseal(sealed, "other")).Error().To(MatchError(backup.ErrPassphrase))
	})

	It("are reported as damaged when they are cut short", func() {
		truncated := sealed[:len(sealed)-1]
		Expect(backup.Unseal(truncated, "a$b")).Error().To(MatchError(ContainSubstring("damaged")))
	})

	It("need a passphrase that is not blank", func() {
		Expect(keys.Seal(" ")).Error().To(HaveOccurred())
	})
})
