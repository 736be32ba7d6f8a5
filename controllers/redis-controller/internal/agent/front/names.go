package front

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/netip"
	"strconv"
	"strings"
)

// Sentinel knows the members by their IP addresses, which no certificate lists. It could use host names itself, but
// it resolves them on its main thread, so a failover would wait for DNS. Replacing them in its replies avoids that.
// The format of replies is at https://redis.io/docs/latest/develop/reference/protocol-spec/

// copyWithHostNames copies a Sentinel's replies until either side fails or ends.
func copyWithHostNames(to io.Writer, from io.Reader, hostNameOf func(ip string) string) {
	input := bufio.NewReader(from)
	output := bufio.NewWriter(to)

	for {
		element, err := readWithHostNames(input, hostNameOf)
		if err != nil {
			_ = output.Flush()
			return
		}

		_, _ = output.Write(element) // Flush returns the error.
		if input.Buffered() == 0 && output.Flush() != nil {
			return
		}
	}
}

// readWithHostNames reads one line of a reply, and the string that follows it if there is one.
func readWithHostNames(input *bufio.Reader, hostNameOf func(ip string) string) ([]byte, error) {
	line, err := input.ReadBytes('\n')
	if err != nil {
		return nil, fmt.Errorf("reading a reply: %w", err)
	}

	kind := line[0]
	length, err := strconv.Atoi(string(bytes.TrimSpace(line[1:])))
	stringFollows := strings.IndexByte("$=!", kind) >= 0 && err == nil && length >= 0
	if !stringFollows {
		return line, nil
	}

	text := make([]byte, length+len("\r\n"))
	if _, err := io.ReadFull(input, text); err != nil {
		return nil, fmt.Errorf("reading a reply: %w", err)
	}
	replaced := replaceAddresses(string(text[:length]), hostNameOf)
	return fmt.Appendf(nil, "%c%d\r\n%s\r\n", kind, len(replaced), replaced), nil
}

// replaceAddresses replaces each word that is an IP address. That covers a field such as "ip", and an event such as
// "mymaster 10.0.0.1 6379 10.0.0.2 6379".
func replaceAddresses(text string, hostNameOf func(ip string) string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		if _, err := netip.ParseAddr(word); err == nil {
			words[i] = hostNameOf(word)
		}
	}
	return strings.Join(words, " ")
}
