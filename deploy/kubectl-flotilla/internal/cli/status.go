package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/tree"
	"github.com/flotilla/flotilla/libs/apis/common"
)

const watchInterval = 2 * time.Second

func (p plugin) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "status [RESOURCE]",
		Short:             "Show a resource as a tree, or all resources of the namespace",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: p.completeArguments,
	}
	format := cmd.Flags().StringP("output", "o", "tree", "tree or json")
	watch := cmd.Flags().BoolP("watch", "w", false, "print it again whenever it changes")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *format != "tree" && *format != "json" {
			return fmt.Errorf("there is no output format %q: choose tree or json", *format)
		}
		namespace, err := p.connect()
		if err != nil {
			return err
		}

		var warning sync.Once
		read := func(ctx context.Context) (string, error) {
			chosen, refused, err := choose(ctx, namespace, args)
			if err != nil {
				return "", err
			}
			if len(refused) > 0 && len(chosen) == 0 {
				return "", namespace.Refusal(refused)
			}
			if len(refused) > 0 {
				warning.Do(func() { _, _ = fmt.Fprintln(p.ErrOut, "Warning:", namespace.Refusal(refused)) })
			}

			trees, err := describe(ctx, namespace, chosen)
			if err != nil {
				return "", err
			}
			return render(trees, *format)
		}
		return p.printStatus(cmd.Context(), read, *watch)
	}
	return cmd
}

func (p plugin) printStatus(ctx context.Context, read func(context.Context) (string, error), watch bool) error {
	last := ""
	for {
		text, err := read(ctx)
		if watch && ctx.Err() != nil {
			return nil //nolint:nilerr // An interrupt is how a watch ends.
		}
		if err != nil {
			return err
		}

		if text != last {
			_, _ = fmt.Fprintln(p.Out, text)
			last = text
		}
		if !watch {
			return nil
		}

		select {
		case <-ctx.Done():
		case <-time.After(watchInterval):
		}
	}
}

func describe(ctx context.Context, namespace resources.Namespace, chosen []common.Resource) ([]tree.Node, error) {
	trees := []tree.Node{}
	for _, resource := range chosen {
		observed, err := tree.Observe(ctx, namespace, resource)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree.Describe(observed))
	}
	return trees, nil
}

// choose returns the resource that is named and those that it owns, or else all resources.
func choose(
	ctx context.Context, namespace resources.Namespace, args []string,
) (chosen []common.Resource, refused []string, err error) {
	if len(args) == 0 {
		return namespace.All(ctx)
	}

	named, err := namespace.Find(ctx, args[0])
	if err != nil {
		return nil, nil, err
	}
	chosen, err = namespace.WithOwned(ctx, named)
	return chosen, nil, err
}

func render(trees []tree.Node, format string) (string, error) {
	if format == "json" {
		text, err := json.MarshalIndent(trees, "", "  ")
		if err != nil {
			return "", fmt.Errorf("encoding the status: %w", err)
		}
		return string(text), nil
	}

	if len(trees) == 0 {
		return "The namespace has no Flotilla resources.", nil
	}
	var drawn []string
	for _, each := range trees {
		drawn = append(drawn, each.String())
	}
	return strings.TrimSuffix(strings.Join(drawn, "\n"), "\n"), nil
}
