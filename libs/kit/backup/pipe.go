package backup

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"
)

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
		if err := write(ctx, writer); err != nil {
			return err
		}
		return writer.Close()
	})
	group.Go(func() error {
		if err := read(ctx, reader); err != nil {
			return err
		}

		// An error here would be the writer's, which the group already has.
		unread, _ := io.Copy(io.Discard, reader)
		if unread > 0 {
			return errors.New("the stream was not read to its end")
		}
		return nil
	})

	return group.Wait() //nolint:wrapcheck // Wait only passes on the error of one of the functions above.
}
