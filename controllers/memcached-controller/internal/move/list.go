package move

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// This file lists the keys of a shard. It uses metadump, which escapes them. The shorter mgdump does not escape a
// binary key that mg or ma has created, so a line end in one would break the list.

const (
	// busyInterval is the pause before a shard whose crawler is busy is asked again.
	busyInterval = 200 * time.Millisecond
	// maxKeyBytes is memcached's limit, which applies to a key in base64 too.
	maxKeyBytes = 250
)

// listKeys calls handle with batches of those keys of a shard that are wanted. It sees every key that the shard holds
// for the whole time, because the shard walks its hash table, in which keys do not change places.
func listKeys(ctx context.Context, server *memcached.Server, wanted func(key) bool, handle func([]key) error) error {
	listing, err := connect(ctx, server)
	if err != nil {
		return err
	}
	defer listing.close()

	inspector, err := connect(ctx, server)
	if err != nil {
		return err
	}
	defer inspector.close()

	var names []string
	handleNames := func() error {
		keys, err := inspector.keysOf(names)
		if err != nil {
			return err
		}
		names = nil
		return handle(slices.DeleteFunc(keys, func(k key) bool { return !wanted(k) }))
	}

	line, err := listing.startListing()
	for ; err == nil && !line.is("END"); line, err = listing.readLine() {
		name, err := listedName(line)
		if err != nil {
			return err
		}
		names = append(names, name)
		if len(names) < batchKeys {
			continue
		}
		if err := handleNames(); err != nil {
			return err
		}
	}
	if err != nil {
		return fmt.Errorf("listing the keys: %w", err)
	}
	return handleNames()
}

// startListing returns the first line of the list of keys. A shard can do only one crawl at a time, and does some of
// its own accord.
func (c *conn) startListing() (reply, error) {
	for {
		c.send("lru_crawler metadump hash\r\n")
		line, err := c.readLine()
		if line.is("OK") {
			// Only newer servers start the list with that.
			return c.readLine()
		}
		if !line.is("BUSY") {
			return line, err
		}
		time.Sleep(busyInterval)
	}
}

// listedName returns the bytes of the key on a line of the list.
func listedName(line reply) (string, error) {
	if len(line) > 0 {
		escaped, isKey := strings.CutPrefix(line[0], "key=")
		name, err := url.PathUnescape(escaped)
		if isKey && err == nil {
			return name, nil
		}
	}
	return "", fmt.Errorf("listing the keys: the shard answered %.100q", strings.Join(line, " "))
}

// keysOf returns listed keys in the form in which clients write them. Jump hashes that form, and replies repeat it.
func (c *conn) keysOf(names []string) ([]key, error) {
	var keys []key
	var uncertain []string
	for _, name := range names {
		encoded := base64.StdEncoding.EncodeToString([]byte(name))
		if !strings.ContainsAny(name, " \n\x00") {
			uncertain = append(uncertain, name)
			c.send(key{text: name}.command("me", ""))
		} else if len(encoded) <= maxKeyBytes {
			// A longer one can only come from the binary protocol, so no router reaches it.
			keys = append(keys, key{text: encoded, isBase64: true})
		}
	}

	for _, name := range uncertain {
		// The reply has the key in base64 if that is how it was stored.
		answer, err := c.readReply("ME", "EN")
		if err != nil {
			return nil, err
		}
		if len(answer) > 1 {
			keys = append(keys, key{text: answer[1], isBase64: answer[1] != name})
		}
	}
	return keys, nil
}
