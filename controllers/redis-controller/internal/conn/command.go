package conn

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// The limits of a command that ReadCommand accepts.
const (
	maxCommandWords = 64
	maxWordLength   = 16 << 10
)

// EncodeCommand returns a command as an array of bulk strings, which is how client libraries send it.
func EncodeCommand(words []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "*%d\r\n", len(words))
	for _, word := range words {
		fmt.Fprintf(&text, "$%d\r\n%s\r\n", len(word), word)
	}
	return text.String()
}

// ReadCommand is the reverse of EncodeCommand, for a short command.
func ReadCommand(from *bufio.Reader) ([]string, error) {
	count, err := readLength(from, "*", 1, maxCommandWords)
	if err != nil {
		return nil, err
	}

	words := make([]string, count)
	for i := range words {
		length, err := readLength(from, "$", 0, maxWordLength)
		if err != nil {
			return nil, err
		}
		word := make([]byte, length+len("\r\n"))
		if _, err := io.ReadFull(from, word); err != nil {
			return nil, fmt.Errorf("reading a command: %w", err)
		}
		words[i] = string(word[:length])
	}
	return words, nil
}

// readLength reads a line such as "*3" or "$4".
func readLength(from *bufio.Reader, prefix string, minimum, maximum int) (int, error) {
	line, err := from.ReadSlice('\n')
	if err != nil {
		return 0, fmt.Errorf("reading a command: %w", err)
	}

	digits, hasPrefix := strings.CutPrefix(strings.TrimSpace(string(line)), prefix)
	length, err := strconv.Atoi(digits)
	if !hasPrefix || err != nil || length < minimum || length > maximum {
		return 0, fmt.Errorf("expected %s and a length from %d to %d", prefix, minimum, maximum)
	}
	return length, nil
}
