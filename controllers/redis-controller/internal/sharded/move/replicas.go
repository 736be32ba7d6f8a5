package move

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

const (
	// replicaTimeout is how long a replica may take to catch up.
	replicaTimeout = 2 * time.Second
	// replicaPollInterval is short, because slots are open meanwhile.
	replicaPollInterval = 500 * time.Microsecond
)

var errReplicaLags = errors.New("a replica does not keep up")

// allowForReplicas is awaitReplicas for the end of a step, which a replica that lags must not undo or leave half
// done. The next step does not begin without it.
func (p *pair) allowForReplicas(ctx context.Context) error {
	if err := p.awaitReplicas(ctx); !errors.Is(err, errReplicaLags) {
		return err
	}
	return nil
}

// awaitReplicas waits until the target's replicas have the keys that were moved, and the source's have dropped them.
func (p *pair) awaitReplicas(ctx context.Context) error {
	return errors.Join(server.MapConcurrently([]*end{p.source, p.target}, func(e *end) error {
		if err := e.awaitReplicas(ctx); err != nil {
			return fmt.Errorf("waiting for the %s's replicas: %w", e.role, err)
		}
		return nil
	})...)
}

// awaitReplicas waits until the replicas that are online have all that the master has now. It compares offsets,
// because WAIT only covers the writes of its own connection.
func (e *end) awaitReplicas(ctx context.Context) error {
	info, err := e.section(ctx, "replication")
	if err != nil {
		return err
	}
	offset := info.Offset()
	if info.ReplicasHaveReached(offset) {
		return nil
	}

	// Replicas report their offsets once a second, or when a WAIT blocks, as one for too many replicas does.
	if e.prompter == nil {
		if e.prompter, err = server.Dial(ctx, e.dialer, e.Master.Address); err != nil {
			return err
		}
	}
	tooMany := strconv.FormatInt(info.Int("connected_slaves")+1, 10)
	go func(prompter *server.Client) {
		_ = prompter.Send(ctx, "WAIT", tooMany, "1") // Without it, the wait below is only longer.
	}(e.prompter)

	reached, err := await(ctx, replicaTimeout, replicaPollInterval, func() (bool, error) {
		info, err := e.section(ctx, "replication")
		return err == nil && info.ReplicasHaveReached(offset), err
	})
	if err == nil && !reached {
		return errReplicaLags
	}
	return err
}
