package move

import (
	"context"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// InProgress reports whether an atomic move runs to or from a server. It is false for a server that has no such moves.
func InProgress(ctx context.Context, client *server.Client) (bool, error) {
	for _, command := range [][]any{{"CLUSTER", "MIGRATION", "STATUS", "ALL"}, {"CLUSTER", "GETSLOTMIGRATIONS"}} {
		jobs, err := client.Do(ctx, command...).Slice()
		if redis.HasErrorPrefix(err, "Unknown subcommand") || redis.HasErrorPrefix(err, "unknown subcommand") {
			continue
		}
		if err != nil {
			return false, fmt.Errorf("listing atomic moves: %w", err)
		}
		for _, job := range jobs {
			fields, _ := job.([]any)
			at := slices.Index(fields, any("state"))
			if !slices.Contains([]any{"completed", "canceled", "success", "failed", "cancelled"}, fields[at+1]) {
				return true, nil
			}
		}
	}
	return false, nil
}
