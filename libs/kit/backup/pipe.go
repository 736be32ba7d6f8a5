package backup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"
)

// pipeBufferSize is what each side of a Pipe holds. An io.Pipe holds nothing, so without that the two
// sides would take turns, and wake each other for every few kilobytes.
const pipeBufferSize = 512 << 10

// Pipe runs write and read at the same time, with the output of one as the input of the other. If
// either fails, the other is stopped, and the error that came first is returned.
func Pipe(ctx context.Context, write Dump, read Load) error {
	reader, writer := io.Pipe()
	group, ctx := errgroup.WithContext(ctx)

	// The group cancels ctx after it has recorded the first error. If the pipe were closed any
	// earlier, the other side's "closed pipe" could be reported in place of the cause.
	context.AfterFunc(ctx, func() {
		writer.CloseWithError(context.Canceled)
	})

	group.Go(func() error {
		output := bufio.NewWriterSize(writer, pipeBufferSize)
		if err := write(ctx, output); err != nil {
			return err
		}
		if err := output.Flush(); err != nil {
			return fmt.Errorf("passing on the end of the stream: %w", err)
		}
		return writer.Close()
	})
	group.Go(func() error {
		input := bufio.NewReaderSize(reader, pipeBufferSize)
		// This hides the method WriteTo, with which io.Copy would go around the buffer.
		if err := read(ctx, struct{ io.Reader }{input}); err != nil {
			return err
		}

		// An error here would be the writer's, which the group already has.
		unread, _ := io.Copy(io.Discard, input)
		if unread > 0 {
			return errors.New("the stream was not read to its end")
		}
		return nil
	})

	return group.Wait() //nolint:wrapcheck // Wait only passes on the error of one of the functions above.
}
