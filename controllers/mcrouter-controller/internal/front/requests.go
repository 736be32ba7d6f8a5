package front

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// errBadSize ends a connection, because the front cannot tell where the value ends. A value must never be taken for a
// command.
var errBadSize = errors.New("the size of a value is not a number")

// sizePositions holds the index of the size among the words of each command that a value follows.
var sizePositions = map[string]int{"set": 4, "add": 4, "replace": 4, "append": 4, "prepend": 4, "cas": 4, "ms": 2}

// forwardUntilFlush copies requests to the proxy until one is flush_all, and returns the words of that.
func forwardUntilFlush(proxy io.Writer, requests *bufio.Reader) ([]string, error) {
	out := bufio.NewWriterSize(proxy, bufferBytes)
	defer out.Flush()

	for {
		// Pipelined requests go out together, but none waits for one that has yet to arrive.
		waiting, _ := requests.Peek(requests.Buffered())
		if !bytes.Contains(waiting, []byte("\n")) {
			if err := out.Flush(); err != nil {
				return nil, fmt.Errorf("writing to the proxy: %w", err)
			}
		}

		line, err := requests.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			err = forwardLongLine(out, requests, line)
			if err == nil {
				continue
			}
		}
		if err != nil {
			return nil, fmt.Errorf("reading a request: %w", err)
		}

		words := splitWords(line)
		if len(words) > 0 && words[0] == "flush_all" {
			return words, nil
		}
		if err := forwardRequest(out, requests, line, words); err != nil {
			return nil, err
		}
	}
}

// splitWords splits at spaces only, as memcached does.
func splitWords(line []byte) []string {
	text := strings.TrimSuffix(strings.TrimSuffix(string(line), "\n"), "\r")
	return strings.FieldsFunc(text, func(character rune) bool { return character == ' ' })
}

// forwardRequest copies a line, and the value that follows it, if any.
func forwardRequest(out *bufio.Writer, requests *bufio.Reader, line []byte, words []string) error {
	size, err := valueBytes(words)
	if err != nil {
		return err
	}
	// The writer keeps its first error, and Flush returns it.
	_, _ = out.Write(line)

	if size > int64(requests.Buffered()) {
		_ = out.Flush()
	}
	if _, err := io.CopyN(out, requests, size); err != nil {
		return fmt.Errorf("copying a value: %w", err)
	}
	return nil
}

// valueBytes returns how many bytes after a line belong to its request.
func valueBytes(words []string) (int64, error) {
	if len(words) == 0 {
		return 0, nil
	}
	position, hasValue := sizePositions[words[0]]
	if !hasValue || position >= len(words) {
		return 0, nil
	}

	size, err := strconv.ParseUint(words[position], 10, 31)
	if err != nil {
		return 0, errBadSize
	}
	return int64(size) + int64(len("\r\n")), nil
}

// forwardLongLine copies a line that does not fit into the buffer. Only a read of many keys is that long.
func forwardLongLine(out *bufio.Writer, requests *bufio.Reader, start []byte) error {
	words := splitWords(start)
	if len(words) < 2 || sizePositions[words[0]] > 0 {
		return errBadSize
	}

	part, err := start, bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		_, _ = out.Write(part)
		part, err = requests.ReadSlice('\n')
	}
	if err != nil {
		return fmt.Errorf("reading the rest of a line: %w", err)
	}
	_, _ = out.Write(part)
	return nil
}
