package importer

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

const (
	// defaultLease is longer than the controller waits for the last writes.
	defaultLease = 6 * time.Second

	// The source's clients are disconnected again and again, until its Services have surely moved.
	dismissInterval = 100 * time.Millisecond
	dismissDuration = 10 * time.Second
)

// cutOver is the state of a cut-over. The controller takes each step, and can repeat any after a crash.
type cutOver struct {
	// mutex is held during a step, and guards the other fields.
	mutex sync.Mutex
	// frozen is nil unless the source may be frozen.
	frozen *servers
	// mayCommit is true if that freeze succeeded, and no thaw has begun since.
	mayCommit bool
	// dismissingSince is zero until the source's clients are being sent away.
	dismissingSince time.Time
}

// Control answers the controller's commands, which package protocol describes.
func (i *Importer) Control(ctx context.Context, command string) (string, error) {
	// A step that has begun is finished, even if the controller hangs up.
	ctx = context.WithoutCancel(ctx)
	i.cutOver.mutex.Lock()
	defer i.cutOver.mutex.Unlock()

	switch command {
	case protocol.CutOverFreeze:
		return i.freeze(ctx)
	case protocol.CutOverThaw:
		return confirm(i.thaw(ctx))
	case protocol.CutOverCommit:
		return confirm(i.commit())
	case protocol.CutOverRetire:
		return i.retire(ctx), nil
	default:
		return "", fmt.Errorf("there is no command %q", command)
	}
}

func confirm(err error) (string, error) {
	if err != nil {
		return "", err
	}
	return "OK", nil
}

// freeze starts afresh each time, because the source may have restarted since the last.
func (i *Importer) freeze(ctx context.Context) (string, error) {
	all, err := i.Source.dialAll(ctx)
	if err != nil {
		return "", err
	}
	if earlier := i.cutOver.frozen; earlier != nil {
		earlier.close()
	}
	i.cutOver.frozen = all
	i.setCommitted(false)

	position, err := all.freeze(ctx, i.Source)
	i.cutOver.mayCommit = err == nil
	go i.expire(ctx, all)
	if err != nil {
		return "", err
	}

	log.Printf("The source refuses writes from offset %d on", position.Offset)
	return fmt.Sprintf("%s %d", position.ID, position.Offset), nil
}

// expire ends a freeze that the controller has abandoned.
func (i *Importer) expire(ctx context.Context, freeze *servers) {
	for wait := i.Lease; transfer.Sleep(ctx, wait); wait = time.Second {
		i.cutOver.mutex.Lock()
		over := i.cutOver.frozen != freeze || i.isCommitted() || i.thaw(ctx) == nil
		i.cutOver.mutex.Unlock()
		if over {
			return
		}
	}
}

// thaw also ends a freeze by an earlier process.
func (i *Importer) thaw(ctx context.Context) error {
	i.setCommitted(false)
	i.cutOver.mayCommit = false

	if i.cutOver.frozen == nil {
		all, err := i.Source.dialAll(ctx)
		if err != nil {
			return err
		}
		i.cutOver.frozen = all
	}
	if err := i.cutOver.frozen.thaw(ctx, i.Source); err != nil {
		return err
	}

	i.cutOver.frozen.close()
	i.cutOver.frozen = nil
	log.Print("The source accepts writes")
	return nil
}

func (i *Importer) thawUnlessCommitted(ctx context.Context) {
	i.cutOver.mutex.Lock()
	defer i.cutOver.mutex.Unlock()

	if i.cutOver.frozen != nil && !i.isCommitted() {
		if err := i.thaw(ctx); err != nil {
			log.Print(err)
		}
	}
}

func (i *Importer) commit() error {
	if !i.cutOver.mayCommit {
		return errors.New("the last writes took too long, and the source accepts writes again")
	}
	i.setCommitted(true)
	return nil
}

func (i *Importer) retire(ctx context.Context) string {
	state := &i.cutOver
	if state.frozen == nil || !i.isCommitted() {
		// This process has no connection to the source, and a new one could reach our own servers.
		return protocol.Retired
	}

	if state.dismissingSince.IsZero() {
		state.dismissingSince = time.Now()
		go i.dismissClients(ctx, state.frozen)
	}
	if time.Since(state.dismissingSince) < dismissDuration {
		return "OK"
	}
	return protocol.Retired
}

func (i *Importer) dismissClients(ctx context.Context, source *servers) {
	ctx, cancel := context.WithTimeout(ctx, dismissDuration)
	defer cancel()

	log.Print("Sending the source's clients away")
	for {
		source.dismissClients(ctx, i.Source)
		if !transfer.Sleep(ctx, dismissInterval) {
			return
		}
	}
}
