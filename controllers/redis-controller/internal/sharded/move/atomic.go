package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/gossip"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// jobLimit keeps a job short, because a pod that is stopping waits for it, and a failure undoes all of it.
var jobLimit = limit{slots: 1024, keys: 250_000, bytes: 256 << 20}

// canMoveAtomically asks for equal versions, because the stream between the two is not promised to stay the same.
func (p *pair) canMoveAtomically(ctx context.Context) (bool, error) {
	if p.source.jobs.dialect == noDialect || p.source.about.Server() != p.target.about.Server() {
		return false, nil
	}
	if p.source.jobs.dialect == redisDialect {
		return true, nil
	}
	return p.mayExport(ctx)
}

// mayExport reports whether the target would accept a job of Valkey's. The source logs in as it would to
// replicate, and sends the keys as ordinary commands, for which a mere replica has no rights.
func (p *pair) mayExport(ctx context.Context) (bool, error) {
	const setting = "masteruser"
	config, err := p.source.GetConfig(ctx, setting)
	if err != nil {
		return false, fmt.Errorf("asking the source: %w", err)
	}
	user := cmp.Or(config[setting], protocol.DefaultUser)

	for _, command := range [][]any{{"CLUSTER", "SYNCSLOTS", "ACK"}, {"SELECT", 0}, {"SET", "key", "value"}} {
		verdict, err := p.target.ACLDryRun(ctx, user, command...).Result()
		if err != nil {
			return false, fmt.Errorf("asking the target for the rights of user %s: %w", user, err)
		}
		if verdict != "OK" {
			return false, nil
		}
	}
	return true, nil
}

// checkJobs reports whether either end has a job running, with any master. It fails if the job of the two has.
func (p *pair) checkJobs(ctx context.Context) (running bool, err error) {
	for _, e := range []*end{p.source, p.target} {
		if e.jobs, err = listJobs(ctx, e.Client); err != nil {
			return false, fmt.Errorf("asking the %s: %w", e.role, err)
		}
	}
	if err := p.cancelFailingImport(ctx); err != nil {
		return false, err
	}

	if p.source.jobs.running || p.target.jobs.running {
		latest := p.latestJob()
		p.watching = p.watching || latest.id != "" && !latest.hasFailed()
		return true, nil
	}
	if !p.watching {
		return false, nil
	}

	p.watching = false
	p.earlierFailure = nil
	if err := p.latestFailure(); err != nil {
		return false, err
	}
	return false, p.allowForReplicas(ctx)
}

// latestJob asks the end that is in charge of a job. The other may not have heard of it.
func (p *pair) latestJob() job {
	inCharge := p.source
	if p.target.jobs.dialect == redisDialect {
		inCharge = p.target
	}
	return inCharge.jobs.latest(p.source.Master.ID, p.target.Master.ID)
}

// latestFailure returns an error if the last job of the two did not succeed.
func (p *pair) latestFailure() error {
	if latest := p.latestJob(); latest.hasFailed() {
		return p.describeFailure(latest)
	}
	return nil
}

// describeFailure quotes both ends, since one often knows only that the other has hung up.
func (p *pair) describeFailure(failed job) error {
	text := fmt.Sprintf("the atomic move of slots %s did not succeed", failed.slots)
	for _, e := range []*end{p.source, p.target} {
		if own := e.jobs.latest(failed.source, failed.target); own.id == failed.id {
			text += fmt.Sprintf("; the %s says: %s", e.role, cmp.Or(own.problem, own.state))
		}
	}
	return errors.New(text)
}

// cancelFailingImport ends a job that Redis would otherwise repeat for ever, and returns its failure.
func (p *pair) cancelFailingImport(ctx context.Context) error {
	latest := p.latestJob()
	if p.target.jobs.dialect != redisDialect || !p.target.jobs.running || latest.state != "failed" {
		return nil
	}

	cancelled, err := p.target.Do(ctx, "CLUSTER", "MIGRATION", "CANCEL", "ID", latest.id).Int()
	if err != nil {
		return fmt.Errorf("%w; cancelling it: %w", p.describeFailure(latest), err)
	}
	if cancelled == 0 {
		// It had ended, and the job that runs is another master's.
		return nil
	}
	return p.describeFailure(latest)
}

// startJob starts an atomic move of the first slots.
func (p *pair) startJob(ctx context.Context, remaining gossip.Slots) error {
	if err := p.awaitAcquaintance(ctx); err != nil {
		return err
	}
	if err := p.awaitReplicas(ctx); err != nil {
		return err
	}
	// Redis imports slots from whichever master the target believes to have them.
	source, _ := p.target.view.Find(p.source.self.ID)
	known := remaining.SharedWith(source.Slots)
	if known.IsEmpty() {
		return fmt.Errorf("the target does not know yet that the source serves slots %s", remaining)
	}

	slots, err := p.choose(ctx, known, jobLimit)
	if err != nil {
		return err
	}
	var ranges []any
	for _, each := range gossip.SlotsOf(slots...).Ranges() {
		ranges = append(ranges, each.First, each.Last)
	}

	if p.target.jobs.dialect == redisDialect {
		err = p.target.Do(ctx, append([]any{"CLUSTER", "MIGRATION", "IMPORT"}, ranges...)...).Err()
	} else {
		command := append([]any{"CLUSTER", "MIGRATESLOTS", "SLOTSRANGE"}, ranges...)
		err = p.source.Do(ctx, append(command, "NODE", p.target.self.ID)...).Err()
	}
	if err != nil {
		return fmt.Errorf("starting an atomic move: %w", err)
	}

	// A job that takes longer to fail than a call lasts would otherwise be repeated in silence.
	if failure := p.latestFailure(); failure != nil {
		p.earlierFailure = fmt.Errorf("trying again, after %w", failure)
	}
	p.watching = true
	return nil
}
