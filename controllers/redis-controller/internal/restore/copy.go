package restore

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

const (
	// batchBytes bounds the values that wait in the scratch server to be read, apart from one larger value.
	batchBytes = 4 << 20
	bufferSize = 64 << 10
)

// keyCopier passes each reply to DUMP on in a RESTORE. It speaks the protocol itself, so that a value of any size
// passes through without being held in memory.
type keyCopier struct {
	*target
	source  pipe
	masters []pipe
	buffer  []byte
	// lasting counts the keys without an expiry that were copied, or left out for their slot.
	lasting int64
	strays  int64
}

// pipe is a connection on which many commands are sent before their replies are read.
type pipe struct {
	*psync.Link
	output *bufio.Writer
}

func dialPipe(ctx context.Context, dialer conn.Dialer, address string) (pipe, error) {
	stream, err := dialer.DialStream(ctx, address)
	if err != nil {
		return pipe{}, err
	}
	link := psync.NewLink(stream)
	context.AfterFunc(ctx, link.Close)
	return pipe{Link: link, output: bufio.NewWriterSize(link, bufferSize)}, nil
}

// copyKeys copies the keys of source that are in some slots.
func (t *target) copyKeys(ctx context.Context, source *server.Client, slots gossip.Slots) error {
	ctx, closePipes := context.WithCancel(ctx)
	defer closePipes()
	copier, err := t.newKeyCopier(ctx, source.Address)
	if err != nil {
		return err
	}
	info, err := source.Info(ctx)
	if err != nil {
		return err
	}

	if err := scanKeys(ctx, source, func(keys []key) error { return copier.copyPage(keys, slots) }); err != nil {
		return err
	}
	if copier.strays > 0 {
		log.Printf("Left out %d keys in slots that their shard did not serve", copier.strays)
	}

	loaded := keyspaceOf(info)
	for i := range t.sent {
		t.sent[i].uncertain += loaded.withFieldExpiry
	}
	if want := loaded.keys - loaded.withExpiry - loaded.withFieldExpiry; copier.lasting < want {
		return fmt.Errorf("the snapshot has %d keys that never expire, and only %d were found", want, copier.lasting)
	}
	return nil
}

func (t *target) newKeyCopier(ctx context.Context, sourceAddress string) (*keyCopier, error) {
	source, err := dialPipe(ctx, conn.Dialer{}, sourceAddress)
	if err != nil {
		return nil, err
	}

	copier := &keyCopier{target: t, source: source, buffer: make([]byte, bufferSize)}
	for _, shard := range t.shards {
		master, err := dialPipe(ctx, t.cluster.Dialer(), shard.Master.Address)
		if err != nil {
			return nil, err
		}
		copier.masters = append(copier.masters, master)
	}
	return copier, nil
}

func (c *keyCopier) copyPage(keys []key, slots gossip.Slots) error {
	var batch []key
	var size int64
	for _, each := range keys {
		if !slots.Has(gossip.SlotOfKey(each.name)) {
			c.strays++
			c.countIfLasting(each)
			continue
		}

		batch = append(batch, each)
		size += each.size
		if size < batchBytes {
			continue
		}
		if err := c.copyBatch(batch); err != nil {
			return err
		}
		batch, size = nil, 0
	}
	return c.copyBatch(batch)
}

func (c *keyCopier) countIfLasting(found key) {
	if found.expiry == 0 {
		c.lasting++
	}
}

func (c *keyCopier) copyBatch(keys []key) error {
	for _, each := range keys {
		_, _ = c.source.output.WriteString(conn.EncodeCommand([]string{"DUMP", each.name})) // Flush returns the error.
	}
	if err := c.source.output.Flush(); err != nil {
		return fmt.Errorf("asking for values: %w", err)
	}

	sent := make([][]key, len(c.masters))
	for _, each := range keys {
		shard := c.shardOf[gossip.SlotOfKey(each.name)]
		found, err := c.passOn(each, c.masters[shard].output)
		if err != nil {
			return fmt.Errorf("passing a value on to %s: %w", c.shards[shard].Master.Address, err)
		}
		if found {
			sent[shard] = append(sent[shard], each)
		}
	}

	// All masters work on their keys while the first one's replies are read.
	for _, master := range c.masters {
		if err := master.output.Flush(); err != nil {
			return fmt.Errorf("sending values: %w", err)
		}
	}
	for shard, keys := range sent {
		if err := c.readReplies(shard, keys); err != nil {
			return err
		}
	}
	return nil
}

// passOn reads the reply to a DUMP, and writes the RESTORE. found is false for a key that has just expired.
func (c *keyCopier) passOn(dumped key, to *bufio.Writer) (found bool, err error) {
	header, err := c.source.ReadReply()
	if err != nil {
		return false, err
	}
	size, err := strconv.ParseInt(header, 10, 64)
	if err != nil {
		return false, fmt.Errorf("reading its size: %w", err)
	}
	if size < 0 {
		return false, nil
	}

	// A failure to write lasts, and shows in the copy or in the next flush.
	expiry := strconv.FormatInt(dumped.expiry, 10)
	_, _ = fmt.Fprintf(to, "*5\r\n$7\r\nRESTORE\r\n$%d\r\n%s\r\n$%d\r\n%s\r\n$%d\r\n",
		len(dumped.name), dumped.name, len(expiry), expiry, size)
	size += int64(len("\r\n"))
	copied, err := io.CopyBuffer(to, io.LimitReader(c.source.Input, size), c.buffer)
	if err == nil && copied < size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return false, fmt.Errorf("copying its %d bytes: %w", size, err)
	}
	_, _ = to.WriteString("$6\r\nABSTTL\r\n")
	return true, nil
}

func (c *keyCopier) readReplies(shard int, keys []key) error {
	for _, each := range keys {
		_, err := c.masters[shard].ReadReply()
		refusal, _ := errors.AsType[psync.ReplyError](err)
		switch {
		case err == nil:
			c.sent[shard].add(each.expiry)
			c.countIfLasting(each)
		case strings.HasPrefix(string(refusal), "BUSYKEY"):
			// SCAN has returned the key twice.
		case strings.HasPrefix(string(refusal), "OOM"):
			return errTooLarge
		default:
			return fmt.Errorf("%s did not take a key: %w", c.shards[shard].Master.Address, err)
		}
	}
	return nil
}
