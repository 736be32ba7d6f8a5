package route

import "github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/jsonm"

// The limits of a configuration, on any engine. A short text can stand for a huge tree, so each limit is checked
// before the memory is allocated.
const (
	// MaxBytes is the size of a configuration.
	MaxBytes = jsonm.MaxBytes
	// MaxDepth is how many routes a request can pass through.
	MaxDepth = 32
	// MaxFanOut is the number of children of one route, and of servers in one pool.
	MaxFanOut = 1024

	// maxFollowedCaches is the number of Memcached resources that pools can name.
	maxFollowedCaches = 64
	// MaxKeyBytes is the length of a key, and of a tag.
	MaxKeyBytes = 250
	// maxReferences is how often routes can refer to a route, with every list expanded.
	maxReferences = 1 << 20
	// referencesPerNode is the cost, in references, of a handle or a server that the text does not spell out.
	referencesPerNode = 64
)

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
