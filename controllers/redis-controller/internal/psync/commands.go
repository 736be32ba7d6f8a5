package psync

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	// maxHead is more than the start of a command takes, up to the end of its name.
	maxHead = 512
	// maxWordsKept is more than any command has that sets an expiry.
	maxWordsKept = 12
)

var errNotCommand = errors.New("the stream holds something other than a command")

// PeekName returns the name of the next command in lower case, and consumes nothing.
func PeekName(r *bufio.Reader) (string, error) {
	// The lines are the number of words, the length of the first, and that word.
	const linesToName = 3

	for size := 1; size <= maxHead; size = max(size+1, min(r.Buffered(), maxHead)) {
		head, err := r.Peek(size)
		if err != nil {
			return "", fmt.Errorf("waiting for a command: %w", err)
		}

		lines := bytes.SplitN(head, []byte("\r\n"), linesToName+1)
		if len(lines) > linesToName {
			return strings.ToLower(string(lines[linesToName-1])), nil
		}
	}
	return "", errNotCommand
}

// ChangesNothing reports whether a command in a replication stream leaves the data as it is.
func ChangesNothing(name string) bool {
	return name == "ping" || name == "replconf" || name == "publish" || name == "spublish"
}

// CopyWrite copies the next command to w, or the whole transaction if it begins one. It returns the number of
// bytes. A value of any size passes through without being held in memory.
func CopyWrite(w io.Writer, r *bufio.Reader) (int64, error) {
	return copyWrite(w, r, nil)
}

// copyWrite calls afterEach, unless that is nil, with the words of each command that it has copied.
func copyWrite(w io.Writer, r *bufio.Reader, afterEach func(words []string) error) (int64, error) {
	var total int64
	inTransaction := false
	for {
		name, err := PeekName(r)
		if err != nil {
			return 0, err
		}
		size, err := copyCommand(w, r, afterEach)
		if err != nil {
			return 0, err
		}
		total += size

		inTransaction = name == "multi" || (inTransaction && name != "exec")
		if !inTransaction {
			return total, nil
		}
	}
}

func copyCommand(w io.Writer, r *bufio.Reader, afterwards func(words []string) error) (int64, error) {
	count, total, err := copyLength(w, r, '*')
	if err != nil {
		return 0, err
	}

	var words []string
	for range count {
		length, headerSize, err := copyLength(w, r, '$')
		if err != nil {
			return 0, err
		}
		if afterwards != nil && len(words) < maxWordsKept {
			// A word that is longer than the reader's buffer is cut. A failure shows in the copy.
			word, _ := r.Peek(int(min(length, int64(r.Size()))))
			words = append(words, string(word))
		}

		size := length + int64(len("\r\n"))
		if err := copyBuffered(w, r, size); err != nil {
			return 0, err
		}
		total += headerSize + size
	}

	if afterwards == nil {
		return total, nil
	}
	return total, afterwards(words)
}

// copyLength copies a line such as "*3" or "$4". It returns that number, and the size of the line.
func copyLength(w io.Writer, r *bufio.Reader, prefix byte) (number, size int64, err error) {
	line, err := r.ReadSlice('\n')
	if err != nil {
		return 0, 0, fmt.Errorf("reading a command: %w", err)
	}
	number, err = strconv.ParseInt(string(bytes.TrimSpace(line[1:])), 10, 64)
	if err != nil || line[0] != prefix || number < 0 {
		return 0, 0, errNotCommand
	}

	if _, err := w.Write(line); err != nil {
		return 0, 0, fmt.Errorf("copying a command: %w", err)
	}
	return number, int64(len(line)), nil
}

// copyBuffered is io.CopyN without the buffer that this would allocate for every word.
func copyBuffered(w io.Writer, r *bufio.Reader, size int64) error {
	for size > 0 {
		part, err := r.Peek(int(min(size, int64(r.Size()))))
		if err != nil {
			return fmt.Errorf("reading a command: %w", err)
		}
		if _, err := w.Write(part); err != nil {
			return fmt.Errorf("copying a command: %w", err)
		}

		_, _ = r.Discard(len(part)) // What was peeked can always be discarded.
		size -= int64(len(part))
	}
	return nil
}
