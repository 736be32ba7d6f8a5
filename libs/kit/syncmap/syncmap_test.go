package syncmap_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/syncmap"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "syncmap")
}

var _ = Describe("A Map", func() {
	It("keeps the first value until it is replaced or deleted", func() {
		var numbers syncmap.Map[string, int]
		Expect(numbers.LoadOrStore("a", 1)).To(Equal(1))
		Expect(numbers.LoadOrStore("a", 2)).To(Equal(1))

		numbers.Store("a", 3)
		numbers.CompareAndDelete("a", 1)
		value, found := numbers.Load("a")
		Expect(found).To(BeTrue())
		Expect(value).To(Equal(3))

		numbers.CompareAndDelete("a", 3)
		Expect(numbers.LoadOrStore("a", 4)).To(Equal(4))

		numbers.Delete("a")
		_, found = numbers.Load("a")
		Expect(found).To(BeFalse())
	})
})
