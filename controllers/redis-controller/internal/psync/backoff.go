package psync

import (
	"errors"
	"sync"
	"time"
)

const (
	firstDelay = 5 * time.Second
	maxDelay   = 5 * time.Minute
)

// ErrTryLater is the reply to PSYNC after which a replica keeps its data, and asks again in a second.
var ErrTryLater = errors.New("NOMASTERLINK the data is not available now")

// BackOff spaces out the full syncs of a replica whose syncs fail. The replica itself would repeat them at once and
// for ever, and each costs a download or a fork. The zero value is ready for use.
type BackOff struct {
	mutex   sync.Mutex
	host    string
	delay   time.Duration
	retryAt time.Time
}

// Allows reports whether a request may be served. A new pod need not wait, because it may be what fixes the failure.
func (b *BackOff) Allows(request Request) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return request.Host != b.host || time.Now().After(b.retryAt)
}

// Failed records that serving a request has failed.
func (b *BackOff) Failed(request Request) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	if request.Host != b.host {
		b.delay = 0
	}
	b.host = request.Host
	b.delay = min(max(2*b.delay, firstDelay), maxDelay)
	b.retryAt = time.Now().Add(b.delay)
}
