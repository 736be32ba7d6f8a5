package syncmaster

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("NormalizeURL", func() {
	DescribeTable("accepts",
		func(address, want string) {
			Expect(NormalizeURL(address)).To(Equal(want))
		},
		Entry("a path and upper case, and drops them", "https://Sync.Example:8629/a?b", "https://sync.example:8629"),
		Entry("an IPv6 address", "https://[::1]:8629/", "https://[::1]:8629"),
	)

	DescribeTable("refuses",
		func(address string) {
			normalized, err := NormalizeURL(address)
			Expect(err).To(HaveOccurred())
			Expect(normalized).To(BeEmpty())
		},
		Entry("plain HTTP", "http://sync:8629"),
		Entry("no scheme", "sync:8629"),
		Entry("no host", "https://:8629"),
		Entry("a password", "https://root:secret@sync"),
	)
})
