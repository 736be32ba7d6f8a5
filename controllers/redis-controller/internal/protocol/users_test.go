package protocol_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

var _ = Describe("A changed password", func() {
	const overlap = time.Minute
	start := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

	It("overlaps with the old one, from when every server has it", func() {
		old := protocol.OldPasswords{}.AfterChange("first", "second")
		Expect(old.Usable("second")).To(Equal("first"))
		Expect(old.Expire(start.Add(time.Hour), overlap)).To(HaveLen(1))

		old = old.Begin(start)
		Expect(old.Usable("second")).To(Equal("second"))
		Expect(old.Expire(start.Add(overlap-time.Second), overlap)).To(HaveLen(1))
		Expect(old.Expire(start.Add(overlap), overlap)).To(BeEmpty())
	})

	It("does not overlap for zero seconds, or with having none", func() {
		Expect(protocol.OldPasswords{}.AfterChange("first", "second").Expire(start, 0)).To(BeEmpty())
		Expect(protocol.OldPasswords{}.AfterChange("", "first")).To(BeEmpty())
		Expect(protocol.OldPasswords{{Password: "first"}}.AfterChange("second", "")).To(BeEmpty())
	})

	It("is given to clients only once servers accept it, however changes and acknowledgements interleave", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 300 {
			now := start
			user := protocol.User{Password: "0"}
			onServers := user

			for range 30 {
				now = now.Add(time.Duration(random.IntN(40)) * time.Second)
				if random.IntN(2) == 0 {
					next := fmt.Sprint(random.IntN(5))
					user.OldPasswords = user.OldPasswords.AfterChange(user.Password, next)
					user.Password = next
				} else {
					onServers = user
					user.OldPasswords = user.OldPasswords.Begin(now)
				}
				user.OldPasswords = user.OldPasswords.Expire(now, overlap)

				usable := user.OldPasswords.Usable(user.Password)
				Expect(onServers.Accepts()).To(ContainElement(usable))
				Expect(user.Accepts()).To(ContainElement(usable))
			}
		}
	})
})

var _ = Describe("Credentials that are being replaced", func() {
	It("are always trusted by the pods that are one step behind or ahead", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		credentials := func() protocol.Credentials {
			return protocol.Credentials{Certificate: fmt.Sprint(random.IntN(4)), Authority: fmt.Sprint(random.IntN(2))}
		}

		for range 300 {
			settings := protocol.TLS{Stage: protocol.TLSRequired, Current: credentials()}
			// inUse holds every version of the settings since all pods last had the same.
			inUse := []protocol.TLS{settings}

			for range 30 {
				switch {
				case random.IntN(2) == 0:
					settings = settings.Offer(credentials())
				case settings.Phase == protocol.Offering:
					inUse = []protocol.TLS{settings}
					settings = settings.Switch()
				default:
					inUse = []protocol.TLS{settings}
					settings = settings.Settle()
				}

				for _, other := range inUse {
					Expect(other.Trusted()).To(ContainElement(settings.Current))
					Expect(settings.Trusted()).To(ContainElement(other.Current))
					Expect(settings.Authorities()).To(ContainSubstring(other.Current.Authority))
				}
				inUse = append(inUse, settings)
			}
		}
	})
})
