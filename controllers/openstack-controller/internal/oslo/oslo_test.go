package oslo_test

import (
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
)

// fileWith returns the text of a file whose only option is k in section s.
func fileWith(value string) string {
	return oslo.File{"s": {"k": value}}.String()
}

// randomValue returns a few pieces of INI syntax.
func randomValue(random *rand.Rand) string {
	pieces := []string{"a", " ", "\t", `"`, "'", "#", ";", "=", ":", "[x]", `\`, "\n", "\r"}

	var value strings.Builder
	for range random.IntN(7) {
		value.WriteString(pieces[random.IntN(len(pieces))])
	}
	return value.String()
}

var _ = Describe("A file", func() {
	DescribeTable("writes a value so that oslo.config reads it back",
		func(value, lines string) {
			Expect(fileWith(value)).To(Equal("[s]\n" + lines + "\n\n"))
		},
		Entry("a hash sign", "abc #def", "k = abc #def"),
		Entry("a dollar sign", "a$b'c@/%", "k = a$$b'c@/%"),
		Entry("leading space", " padded", `k = " padded"`),
		Entry("quotes", `"quoted"`, `k = ""quoted""`),
		Entry("nothing", "", "k ="),
		Entry("two lines", "a\r\n[other]", "k = a\nk = [other]"),
	)

	It("merges key by key, whatever the case of a section, and leaves its sources alone", func() {
		base := oslo.File{"DEFAULT": {"a": "1", "b": "1"}, "cache": {"a": "1"}}
		override := oslo.File{"default": {"b": "2"}, "Cache": {"b": "2"}}

		Expect(base.With(override)).To(Equal(oslo.File{
			"DEFAULT": {"a": "1", "b": "2"},
			"cache":   {"a": "1", "b": "2"},
		}))
		Expect(base["DEFAULT"]).To(HaveKeyWithValue("b", "1"))
	})

	It("lets no value start a section or set another key", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 5000 {
			value := randomValue(random)
			text := fileWith(value)

			options := strings.TrimPrefix(text, "[s]\n")
			options = strings.TrimSuffix(options, "\n")
			for line := range strings.Lines(options) {
				Expect(line).To(HavePrefix("k ="), "%q", value)
			}

			if !strings.ContainsAny(value, "\r\n") {
				readBack, _ := oslo.Lookup(text, "s", "k")
				Expect(readBack).To(Equal(value))
			}
		}
	})
})

var _ = Describe("The text of a user's file", func() {
	const text = "[token]\r\nlife = 1\r\n" +
		"[other]\r\nlife = 2\r\n" +
		"[TOKEN]\r\nlife: '3'\r\n#life = 4\r\n"

	It("gives the last value in the right section", func() {
		value, found := oslo.Lookup(text, "token", "life")
		Expect(found).To(BeTrue())
		Expect(value).To(Equal("3"))
	})

	It("can lose a section, however often it appears", func() {
		Expect(oslo.WithoutSections(text, "token")).To(Equal("[other]\r\nlife = 2\r\n"))
	})

	It("can lose an option from every section", func() {
		Expect(oslo.WithoutOption(text, "life")).To(Equal("[token]\r\n[other]\r\n[TOKEN]\r\n#life = 4\r\n"))
	})
})
