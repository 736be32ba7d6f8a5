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

// fastLevel is for Redis's data. A server produces that ten times as fast as the default level can take it.
const fastLevel = 2

func compress(ctx context.Context, w io.Writer, level int, dump Dump) error {
	compressor, _ := gzip.NewWriterLevel(w, level) // Our levels are valid.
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
