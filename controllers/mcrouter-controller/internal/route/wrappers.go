package route

import (
	"math"
	"strings"
	"time"
	"unicode"
)

// This file reads the routes that change a request, or the time at which it reaches a child.

// defaultMigrationInterval is mcrouter's default, in seconds.
const defaultMigrationInterval = 3600

// Migration is the schedule of a MigrateRoute, in Unix seconds.
type Migration struct {
	Start    int64
	Interval int64
}

// KeyChange is what a ModifyKeyRoute does to a key.
type KeyChange struct {
	// RoutingPrefix replaces the key's. It is nil to keep that.
	RoutingPrefix *string
	// Prefix is put before a key that does not start with it. With InPlace, it overwrites the start of the key.
	Prefix  string
	InPlace bool
	// ReplacedPrefix is removed from a key that starts with it, and Prefix takes its place. It can be nil.
	ReplacedPrefix *string
	Suffix         string
}

// BigValue says which values a BigValueRoute splits.
type BigValue struct {
	Threshold int
	// HidesFlag removes the flag that marks a split value from the reply.
	HidesFlag bool
}

// Latency is the delay that a LatencyInjectionRoute adds.
type Latency struct {
	Before time.Duration
	After  time.Duration
}

func (p *parser) parseMigrateFields(handle *Handle, object *node) {
	from := p.parseChild(object, "from")
	to := p.parseChild(object, "to")
	handle.Children = []*Handle{from, to}

	p.requiredField(object, "start_time")
	handle.Migration = &Migration{
		// The limit also catches a time in milliseconds, with which the migration would never start.
		Start:    int64(p.numberOr(object, "start_time", math.MaxUint32, 0)),
		Interval: int64(p.intOr(object, "interval", 1, defaultMigrationInterval)),
	}
}

func (p *parser) parseModifyKeyFields(handle *Handle, object *node) {
	handle.Children = []*Handle{p.parseChild(object, "target")}
	change := &KeyChange{
		RoutingPrefix:  p.optionalKeyPart(object, "set_routing_prefix"),
		InPlace:        p.optionalBool(object, "modify_inplace", false),
		ReplacedPrefix: p.optionalKeyPart(object, "replace_key_prefix"),
	}
	handle.KeyChange = change

	if prefix := p.optionalKeyPart(object, "ensure_key_prefix"); prefix != nil {
		change.Prefix = *prefix
	}
	if suffix := p.optionalKeyPart(object, "set_key_suffix"); suffix != nil {
		change.Suffix = *suffix
	}

	if change.ReplacedPrefix != nil && object.has("modify_inplace") {
		p.errorf(object, `"modify_inplace" cannot be given beside "replace_key_prefix"`)
	}
	// Unlike an alias, this prefix can have a wildcard, for a router further on.
	if prefix := change.RoutingPrefix; prefix != nil && *prefix != "" {
		if !routingPrefixPattern.MatchString(strings.ReplaceAll(*prefix, "*", "x")) {
			p.errorf(object.member("set_routing_prefix"), "must be empty, or look like /region/cluster/")
		}
	}
}

// optionalKeyPart returns a member whose text goes into keys, or nil.
func (p *parser) optionalKeyPart(object *node, key string) *string {
	member := p.optionalField(object, key, kindString)
	if member == nil {
		return nil
	}

	endsKey := func(character rune) bool { return character == ' ' || unicode.IsControl(character) }
	if len(member.text) > MaxKeyBytes || strings.ContainsFunc(member.text, endsKey) {
		p.errorf(member, "must fit into a key: at most %d bytes, with no space or control character", MaxKeyBytes)
	}
	return &member.text
}

func (p *parser) parseBigValueFields(handle *Handle, object *node) {
	handle.Children = []*Handle{p.parseChild(object, "target")}
	p.requiredField(object, "split_threshold")
	handle.BigValue = &BigValue{
		Threshold: p.intOr(object, "split_threshold", 1, 1),
		HidesFlag: p.optionalBool(object, "hide_reply_flag", false),
	}
	// mcrouter needs this. The proxy sends all pieces at once.
	p.requiredInt(object, "batch_size", 0)
}

func (p *parser) parseLatencyFields(handle *Handle, object *node) {
	handle.Children = []*Handle{p.parseChild(object, "child")}
	handle.Latency = &Latency{
		Before: time.Duration(p.intOr(object, "before_latency_ms", 0, 0)) * time.Millisecond,
		After:  time.Duration(p.intOr(object, "after_latency_ms", 0, 0)) * time.Millisecond,
	}
}
