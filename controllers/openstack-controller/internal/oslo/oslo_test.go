package oslo_test

import (
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
)

var _ = Describe("A file", func() {
	DescribeTable("writes a value as oslo reads it back",
		func(value, lines string) {
			Expect(oslo.File{"s": {"k": value}}.String()).To(Equal("[s]\n" + lines + "\n\n"))
		},
		Entry(nil, "abc #def", "k = abc #def"),
		Entry(nil, "a$b'c@/%", "k = a$$b'c@/%"),
		Entry(nil, " padded", `k = " padded"`),
		Entry(nil, `"quoted"`, `k = ""quoted""`),
		Entry(nil, "", "k ="),
		Entry(nil, "a\r\n[other]", "k = a\nk = [other]"),
	)

	It("merges key by key, whatever the case of a section, and leaves its sources alone", func() {
		base := oslo.File{"DEFAULT": {"a": "1", "b": "1"}, "cache": {"a": "1"}}
		Expect(base.With(oslo.File{"default": {"b": "2"}, "Cache": {"b": "2"}})).To(Equal(oslo.File{
			"DEFAULT": {"a": "1", "b": "2"}, "cache": {"a": "1", "b": "2"},
		}))
		Expect(base["DEFAULT"]).To(HaveKeyWithValue("b", "1"))
	})

	It("looks up the last value in the right section", func() {
		value, found := oslo.Lookup("[token]\r\nlife = 1\r\n[other]\r\nlife = 2\r\n[TOKEN]\r\nlife: '3'\r\n#life = 4\r\n", "token", "life")
		Expect(found).To(BeTrue())
		Expect(value).To(Equal("3"))
	})

	It("lets no value start a section or set another key", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		parts := []string{"a", " ", "\t", `"`, "'", "#", ";", "=", ":", "[x]", `\`, "\n", "\r"}
		for range 5000 {
			value := ""
			for range random.IntN(7) {
				value += parts[random.IntN(len(parts))]
			}
			text := oslo.File{"s": {"k": value}}.String()
			for line := range strings.Lines(strings.TrimSuffix(strings.TrimPrefix(text, "[s]\n"), "\n")) {
				Expect(line).To(HavePrefix("k ="), "%q", value)
			}
			if read, _ := oslo.Lookup(text, "s", "k"); !strings.ContainsAny(value, "\r\n") {
				Expect(read).To(Equal(value))
			}
		}
	})
})
