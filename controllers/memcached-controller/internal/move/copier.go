package move

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
)

const (
	// neverExpires is the time left that a shard reports for an item without an expiry.
	neverExpires = -1
	// expirySlack is the seconds by which a copy expires before its original. That covers the shards' clocks, which
	// tick at different moments, and the time between the two reads of the original.
	expirySlack = 2
	// maxRelativeExpiry is the largest expiry that memcached does not take for a Unix time.
	maxRelativeExpiry = 30 * 24 * 3600
)

// copier copies the keys that leave one shard.
type copier struct {
	servers  shard.Set
	plan     Plan
	room     *room
	position int

	source *conn
	// targets holds a connection to each shard that has been sent keys, by position.
	targets map[int]*conn
}

// original is what an item was like when it was copied.
type original struct {
	key         key
	cas         string
	secondsLeft int64
}

func originalOf(k key, answer reply) original {
	cas, _ := answer.flag("c")
	timeLeft, _ := answer.flag("t")
	secondsLeft, _ := strconv.ParseInt(timeLeft, 10, 64)
	return original{key: k, cas: cas, secondsLeft: secondsLeft}
}

// stillHolds reports whether a copy is as good as the item is now. touch changes an expiry and not the CAS value.
func (o original) stillHolds(now original) bool {
	if now.cas != o.cas || (now.secondsLeft == neverExpires) != (o.secondsLeft == neverExpires) {
		return false
	}
	return now.secondsLeft >= o.secondsLeft-expirySlack+1 && now.secondsLeft <= o.secondsLeft
}

// expiry returns the expiry for the copy.
func (o original) expiry() int64 {
	seconds := o.secondsLeft - expirySlack
	switch {
	case o.secondsLeft == neverExpires:
		return 0
	case seconds > maxRelativeExpiry:
		return time.Now().Unix() + seconds
	default:
		return seconds
	}
}

func (c *copier) run(ctx context.Context) error {
	var err error
	c.source, err = connect(ctx, c.servers[c.position])
	if err != nil {
		return err
	}
	c.targets = map[int]*conn{}
	defer c.close()

	leaves := func(k key) bool {
		return c.plan.From.owner(k) == c.position && c.plan.To.owner(k) != c.position
	}
	return listKeys(ctx, c.servers[c.position], leaves, func(keys []key) error {
		keysByTarget := map[int][]key{}
		for _, k := range keys {
			target := c.plan.To.owner(k)
			keysByTarget[target] = append(keysByTarget[target], k)
		}

		for target, keys := range keysByTarget {
			if err := c.copyTo(ctx, target, keys); err != nil {
				return fmt.Errorf("copying to shard %d: %w", target, err)
			}
		}
		return nil
	})
}

func (c *copier) close() {
	c.source.close()
	for _, target := range c.targets {
		target.close()
	}
}

// copyTo copies those of some keys that a shard does not have yet, unless it is full.
func (c *copier) copyTo(ctx context.Context, position int, keys []key) error {
	if c.room.isFull(position) {
		return nil
	}
	if c.targets[position] == nil {
		target, err := connect(ctx, c.servers[position])
		if err != nil {
			return err
		}
		c.targets[position] = target
	}
	target := c.targets[position]

	// The flag u leaves an item's place in the order of eviction alone.
	replies, err := target.askAll(keys, "mg", "u")
	if err != nil {
		return err
	}
	var missing []key
	for i, answer := range replies {
		if answer.is("EN") {
			missing = append(missing, keys[i])
		}
	}

	originals, err := c.transfer(missing, target)
	if err != nil {
		return err
	}
	if err := c.deleteOutdated(originals, target); err != nil {
		return err
	}
	return c.room.check(position, target)
}

// transfer reads some keys and adds them to the target. Each value is streamed, so none has to fit into memory.
func (c *copier) transfer(keys []key, target *conn) ([]original, error) {
	for _, k := range keys {
		c.source.send(k.command("mg", "c f t u v"))
	}

	var originals []original
	var won []key
	for _, k := range keys {
		answer, err := c.source.readReply("VA", "EN")
		if err != nil {
			return nil, err
		}
		if answer.is("EN") {
			continue
		}

		isSent, err := c.transferValue(k, answer, target)
		if err != nil {
			return nil, err
		}
		if isSent {
			originals = append(originals, originalOf(k, answer))
		}
		if _, hasWon := answer.flag("W"); hasWon {
			won = append(won, k)
		}
	}

	for range originals {
		// A value that the target refuses is only a miss later.
		if _, err := target.readReply("HD", "NS", "SERVER_ERROR"); err != nil {
			return nil, err
		}
	}
	// The first reader of an invalidated item is given the task of renewing it, and no client would be again.
	return originals, c.source.deleteAll(won)
}

// transferValue reads the value that follows a reply, and sends it to the target if it is worth that.
func (c *copier) transferValue(k key, answer reply, target *conn) (isSent bool, err error) {
	var size int64
	if _, err := fmt.Sscanf(strings.Join(answer, " "), "VA %d", &size); err != nil {
		return false, fmt.Errorf("reading the size of a value: %w", err)
	}

	item := originalOf(k, answer)
	_, isInvalidated := answer.flag("X")
	_, isBeingRenewed := answer.flag("Z")
	livesOn := item.secondsLeft == neverExpires || item.secondsLeft > expirySlack
	isSent = livesOn && !isInvalidated && !isBeingRenewed

	destination := io.Discard
	if isSent {
		flags, _ := answer.flag("f")
		target.send(k.command("ms", fmt.Sprintf("%d ME F%s T%d", size, flags, item.expiry())))
		destination = target.out
	}
	if _, err := io.CopyN(destination, c.source.in, size+int64(len("\r\n"))); err != nil {
		return false, fmt.Errorf("copying a value: %w", err)
	}
	return isSent, nil
}

// deleteOutdated reads the originals again, and deletes the copy of each that has changed or is gone.
func (c *copier) deleteOutdated(originals []original, target *conn) error {
	var keys []key
	for _, item := range originals {
		keys = append(keys, item.key)
	}
	replies, err := c.source.askAll(keys, "mg", "c t u")
	if err != nil {
		return err
	}

	var outdated []key
	for i, item := range originals {
		if !item.stillHolds(originalOf(item.key, replies[i])) {
			outdated = append(outdated, item.key)
		}
	}
	return target.deleteAll(outdated)
}
