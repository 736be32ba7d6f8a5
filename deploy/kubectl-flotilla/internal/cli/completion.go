package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/completion"

	"github.com/flotilla/flotilla/deploy/kubectl-flotilla/internal/resources"
)

func (p plugin) completeFlags(root *cobra.Command) {
	completion.SetFactoryForCompletion(p.kubectl)
	choices := map[string]func(prefix string) []string{
		"namespace": func(prefix string) []string { return completion.CompGetResource(p.kubectl, "namespace", prefix) },
		"context":   completion.ListContextsInConfig,
	}
	for flag, list := range choices {
		cobra.CheckErr(root.RegisterFlagCompletionFunc(flag,
			func(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
				return list(prefix), cobra.ShellCompDirectiveNoFileComp
			}))
	}
}

// completeArguments offers resources for the first argument, and that resource's pods for the second.
func (p plugin) completeArguments(
	cmd *cobra.Command, args []string, prefix string,
) ([]string, cobra.ShellCompDirective) {
	var choices []string
	var err error
	switch {
	case len(args) == 0:
		choices, err = p.resourceNames(cmd.Context())
	case len(args) == 1 && strings.Contains(cmd.Use, "POD"):
		choices, err = p.podNames(cmd.Context(), args[0])
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}

	choices = slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, prefix) })
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func (p plugin) resourceNames(ctx context.Context) ([]string, error) {
	namespace, err := p.connect()
	if err != nil {
		return nil, err
	}
	all, _, err := namespace.All(ctx)

	var names []string
	for _, resource := range all {
		names = append(names, resources.Title(resource))
	}
	return names, err
}

func (p plugin) podNames(ctx context.Context, argument string) ([]string, error) {
	namespace, resource, err := p.find(ctx, argument)
	if err != nil {
		return nil, err
	}
	pods, err := namespace.Pods(ctx, resource)

	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	return names, err
}
