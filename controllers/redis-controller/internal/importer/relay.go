package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
)

// Sync answers a member's PSYNC by passing it on to the source.
func (i *Importer) Sync(ctx context.Context, member *psync.Link, request psync.Request) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if !i.backOff.Allows(request) || !i.beginRelay(cancel) {
		_ = member.Reply("", psync.ErrTryLater) // It asks again in any case.
		return
	}

	r := &relay{importer: i, member: member}
	err := r.run(ctx, request)
	if r.inSync.Load() || ctx.Err() != nil {
		// The member connects again by itself, and goes on from its offset.
		return
	}

	// Each full sync costs the source a fork.
	if r.fullSync {
		i.backOff.Failed(request)
	}
	i.setProblem(&i.relayProblem, err)
	i.report.Update(func(report *protocol.Transfer) {
		report.Refusal = nil
		if refused, ok := errors.AsType[*psync.RefusedError](err); ok {
			report.Refusal = &protocol.Refusal{Writer: r.writer, SentBytes: refused.SentBytes}
		}
	})
}

// beginRelay replaces the running relay, and returns false if there is to be none.
func (i *Importer) beginRelay(stop context.CancelFunc) bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()

	i.stopRelay()
	i.stopRelay = stop
	return !i.committed
}

// relay joins one member to the source.
type relay struct {
	importer *Importer
	member   *psync.Link

	// writer is the source's name and version.
	writer   string
	fullSync bool
	// inSync is true once the member has acknowledged an offset.
	inSync atomic.Bool
	// sentBytes counts what the member was sent.
	sentBytes atomic.Int64
}

func (r *relay) run(ctx context.Context, request psync.Request) error {
	master, info, err := r.importer.Source.dialMaster(ctx)
	if err != nil {
		return err
	}
	_ = master.Close()
	r.writer = info.Server()

	source, err := psync.Dial(ctx, r.importer.Source.serverDialer(master.Address), master.Address, request.ValkeyVersion)
	if err != nil {
		return fmt.Errorf("the source at %s: %w", master.Address, err)
	}
	defer source.Close()
	defer context.AfterFunc(ctx, source.Close)()

	if err := r.forwardRequest(source, request.From); err != nil {
		return err
	}

	// The first direction to end is the cause. The other ends when the links are closed.
	ended := make(chan error, 2)
	go func() { ended <- r.forwardStream(source) }()
	go func() { ended <- r.forwardAcknowledgements(source) }()
	return <-ended
}

func (r *relay) forwardRequest(source *psync.Link, from psync.Position) error {
	if err := source.Send("PSYNC", from.ID, strconv.FormatInt(from.Offset+1, 10)); err != nil {
		return err
	}

	reply, err := source.ReadReply()
	if refusal, refused := errors.AsType[psync.ReplyError](err); refused && !refusal.IsPassing() {
		return fmt.Errorf("the source refuses PSYNC (%w); allow its user to replicate, or restore from an RDB file, "+
			"which is the only way out of most managed services", err)
	}
	if err != nil {
		return fmt.Errorf("asking the source to replicate: %w", err)
	}

	log.Print("The source replies ", reply)
	r.fullSync = strings.HasPrefix(reply, "FULLRESYNC")
	return r.member.Reply(reply, nil)
}

func (r *relay) forwardStream(source *psync.Link) error {
	_, err := io.Copy(memberWriter{r}, source.Input)
	if _, refused := errors.AsType[*psync.RefusedError](err); refused {
		return err //nolint:wrapcheck // It is our own error.
	}
	return errors.New("the source broke off the first sync; its log has the cause, " +
		"which is often a client-output-buffer-limit for replicas that is too low")
}

type memberWriter struct {
	*relay
}

func (w memberWriter) Write(data []byte) (int, error) {
	count, err := w.member.Write(data)
	sent := w.sentBytes.Add(int64(count))
	if err != nil {
		return count, &psync.RefusedError{SentBytes: sent}
	}
	return count, nil
}

func (r *relay) forwardAcknowledgements(source *psync.Link) error {
	// The source drops a replica that is silent while it loads.
	keepAlive := func() { _, _ = io.WriteString(source, "\n") }

	for {
		offset, err := r.member.AwaitAcknowledgement(keepAlive)
		if errors.Is(err, os.ErrDeadlineExceeded) && !r.inSync.Load() {
			// A replica sends nothing while it receives the snapshot.
			continue
		}
		if err != nil {
			return &psync.RefusedError{SentBytes: r.sentBytes.Load()}
		}

		if !r.inSync.Swap(true) {
			r.importer.setProblem(&r.importer.relayProblem, nil)
			r.importer.report.Update(func(report *protocol.Transfer) { report.Refusal = nil })
		}
		if err := source.Acknowledge(offset); err != nil {
			return err
		}
	}
}
