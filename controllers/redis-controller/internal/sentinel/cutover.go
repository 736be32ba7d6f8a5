package sentinel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/bootstrap"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/topology"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// A cut-over has these steps. Up to the last, a failure or a crash lets the source accept writes again.
//
//  1. The phase becomes CuttingOver, so that a later pass knows that the source may be frozen.
//  2. The importer freezes the source, and returns its last offset.
//  3. The members reach that offset.
//  4. The freeze is committed, and the phase becomes Completed. The usual election then promotes a member.

const (
	// lastWritesTimeout is how long the source refuses writes before a cut-over is given up.
	lastWritesTimeout = 3 * time.Second
	// cutOverRetryDelay spares the source's clients most of the attempts that fail.
	cutOverRetryDelay = 30 * time.Second
	// controlTimeout bounds one command to the importer.
	controlTimeout = 15 * time.Second
	// retireTimeout is how long an importer that does not answer is kept after the cut-over.
	retireTimeout = 2 * time.Minute
)

func (p *clusterPass) continueImport(
	ctx context.Context, observed observation, plan bootstrap.Plan, source transferState,
) error {
	state := p.cluster.Status.Bootstrap
	if state != nil && state.Phase != v1beta1.BootstrapLoading {
		// An earlier attempt was interrupted. It starts again from an open source.
		if err := p.thaw(ctx, source.address); err != nil {
			return err
		}
	}

	if len(plan.Loaded) == 0 || !plan.First.Linked {
		progress := topology.NotReady{Reason: v1beta1.ReasonImporting, Message: "the members are copying the source"}
		err := p.explainLoading(ctx, observed, plan, source, progress, v1beta1.ReasonImportFailed)
		p.SetCondition(v1beta1.CaughtUp, false, v1beta1.ReasonImporting, "")
		return err
	}
	p.SetCondition(v1beta1.CaughtUp, true, v1beta1.ReasonUpToDate, "")

	if err := errors.Join(p.checkLoadedData(ctx, plan.Loaded), p.checkAliases(ctx)); err != nil {
		return err
	}
	if !p.cluster.Spec.Import.CutOver {
		p.state.cutOver = stepFailure{}
		return reconciler.Wait(v1beta1.ReasonAwaitingCutOver,
			"the members have caught up with the source; set spec.import.cutOver to take its place")
	}
	return p.tryCutOver(ctx, observed.View, plan, source.address)
}

func (p *clusterPass) tryCutOver(ctx context.Context, view topology.View, plan bootstrap.Plan, importer string) error {
	// Clients could not find the new master without these.
	if answering := len(answeringSentinels(view)); answering < len(view.Sentinels)/2+1 && view.Size > 1 {
		return reconciler.Wait(v1beta1.ReasonSentinelsNotReady, "the cut-over waits for a majority of the Sentinels")
	}

	last := &p.state.cutOver
	if time.Now().After(last.retryAt) {
		if err := p.saveBootstrap(ctx, &v1beta1.Bootstrap{Phase: v1beta1.BootstrapCuttingOver}); err != nil {
			return err
		}
		err := p.cutOver(ctx, plan, importer)
		if err == nil {
			meta.RemoveStatusCondition(&p.cluster.Status.Conditions, v1beta1.CaughtUp)
			p.Event(corev1.EventTypeNormal, v1beta1.ReasonCutOver, "The source refuses writes, and all earlier ones are here")
			return nil
		}

		*last = stepFailure{err: err, retryAt: time.Now().Add(cutOverRetryDelay)}
		if err := p.thaw(ctx, importer); err != nil {
			return err
		}
	}

	cause := localEndpoint.ReplaceAllString(last.err.Error(), "")
	return reconciler.Stall(v1beta1.ReasonCutOverFailed, "the cut-over was given up, and is tried again: "+cause)
}

func (p *clusterPass) cutOver(ctx context.Context, plan bootstrap.Plan, importer string) error {
	reply, err := p.control(ctx, importer, protocol.CutOverFreeze)
	if err != nil {
		return err
	}
	var last psync.Position
	if _, err := fmt.Sscan(reply, &last.ID, &last.Offset); err != nil {
		return fmt.Errorf("reading the source's last offset: %w", err)
	}

	errs := server.MapConcurrently(plan.Loaded, func(member topology.Member) error {
		return p.awaitLastWrites(ctx, member, last)
	})
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if _, err := p.control(ctx, importer, protocol.CutOverCommit); err != nil {
		return err
	}
	return p.completeBootstrap(ctx, plan, v1beta1.Bootstrap{})
}

func (p *clusterPass) awaitLastWrites(ctx context.Context, member topology.Member, last psync.Position) error {
	ctx, cancel := context.WithTimeout(ctx, lastWritesTimeout)
	defer cancel()

	err := server.With(ctx, conn.ToMembers(p.settings), member.Address, func(client *server.Client) error {
		for {
			info, err := client.InfoSections(ctx, "replication")
			if err != nil || (info.ID() == last.ID && info.Offset() >= last.Offset) {
				return err
			}
			time.Sleep(2 * time.Millisecond)
		}
	})
	if err != nil {
		return fmt.Errorf("the last writes did not reach %s in %s", member.Name, lastWritesTimeout)
	}
	return nil
}

// thaw lets the source accept writes. It writes the status first, which fails if the cut-over is on record as
// completed after all.
func (p *clusterPass) thaw(ctx context.Context, importer string) error {
	if err := p.saveBootstrap(ctx, &v1beta1.Bootstrap{Phase: v1beta1.BootstrapGivingUp}); err != nil {
		return err
	}
	if _, err := p.control(ctx, importer, protocol.CutOverThaw); err != nil {
		return reconciler.Stall(v1beta1.ReasonCutOverFailed, "a cut-over was given up, and the source may still "+
			"refuse writes: "+localEndpoint.ReplaceAllString(err.Error(), ""))
	}
	return p.saveBootstrap(ctx, &v1beta1.Bootstrap{Phase: v1beta1.BootstrapLoading})
}

// control sends the importer one command, and returns its reply.
func (p *clusterPass) control(ctx context.Context, importer, command string) (string, error) {
	if importer == "" {
		return "", errors.New("the pod of the import does not answer")
	}
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()

	stream, err := conn.ToMembers(p.settings).DialStream(ctx, importer)
	if err != nil {
		return "", fmt.Errorf("connecting to the pod of the import: %w", err)
	}
	link := psync.NewLink(stream)
	defer link.Close()
	defer context.AfterFunc(ctx, link.Close)()
	return link.Ask(command)
}

// retireImporter has the importer send the source's clients away after the cut-over, and keeps it until it has. That
// waits until the clients have somewhere to go.
func (p *clusterPass) retireImporter(ctx context.Context, ready bool) error {
	state := p.cluster.Status.Bootstrap
	if state == nil || state.CompletionTime == nil {
		return nil
	}
	pods, err := p.transferPods(ctx, protocol.CommandImport)
	if err != nil {
		return err
	}

	keep := !ready || slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		reply, err := p.control(ctx, conn.Address(pod.Status.PodIP, protocol.RedisPort), protocol.CutOverRetire)
		if err != nil {
			return time.Since(state.CompletionTime.Time) < retireTimeout
		}
		return reply != protocol.Retired
	})
	if keep {
		p.keepTransfer(protocol.CommandImport)
	}
	return nil
}
