package protocol_test

import (
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

var _ = Describe("Rotating the internal passwords", func() {
	It("begins from the password that released agents derive", func() {
		// The HMAC-SHA256 of the user's name, under the system password.
		Expect(protocol.Settings{SystemPassword: "root"}.PasswordOf(protocol.ReplicaUser)).To(
			Equal("178bdac528870ad97cf90c92912552403b66cbabc441b9b42dc9065d94f25814"))
	})

	It("never has a pod refuse another, and retires every password that a revoked client saw", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		current := protocol.Settings{SystemPassword: "root"}
		peerPassword := current.PasswordOf(protocol.PeerUser)
		// A slow pod has the settings that were last acknowledged by all.
		slow := current
		seenByRevoked := map[string]bool{}
		for range 2000 {
			if random.IntN(4) == 0 {
				seenByRevoked[current.PasswordOf(protocol.ReplicaUser)] = true
				current.Rotation = current.Rotation.Start()
			} else {
				slow = current
				current.Rotation = current.Rotation.Advance(nil)
			}

			for _, user := range protocol.RotatedUsers {
				Expect(slow.AcceptedPasswords(user)).To(ContainElement(current.PasswordOf(user)))
				Expect(current.AcceptedPasswords(user)).To(ContainElement(slow.PasswordOf(user)))
			}
			if current.Rotation.Phase == protocol.Settled {
				accepted := current.AcceptedPasswords(protocol.ReplicaUser)
				Expect(accepted).To(HaveLen(1))
				Expect(seenByRevoked[accepted[0]]).To(BeFalse())
			}
		}
		Expect(current.PasswordOf(protocol.PeerUser)).To(Equal(peerPassword), "Sentinels would restart")
	})
})
