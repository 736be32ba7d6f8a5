package config_test

import (
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
)

var _ = Describe("A user's rules", func() {
	DescribeTable("are read however they are laid out",
		func(text string) {
			Expect(config.ParseRules(text)).To(Equal([]string{"~cart:*", "%R~é*", "&news", "+@READ", "-keys", "+json.get"}))
		},
		Entry(nil, "~cart:* %R~é* &news +@READ -keys +json.get"),
		Entry(nil, "  ~cart:*\t%R~é*\r\n&news  +@READ\n-keys +json.get\n"),
	)

	DescribeTable("are refused by name",
		func(text, message string) {
			Expect(config.ParseRules(text)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry(nil, " ", "there is no rule"),
		Entry(nil, "on +get", `rule 1: "on" is not a rule`),
		Entry(nil, "+get nopass", `rule 2: "nopass" is not a rule`),
		Entry(nil, "+get, +set", `"+get," is not a rule`),
		Entry(nil, "+ get", `"+" is not a rule`),
		Entry(nil, "–keys", `"–keys" is not a rule`),
		Entry(nil, "~a\u00a0+get", `\u00a0+get" has an invisible character`),
		Entry(nil, "+get (+set ~a)", `"(+set" begins a selector`),
		Entry(nil, "+@admin", `"+@admin" is administrative`),
		Entry(nil, "+CONFIG|get", `"+CONFIG|get" is administrative`),
		Entry(nil, "+replicaof", `"+replicaof" is administrative`),
	)

	It("do not show a password that was put among them", func() {
		Expect(config.ParseRules("+get >hunter2")).Error().To(MatchError(
			"rule 2: a password cannot be given as a rule; use passwordSecretRef"))
	})

	It("never come out as anything but a rule for keys, channels or commands", func() {
		pieces := []string{"+", "-", "~", "&", "@", "(", ")", ">", "#", " ", "\n", "\x00", "|", "get", "on", "reset"}
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		accepted := 0

		for range 5000 {
			var text strings.Builder
			for range 1 + random.IntN(5) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}

			if rules, err := config.ParseRules(text.String()); err == nil {
				accepted++
				Expect(rules).To(HaveEach(MatchRegexp(`^[-+~&][!-~]+$`)))
			}
		}
		Expect(accepted).To(BeNumerically(">", 100))
	})
})
