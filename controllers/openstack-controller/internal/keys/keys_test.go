package keys_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
)

var _ = Describe("Generating", func() {
	It("gives a different Fernet key each time, with its padding", func() {
		key := keys.Fernet()
		Expect(key).To(MatchRegexp(`^[\w-]{43}=$`))
		Expect(key).NotTo(Equal(keys.Fernet()))
	})

	It("gives a different password each time", func() {
		password := keys.Password()
		Expect(password).To(MatchRegexp(`^[A-Z0-9]{32}$`))
		Expect(password).NotTo(Equal(keys.Password()))
	})
})
