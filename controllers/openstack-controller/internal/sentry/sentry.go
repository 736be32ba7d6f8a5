// Package sentry reports the controller's errors, panics and traces.
package sentry

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/getsentry/sentry-go"

	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

const (
	flushTimeout = 3 * time.Second
	// repeatAfter keeps a failure that is retried every few seconds from using up a quota.
	repeatAfter = 10 * time.Minute
)

// Reporter sends to the project that SENTRY_DSN names. Without that variable it is nil, and does nothing.
type Reporter struct {
	client *sentry.Client
	// sent holds the messages that were reported lately.
	sent sync.Map
}

// New reads SENTRY_DSN, SENTRY_ENVIRONMENT and SENTRY_TRACES_SAMPLE_RATE.
func New(getenv func(string) string) (*Reporter, error) {
	if getenv("SENTRY_DSN") == "" {
		return nil, nil
	}
	rate, err := strconv.ParseFloat(cmp.Or(getenv("SENTRY_TRACES_SAMPLE_RATE"), "0.01"), 64)
	if valid := err == nil && rate >= 0 && rate <= 1; !valid {
		return nil, errors.New("SENTRY_TRACES_SAMPLE_RATE must be a number from 0 to 1")
	}
	version := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(build.Main.Version, version)
	}
	client, err := sentry.NewClient(sentry.ClientOptions{
		Dsn: getenv("SENTRY_DSN"), Environment: getenv("SENTRY_ENVIRONMENT"), Release: "openstack-controller@" + version,
		EnableTracing: true, TracesSampleRate: rate, AttachStacktrace: true,
	})
	if err != nil {
		// The library's message would quote the key.
		return nil, errors.New("SENTRY_DSN must look like https://KEY@HOST/PROJECT")
	}
	return &Reporter{client: client}, nil
}

// Trace runs one pass over a resource, and reports how it went. A panic goes on afterwards.
func (r *Reporter) Trace(ctx context.Context, kind, resource string, pass func(context.Context) error) error {
	if r == nil {
		return pass(ctx)
	}
	hub := sentry.NewHub(r.client, sentry.NewScope())
	hub.Scope().SetTags(map[string]string{"kind": kind, "resource": resource})
	span := sentry.StartTransaction(sentry.SetHubOnContext(ctx, hub), "reconcile "+kind, sentry.WithOpName("reconcile"))
	defer span.Finish()
	defer func() {
		if value := recover(); value != nil {
			hub.RecoverWithContext(ctx, value)
			r.Flush()
			panic(value)
		}
	}()
	err := pass(span.Context())
	span.Status = sentry.SpanStatusOK
	if reconciler.IsFailure(err) {
		span.Status = sentry.SpanStatusInternalError
	}
	r.Capture(span.Context(), err)
	return err
}

// Capture reports an error that a pass under Trace met, unless it only describes a state.
func (r *Reporter) Capture(ctx context.Context, err error) {
	if r == nil || !reconciler.IsFailure(err) {
		return
	}
	if _, repeated := r.sent.LoadOrStore(err.Error(), true); !repeated {
		time.AfterFunc(repeatAfter, func() { r.sent.Delete(err.Error()) })
		sentry.GetHubFromContext(ctx).CaptureException(err)
	}
}

// Flush waits a moment for reports to be sent.
func (r *Reporter) Flush() {
	if r != nil {
		r.client.Flush(flushTimeout)
	}
}
