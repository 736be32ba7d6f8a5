package backup_test

import (
	"context"
	"io"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/backup"
)

var _ = Describe("A pipe", func() {
	It("hands many small writes over at once", func() {
		writeTwice := func(_ context.Context, w io.Writer) error {
			_, _ = io.WriteString(w, "one ")
			_, err := io.WriteString(w, "two")
			return err
		}
		buffer := make([]byte, 100)
		var count int
		readOnce := func(_ context.Context, r io.Reader) (err error) {
			count, err = r.Read(buffer)
			return err
		}

		Expect(backup.Pipe(ctx, writeTwice, readOnce)).To(Succeed())
		Expect(string(buffer[:count])).To(Equal("one two"))
	})

	It("fails if the end of the stream is left in its buffer", func() {
		readOneByte := func(_ context.Context, r io.Reader) error {
			_, err := r.Read(make([]byte, 1))
			return err
		}
		Expect(backup.Pipe(ctx, dumpOf("two"), readOneByte)).To(MatchError("the stream was not read to its end"))
	})
})
