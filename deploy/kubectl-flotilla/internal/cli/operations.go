package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/operate"
	"github.com/flotilla/flotilla/libs/apis/common"
)

// action is what a command does to the resource that its first argument names.
type action func(o operate.Operator, ctx context.Context, resource common.Resource) error

// podAction also gets the second argument, or "" if there is none.
type podAction func(o operate.Operator, ctx context.Context, resource common.Resource, pod string) error

func (p plugin) operations() []*cobra.Command {
	return []*cobra.Command{
		p.podOperation("switchover RESOURCE [POD]", "Move a RedisCluster's master without losing a write",
			cobra.RangeArgs(1, 2), operate.Operator.Switchover),
		p.podOperation("promote RESOURCE POD", "Choose a Redis master where the controller will not",
			cobra.ExactArgs(2), operate.Operator.Promote),
		p.operation("backup RESOURCE", "Back up Redis or a cloud now", operate.Operator.BackUp),
		p.restoreCommand(),
		p.operation("cutover RESOURCE", "Make a RedisCluster replace the Redis that it imports", operate.Operator.CutOver),
		p.operation("suspend RESOURCE", "Make the controller leave a resource alone", operate.Operator.Suspend),
		p.operation("resume RESOURCE", "Undo suspend", operate.Operator.Resume),
		p.operation("restart RESOURCE", "Replace a resource's pods by a rolling update", operate.Operator.Restart),
	}
}

func (p plugin) restoreCommand() *cobra.Command {
	var wanted operate.Restoration
	restore := func(o operate.Operator, ctx context.Context, source common.Resource) error {
		return o.Restore(ctx, source, wanted)
	}

	cmd := p.operation("restore RESOURCE", "Restore Redis into a new cluster, or a cloud's lost databases", restore)
	cmd.Flags().StringVar(&wanted.Into, "into", "", "the name of the new Redis cluster")
	cmd.Flags().StringVar(&wanted.Backup, "backup", "", "the RedisClusterBackup to restore, in place of the newest data")
	cmd.Flags().TimeVar(&wanted.At, "at", time.Time{}, []string{time.RFC3339},
		"the point in time to restore, such as 2030-01-01T12:00:04Z")
	cmd.MarkFlagsMutuallyExclusive("backup", "at")
	return cmd
}

func (p plugin) operation(use, short string, act action) *cobra.Command {
	withoutPod := func(o operate.Operator, ctx context.Context, resource common.Resource, _ string) error {
		return act(o, ctx, resource)
	}
	return p.podOperation(use, short, cobra.ExactArgs(1), withoutPod)
}

func (p plugin) podOperation(use, short string, count cobra.PositionalArgs, act podAction) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: count, ValidArgsFunction: p.completeArguments}
	timeout := cmd.Flags().Duration("timeout", 15*time.Minute, "how long to wait for each step")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask before data is discarded")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		namespace, resource, err := p.find(ctx, args[0])
		if err != nil {
			return err
		}

		confirm := func(warning string) error {
			if *yes {
				return nil
			}
			return p.ask(ctx, warning)
		}
		pod := ""
		if len(args) > 1 {
			pod = strings.TrimPrefix(args[1], "pod/")
		}
		operator := operate.Operator{Namespace: namespace, Out: p.Out, Timeout: *timeout, Confirm: confirm}
		return act(operator, ctx, resource, pod)
	}
	return cmd
}

func (p plugin) ask(ctx context.Context, warning string) error {
	_, _ = fmt.Fprintf(p.ErrOut, "%s Go on? [y/N] ", warning)

	answers := make(chan string, 1)
	go func() {
		// Input that ends without an answer means no.
		line, _ := bufio.NewReader(p.In).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()

	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was changed; answer y, or give --yes")
}
