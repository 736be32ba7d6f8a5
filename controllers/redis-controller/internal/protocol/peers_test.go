package protocol_test

import (
	"crypto/sha256"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

var _ = Describe("The peers' credentials", func() {
	fingerprint := func(systemPassword string) string {
		credentials, err := protocol.Settings{SystemPassword: systemPassword}.PeerCredentials()
		Expect(err).NotTo(HaveOccurred())
		return fmt.Sprintf("%.8x", sha256.Sum256([]byte(credentials.Certificate+credentials.Key)))
	}

	It("are the same in every release, or old and new pods could not gossip", func() {
		Expect(fingerprint("system")).To(Equal("8f2d2d16ae8f2bda"))
		Expect(fingerprint("another")).NotTo(Equal(fingerprint("system")))
	})
})
