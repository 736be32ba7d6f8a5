package agents

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

func credentialsFrom(authority kittest.Authority, life time.Duration) protocol.Credentials {
	data := authority.Issue(life, "shop.test")
	return protocol.Credentials{
		Certificate: string(data["tls.crt"]), Key: string(data["tls.key"]), Authority: string(data["ca.crt"]),
	}
}

var _ = Describe("Each time that every pod has the settings, TLS", func() {
	var (
		k         *Keeper
		agents    []State
		authority kittest.Authority
		running   protocol.Credentials
	)
	advance := func(steps int) protocol.TLS {
		for range steps {
			k.advanceTLS(agents)
		}
		return k.Settings.TLS
	}
	BeforeEach(func() {
		authority = kittest.NewAuthority()
		running = credentialsFrom(authority, time.Hour)
		agents = make([]State, 3)
		k = &Keeper{Pass: &reconciler.Pass{}, Settings: &protocol.Settings{}}
		k.Spec.TLS = &v1beta1.TLS{}
		k.Settings.TLS = protocol.TLS{Stage: protocol.TLSRequired, Current: running}
	})

	It("goes one stage towards the spec", func() {
		k.Spec.TLS = nil
		Expect(advance(1).Stage).To(Equal(protocol.TLSUsed))
		Expect(advance(5).Stage).To(Equal(protocol.TLSAccepted))
		k.Spec.OverlapSeconds = new(int32(0))
		Expect(advance(1)).To(BeZero())

		k.Spec.TLS = &v1beta1.TLS{AllowPlaintext: true}
		k.firstCredentials = running
		Expect(advance(1).Stage).To(Equal(protocol.TLSAccepted))
		Expect(advance(5).Stage).To(Equal(protocol.TLSUsed))
	})

	It("asks for client certificates before it refuses plaintext", func() {
		k.Spec.TLS.ClientCertificates = true
		k.Settings.TLS.Stage = protocol.TLSAccepted
		Expect(advance(1)).To(And(HaveField("ClientCertificates", true), HaveField("Stage", protocol.TLSAccepted)))
	})

	It("takes a renewed certificate without an overlap", func() {
		renewed := credentialsFrom(authority, 2*time.Hour)
		k.Settings.TLS = k.Settings.TLS.Offer(renewed)
		Expect(advance(3)).To(Equal(protocol.TLS{Stage: protocol.TLSRequired, Current: renewed}))
	})

	It("gives clients the overlap to trust another CA, and is Ready meanwhile", func() {
		next := credentialsFrom(kittest.NewAuthority(), time.Hour)
		k.Settings.TLS = k.Settings.TLS.Offer(next)
		Expect(advance(5).Current).To(Equal(running))
		k.AwaitTLS()
		Expect(k.Waiting()).To(BeFalse())
		Expect(k.OverlapEnd().Time).To(BeTemporally("~", time.Now().Add(defaultOverlap), time.Minute))

		k.Settings.TLS.TrustedSince = time.Now().Add(-defaultOverlap - time.Second)
		Expect(advance(2)).To(Equal(protocol.TLS{Stage: protocol.TLSRequired, Current: next}))
	})

	It("gives no overlap to a certificate that has expired", func() {
		k.Settings.TLS.Current = credentialsFrom(authority, -time.Hour)
		next := credentialsFrom(kittest.NewAuthority(), time.Hour)
		k.Settings.TLS = k.Settings.TLS.Offer(next)
		Expect(advance(2).Current).To(Equal(next))
	})

	It("goes no further while a server refuses it, but can still be turned off", func() {
		agents[1].TLSRefusal = "no"
		k.Settings.TLS.Stage = protocol.TLSAccepted
		Expect(advance(5).Stage).To(Equal(protocol.TLSAccepted))
		k.Settings.TLS = k.Settings.TLS.Offer(credentialsFrom(authority, time.Hour))
		Expect(advance(5).Current).To(Equal(running))

		k.Spec.TLS = nil
		Expect(advance(1)).To(BeZero())
	})
})
