package agent

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
)

var loggedPassword = regexp.MustCompile(`( auth-pass ).*`)

// redactingWriter passes a Sentinel's log on line by line, without the password that early releases of 6.2 print.
type redactingWriter struct {
	out io.Writer
	// pending is the start of a line whose end has not been written yet.
	pending []byte
}

func (w *redactingWriter) Write(text []byte) (int, error) {
	w.pending = append(w.pending, text...)
	end := bytes.LastIndexByte(w.pending, '\n') + 1
	lines := loggedPassword.ReplaceAll(w.pending[:end], []byte("${1}***"))
	w.pending = w.pending[end:]

	if _, err := w.out.Write(lines); err != nil {
		return len(text), fmt.Errorf("writing the Sentinel's log: %w", err)
	}
	return len(text), nil
}
