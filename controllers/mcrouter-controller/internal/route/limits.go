package route

import (
	"bytes"
	"fmt"
)

// The limits of a configuration, on any engine. A short text can stand for a huge tree, so each limit is checked
// before the memory is allocated.
const (
	// MaxBytes is the size of a configuration.
	MaxBytes = 256 << 10
	// MaxDepth is how many routes a request can pass through.
	MaxDepth = 32
	// MaxFanOut is the number of children of one route, and of servers in one pool.
	MaxFanOut = 1024

	// maxFollowedCaches is the number of Memcached resources that pools can name.
	maxFollowedCaches = 64
	// maxNesting is the depth of the JSON itself.
	maxNesting = 4 * MaxDepth
	// maxValues is the number of commas and opening brackets in the JSON.
	maxValues = 1 << 16
	// maxReferences is how often routes can refer to a route, with every list expanded.
	maxReferences = 1 << 20
	// referencesPerNode is the cost, in references, of a handle or a server that the text does not spell out.
	referencesPerNode = 64
)

func tooDeepMessage() string {
	return fmt.Sprintf("lists and objects are nested more than %d deep", maxNesting)
}

// checkJSONSize refuses JSON that is too deep or has too many values to parse. It does not check the syntax.
func checkJSONSize(data []byte) error {
	depth := 0
	values := 0
	for offset := 0; offset < len(data); offset++ {
		switch data[offset] {
		case '"':
			offset = endOfString(data, offset)
		case '/':
			offset = endOfComment(data, offset)
		case '[', '{':
			depth++
			values++
		case ']', '}':
			depth--
		case ',':
			values++
		}

		// The brackets of the root do not count as nesting.
		if depth > maxNesting+1 {
			return errorAtOffset(data, offset, tooDeepMessage())
		}
		if values > maxValues {
			message := fmt.Sprintf("the configuration has more than %d values, which is the limit", maxValues)
			return errorAtOffset(data, offset, message)
		}
	}
	return nil
}

// endOfString returns the offset of the quote that closes the string at start, or the end of data.
func endOfString(data []byte, start int) int {
	offset := start + 1
	for offset < len(data) && data[offset] != '"' {
		if data[offset] == '\\' {
			offset++
		}
		offset++
	}
	return offset
}

// endOfComment returns the offset of the last byte of the comment at start, or start if there is no comment.
func endOfComment(data []byte, start int) int {
	var terminator []byte
	switch {
	case bytes.HasPrefix(data[start:], []byte("//")):
		terminator = []byte("\n")
	case bytes.HasPrefix(data[start:], []byte("/*")):
		terminator = []byte("*/")
	default:
		return start
	}

	textStart := start + 2
	textLength := bytes.Index(data[textStart:], terminator)
	if textLength < 0 {
		return len(data)
	}
	return textStart + textLength + len(terminator) - 1
}

func errorAtOffset(data []byte, offset int, message string) error {
	before := data[:offset]
	return ErrorList{{
		Line:    1 + bytes.Count(before, []byte("\n")),
		Column:  offset - bytes.LastIndexByte(before, '\n'),
		Message: message,
	}}
}

// reserve counts references that the tree is about to get, and reports whether it stays within maxReferences.
// It records an error the first time that the tree does not.
func (p *parser) reserve(at *node, references int) bool {
	if p.references > maxReferences {
		return false
	}

	p.references += references
	if p.references > maxReferences {
		p.errorf(at, "with every pool and list written out, the routes are too many; "+
			"give a route that is used several times a name in named_handles")
		return false
	}
	return true
}
