package jsonm

import (
	"bytes"
	"fmt"
)

// The limits on a file as it was written.
const (
	// MaxBytes is the size of a file.
	MaxBytes = 256 << 10
	// maxValues is the number of commas and opening brackets in it.
	maxValues = 1 << 16
	// maxNesting is the depth of lists and objects. It also holds for what macros make.
	maxNesting = 128
)

// The limits on an expansion. They count work and not seconds, so that a file gets the same answer on every machine.
const (
	// maxExpandedBytes is the size of any one value, the result included. The result has to fit into a ConfigMap.
	maxExpandedBytes = 1 << 20
	// bytesPerValue is what a value counts towards maxExpandedBytes in addition to its text.
	bytesPerValue = 8
	// maxCallDepth is how deep expansions can be nested. It is mcrouter's own limit.
	maxCallDepth = 250
	// maxSteps limits time and memory together. A step is the expansion of one value, and handling bytesPerStep bytes
	// counts as another.
	maxSteps     = 500_000
	bytesPerStep = 128
	// bytesPerItem and bytesPerMember are the memory that one element of a list, and one member of an object, take.
	bytesPerItem   = 16
	bytesPerMember = 64
)

func tooDeepMessage() string {
	return fmt.Sprintf("lists and objects are nested more than %d deep", maxNesting)
}

// spend counts work that the expansion is about to do, as a number of bytes.
func (e *expander) spend(at *Position, bytes int) error {
	e.spentBytes += bytes
	if e.spentBytes > maxSteps*bytesPerStep {
		return e.locate(at).errorf("expanding the macros takes more than %d steps, which is the limit", maxSteps)
	}
	return nil
}

// account counts the memory of a value that has just been made, and refuses one that is too large.
func (e *expander) account(at *Position, made *Value) error {
	if made.size() > maxExpandedBytes {
		return e.tooLarge(at)
	}
	if made.depth > maxNesting {
		return e.locate(at).errorf("%s", tooDeepMessage())
	}
	return e.spend(at, len(made.Text)+len(made.Items)*bytesPerItem+len(made.Keys)*bytesPerMember)
}

func (e *expander) tooLarge(at *Position) error {
	return e.locate(at).errorf("expands to more than %d MiB, which is the limit", maxExpandedBytes>>20)
}

// checkFileSize refuses JSON that is too deep or has too many values to parse. It does not check the syntax.
func (r *reader) checkFileSize(data []byte) error {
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
			return r.position(offset).errorf("%s", tooDeepMessage())
		}
		if values > maxValues {
			return r.position(offset).errorf("the configuration has more than %d values, which is the limit", maxValues)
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
