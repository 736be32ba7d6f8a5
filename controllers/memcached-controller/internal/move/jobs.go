package move

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// keepAlive is how long a job runs, and its result is kept, after a pass has last asked for it. So a job ends by itself
// when its cache is deleted or suspended.
const keepAlive = 30 * time.Second

// Jobs runs at most one job for each cache. A job can take many minutes, and a pass must not.
type Jobs struct {
	byCache sync.Map
}

type job struct {
	name   string
	cancel context.CancelFunc
	expiry *time.Timer
	// ended is closed once err is set.
	ended chan struct{}
	err   error
}

// Poll starts work as a cache's job, unless the job of that name is running or done. It reports whether it is done. A
// job that has failed returns its error once, and is started again by the next call.
func (j *Jobs) Poll(cache types.UID, name string, work func(context.Context) error) (done bool, err error) {
	current := j.find(cache)
	// Stop is false for a job that has expired.
	if current == nil || current.name != name || !current.expiry.Stop() {
		j.Stop(cache)
		j.start(cache, name, work)
		return false, nil
	}
	current.expiry.Reset(keepAlive)

	select {
	case <-current.ended:
		if current.err != nil {
			j.Stop(cache)
		}
		return current.err == nil, current.err
	default:
		return false, nil
	}
}

// Stop ends a cache's job, if it has one, and waits for that.
func (j *Jobs) Stop(cache types.UID) {
	if current := j.find(cache); current != nil {
		current.expiry.Stop()
		j.remove(cache, current)
	}
}

func (j *Jobs) find(cache types.UID) *job {
	value, _ := j.byCache.Load(cache)
	current, _ := value.(*job)
	return current
}

func (j *Jobs) start(cache types.UID, name string, work func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	started := &job{name: name, cancel: cancel, ended: make(chan struct{})}
	started.expiry = time.AfterFunc(keepAlive, func() { j.remove(cache, started) })
	j.byCache.Store(cache, started)

	go func() {
		started.err = work(ctx)
		close(started.ended)
	}()
}

func (j *Jobs) remove(cache types.UID, old *job) {
	old.cancel()
	<-old.ended
	j.byCache.CompareAndDelete(cache, old)
}
