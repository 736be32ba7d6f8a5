package app

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("The heap may grow between two collections",
	func(liveMebibytes, wantPercent int) {
		Expect(gcPercent(uint64(liveMebibytes) << 20)).To(Equal(wantPercent))
	},
	Entry("to twice its size, before the first collection", 0, 100),
	Entry("to twice its size, while it is small", 24, 100),
	Entry("by the allowance, when it is larger", 48, 50),
	Entry("in proportion, however large it is", 4096, 40),
)
