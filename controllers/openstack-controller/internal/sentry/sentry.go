// Package sentry reports the controller's own errors, panics and traces to Sentry, if SENTRY_DSN is
// set. Start at [Reporter.Trace], which wraps each reconcile.
package sentry

import (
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
	defaultSampleRate = 0.01
	flushTimeout      = 3 * time.Second
	// repeatInterval is how soon the same error is sent again. A reconcile that fails every few
	// seconds would otherwise use up the project's quota.
	repeatInterval = 10 * time.Minute
)

// Reporter sends events to one Sentry project. A nil Reporter is valid, and sends nothing.
type Reporter struct {
	client *sentry.Client
	// recentErrors is the set of error messages that were sent within the last repeatInterval.
	recentErrors sync.Map
}

// New reads SENTRY_DSN, SENTRY_ENVIRONMENT and SENTRY_TRACES_SAMPLE_RATE. Without SENTRY_DSN it
// returns a nil Reporter.
func New(getenv func(string) string) (*Reporter, error) {
	dsn := getenv("SENTRY_DSN")
	if dsn == "" {
		return nil, nil
	}

	sampleRate, err := parseSampleRate(getenv("SENTRY_TRACES_SAMPLE_RATE"))
	if err != nil {
		return nil, err
	}

	client, err := sentry.NewClient(sentry.ClientOptions{
		Dsn:              dsn,
		Environment:      getenv("SENTRY_ENVIRONMENT"),
		Release:          "openstack-controller@" + moduleVersion(),
		EnableTracing:    true,
		TracesSampleRate: sampleRate,
		AttachStacktrace: true,
	})
	if err != nil {
		// The library's error would quote the key in the DSN.
		return nil, errors.New("SENTRY_DSN must look like https://KEY@HOST/PROJECT")
	}
	return &Reporter{client: client}, nil
}

func parseSampleRate(text string) (float64, error) {
	if text == "" {
		return defaultSampleRate, nil
	}

	rate, err := strconv.ParseFloat(text, 64)
	// NaN parses, and fails both comparisons.
	inRange := rate >= 0 && rate <= 1
	if err != nil || !inRange {
		return 0, errors.New("SENTRY_TRACES_SAMPLE_RATE must be a number from 0 to 1")
	}
	return rate, nil
}

func moduleVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" {
		return "(devel)"
	}
	return info.Main.Version
}

// Trace calls reconcile inside a Sentry transaction, reports its error, and returns it. A panic is
// reported and then raised again.
func (r *Reporter) Trace(ctx context.Context, kind, resource string, reconcile func(context.Context) error) error {
	if r == nil {
		return reconcile(ctx)
	}

	// Resources are reconciled concurrently, so each needs a hub of its own for its tags.
	hub := sentry.NewHub(r.client, sentry.NewScope())
	hub.Scope().SetTags(map[string]string{"kind": kind, "resource": resource})
	ctx = sentry.SetHubOnContext(ctx, hub)

	transaction := sentry.StartTransaction(ctx, "reconcile "+kind, sentry.WithOpName("reconcile"))
	defer transaction.Finish()
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		hub.RecoverWithContext(ctx, value)
		r.Flush()
		panic(value)
	}()

	err := reconcile(transaction.Context())

	transaction.Status = sentry.SpanStatusOK
	if reconciler.IsFailure(err) {
		transaction.Status = sentry.SpanStatusInternalError
	}
	r.Capture(transaction.Context(), err)
	return err
}

// Capture reports an error that a reconcile handles itself and does not return. ctx must come from
// [Reporter.Trace]. Errors that are not failures, such as those of reconciler.Wait, are not reported.
func (r *Reporter) Capture(ctx context.Context, err error) {
	if r == nil || !reconciler.IsFailure(err) {
		return
	}

	message := err.Error()
	_, sentRecently := r.recentErrors.LoadOrStore(message, struct{}{})
	if sentRecently {
		return
	}
	time.AfterFunc(repeatInterval, func() { r.recentErrors.Delete(message) })

	sentry.GetHubFromContext(ctx).CaptureException(err)
}

// Flush waits a few seconds at most for the queued events to be sent.
func (r *Reporter) Flush() {
	if r == nil {
		return
	}
	r.client.Flush(flushTimeout)
}
