package settings_test

import (
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

var _ = Describe("Rotating the internal passwords", func() {
	It("begins from the password that released agents derive", func() {
		// The HMAC-SHA256 of the user's name, under the system password.
		Expect(settings.Settings{SystemPassword: "root"}.PasswordOf(settings.ReplicaUser)).To(
			Equal("178bdac528870ad97cf90c92912552403b66cbabc441b9b42dc9065d94f25814"))
	})

	It("never has a pod refuse another, and retires every password that a revoked client saw", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		current := settings.Settings{SystemPassword: "root"}
		peerPassword := current.PasswordOf(settings.PeerUser)
		// A slow pod has the settings that were last acknowledged by all.
		slow := current
		seenByRevoked := map[string]bool{}
		for range 2000 {
			if random.IntN(4) == 0 {
				seenByRevoked[current.PasswordOf(settings.ReplicaUser)] = true
				current.Rotation = current.Rotation.Start()
			} else {
				slow = current
				current.Rotation = current.Rotation.Advance(nil)
			}

			for _, user := range settings.RotatedUsers {
				Expect(slow.AcceptedPasswords(user)).To(ContainElement(current.PasswordOf(user)))
				Expect(current.AcceptedPasswords(user)).To(ContainElement(slow.PasswordOf(user)))
			}
			if current.Rotation.Phase == settings.Settled {
				accepted := current.AcceptedPasswords(settings.ReplicaUser)
				Expect(accepted).To(HaveLen(1))
				Expect(seenByRevoked[accepted[0]]).To(BeFalse())
			}
		}
		Expect(current.PasswordOf(settings.PeerUser)).To(Equal(peerPassword), "Sentinels would restart")
	})
})
