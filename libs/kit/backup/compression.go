package backup

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// ErrDamaged means that a file is not as it was stored.
var ErrDamaged = errors.New("cut off or altered")

// compress uses a gzip that is several times as fast as the standard library's, which would be the
// slowest step of a backup.
func compress(ctx context.Context, w io.Writer, dump Dump) error {
	compressor := gzip.NewWriter(w)
	if err := dump(ctx, compressor); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return fmt.Errorf("compressing: %w", err)
	}
	return nil
}

// decompress returns a reader whose errors say that the file with that title is damaged.
func decompress(compressed io.Reader, title string) (io.Reader, error) {
	content, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, damaged(title, err)
	}
	return damageReader{content: content, title: title}, nil
}

type damageReader struct {
	content io.Reader
	title   string
}

func (r damageReader) Read(buffer []byte) (int, error) {
	count, err := r.content.Read(buffer)
	if err == nil || errors.Is(err, io.EOF) {
		return count, err //nolint:wrapcheck // An io.Reader must return io.EOF itself.
	}
	return count, damaged(r.title, err)
}

// damaged leaves the cause out of the chain of errors, where io.EOF would pass for a proper end.
func damaged(title string, cause error) error {
	return fmt.Errorf("%s is %w: %s", title, ErrDamaged, cause.Error())
}
