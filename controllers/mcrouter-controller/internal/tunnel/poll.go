package tunnel

import (
	"context"
	"log/slog"
	"time"
)

// poll calls step at once and then at each interval, until ctx ends. It logs an error once for as long as it repeats.
func poll(ctx context.Context, interval time.Duration, log *slog.Logger, step func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()

	lastError := ""
	for {
		err := step(ctx)
		if err == nil {
			lastError = ""
		} else if err.Error() != lastError {
			lastError = err.Error()
			log.Error(lastError)
		}

		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
