package psync

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing/iotest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
)

func newRandom() *rand.Rand {
	return rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
}

// randomCommand has arguments that look like the protocol, and some that are larger than a reader's buffer.
func randomCommand(random *rand.Rand) string {
	words := []string{"SET"}
	for range random.IntN(4) {
		pieces := []string{"", "\r\n", "*1\r\n$4\r\nEXEC\r\n", "x"}
		words = append(words, strings.Repeat(pieces[random.IntN(len(pieces))], random.IntN(300)))
	}
	return conn.EncodeCommand(words)
}

func randomWrite(random *rand.Rand) string {
	if random.IntN(3) > 0 {
		return randomCommand(random)
	}

	transaction := conn.EncodeCommand([]string{"MULTI"})
	for range random.IntN(3) {
		transaction += randomCommand(random)
	}
	return transaction + conn.EncodeCommand([]string{"exec"})
}

func trickle(text string) *bufio.Reader {
	return bufio.NewReaderSize(iotest.HalfReader(strings.NewReader(text)), maxHead)
}

var _ = Describe("A stream", func() {
	It("is split into the writes that it was made of, and one that is cut off is an error", func() {
		random := newRandom()
		for range 500 {
			first := randomWrite(random)
			second := randomWrite(random)
			stream := trickle(first + second[:random.IntN(len(second))])

			var copied strings.Builder
			Expect(CopyWrite(&copied, stream)).To(BeEquivalentTo(len(first)))
			Expect(copied.String()).To(Equal(first))
			Expect(CopyWrite(io.Discard, stream)).Error().To(HaveOccurred())
		}
	})

	DescribeTable("refuses what is no command",
		func(text string) {
			Expect(CopyWrite(io.Discard, trickle(text))).Error().To(MatchError(errNotCommand))
		},
		Entry(nil, "+OK\r\n+OK\r\n+OK\r\n"),
		Entry(nil, "*1\r\n$-1\r\nx\r\n"),
		Entry(nil, strings.Repeat("x", 1000)),
	)

	DescribeTable("adds the time to an expiry that is a duration",
		func(command, expiry string) {
			written := conn.EncodeCommand(strings.Fields(command))
			var copied strings.Builder
			Expect(CopyWriteAt(&copied, trickle(written), time.UnixMilli(1))).To(BeEquivalentTo(len(written)))

			if expiry != "" {
				written += conn.EncodeCommand([]string{"PEXPIREAT", "k", expiry})
			}
			Expect(copied.String()).To(Equal(written))
		},
		Entry(nil, "SET k v NX ex 5", "5001"),
		Entry(nil, "SET k v PX 5", "6"),
		Entry(nil, "SET k EX", ""),
		Entry(nil, "SET k v PXAT 5", ""),
		Entry(nil, "PSETEX k 5 v", "6"),
		Entry(nil, "expire k 5", "5001"),
		Entry(nil, "RESTORE k 0 v", ""),
		Entry(nil, "RESTORE k 5 v REPLACE ABSTTL", ""),
		Entry(nil, "HSET k 5 v", ""),
	)

	It("keeps a replica from timing out during slow work", func() {
		var sent strings.Builder
		writes := &Writes{Writer: bufio.NewWriter(&sent)}

		Expect(writes.Await(func() error {
			time.Sleep(2500 * time.Millisecond)
			return io.ErrNoProgress
		})).To(MatchError(io.ErrNoProgress))
		Expect(sent.String()).To(HavePrefix(conn.EncodeCommand([]string{"PING"})))
	})

	It("gives the snapshot before its mark, however it arrives", func() {
		random := newRandom()
		for range 200 {
			mark := NewID()
			snapshot := strings.Repeat(mark[:random.IntN(markLength)]+"x", random.IntN(100))
			var copied bytes.Buffer

			size, err := copyUntilMark(&copied, iotest.OneByteReader(strings.NewReader(snapshot+mark)), []byte(mark))
			Expect(err).NotTo(HaveOccurred())
			Expect(size).To(BeEquivalentTo(len(snapshot)))
			Expect(copied.String()).To(Equal(snapshot))

			Expect(copyUntilMark(io.Discard, trickle(snapshot+mark[1:]), []byte(mark))).Error().To(HaveOccurred())
		}
	})
})
