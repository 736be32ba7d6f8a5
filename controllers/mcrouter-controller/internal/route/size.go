package route

import (
	"bytes"
	"fmt"
)

// A short text can stand for a huge tree. So each limit here is checked before the memory is spent.

const (
	// maxValues is how many commas and opening brackets a configuration may have.
	maxValues = 1 << 16
	// maxReferences is how often routes may refer to a route, with every list written out.
	maxReferences = 1 << 20
	// newNode is what a route or a server that the text does not spell out counts, in references.
	newNode = 64
)

// checkShape refuses JSON that is too deep or too wide to parse. The parser finds all other faults.
func checkShape(data []byte) error {
	depth, values := 0, 0
	for at := 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			at = endOfString(data, at)
		case '/':
			at = endOfComment(data, at)
		case '[', '{':
			depth++
			values++
		case ']', '}':
			depth--
		case ',':
			values++
		}
		if depth > maxNesting+1 {
			return faultAt(data, at, fmt.Sprintf("lists and objects are nested more than %d deep", maxNesting))
		}
		if values > maxValues {
			return faultAt(data, at, fmt.Sprintf("the configuration has more than %d values, which is the limit", maxValues))
		}
	}
	return nil
}

// endOfString returns the offset of the quote that closes the one at start, or else the length.
func endOfString(data []byte, start int) int {
	at := start + 1
	for at < len(data) && data[at] != '"' {
		if data[at] == '\\' {
			at++
		}
		at++
	}
	return at
}

// endOfComment returns the offset of the last byte of the comment at start, or start if there is none.
func endOfComment(data []byte, start int) int {
	var end string
	switch {
	case bytes.HasPrefix(data[start:], []byte("//")):
		end = "\n"
	case bytes.HasPrefix(data[start:], []byte("/*")):
		end = "*/"
	default:
		return start
	}
	length := bytes.Index(data[start+2:], []byte(end))
	if length < 0 {
		return len(data)
	}
	return start + 1 + length + len(end)
}

func faultAt(data []byte, offset int, cause string) error {
	before := data[:offset]
	return Faults{{
		Line:   1 + bytes.Count(before, []byte("\n")),
		Column: offset - bytes.LastIndexByte(before, '\n'),
		Cause:  cause,
	}}
}

// afford reports whether the tree may grow by that many references, and counts them.
func (p *parser) afford(at *value, references int) bool {
	if p.references > maxReferences {
		return false
	}
	p.references += references
	if p.references > maxReferences {
		p.fail(at, "with every pool and list written out, the routes are too many; "+
			"give a route that is used several times a name in named_handles")
		return false
	}
	return true
}

// destinations returns a handle for each server of the pool that a "Pool" handle names.
func (p *parser) destinations(list *Handle) []*Handle {
	pool, shared := list.Pool, len(list.McrouterOnly) == 0
	if shared && pool.destinations != nil {
		return pool.destinations
	}
	// An empty pool keeps one, which carries it to the engine that refuses it.
	count := max(1, len(pool.Servers))
	if !shared && !p.afford(list.at, count*(newNode+len(list.McrouterOnly))) {
		return nil
	}
	handles := make([]*Handle, count)
	for i := range handles {
		handles[i] = &Handle{
			Type: Destination, Pool: pool, Position: i, Place: list.Place, McrouterOnly: list.McrouterOnly, depth: 1,
		}
	}
	if shared {
		pool.destinations = handles
	}
	return handles
}
