package core

import (
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

const (
	firstBackOff = 5 * time.Second
	maxBackOff   = 5 * time.Minute

	// MinFreeBytes is the free space below which a volume counts as full.
	MinFreeBytes = 1 << 20
)

// resync notices a replica whose full syncs keep failing. Redis retries those at once and for ever,
// and the master forks for each. It is zero for a member that is in sync.
type resync struct {
	// baseline is the master's count of full syncs when this member last made progress, if hasBaseline is true.
	baseline    int64
	hasBaseline bool
	// mostReceived is the most bytes that any attempt has received.
	mostReceived int64
	// inspectedAt is when the master was last asked for its count.
	inspectedAt time.Time

	// delay is the length of the last back-off, and retryAt is when that ends.
	delay   time.Duration
	retryAt time.Time
	// dataBytes is the size of the master's data when the back-off began, and freeBytes the free space then.
	dataBytes int64
	freeBytes int64
}

// watchFullSyncs asks the master about the syncs of a replica that is not in sync, and ends a back-off that is over.
func (m *Member) watchFullSyncs(now time.Time, freeBytes int64) []Action {
	inspectionDue := m.resync.delay > 0 || now.Sub(m.resync.inspectedAt) >= PollSettled

	switch {
	case m.server.Master || m.server.Linked:
		m.resync = resync{}
	case m.server.Loading:
		// It has received a snapshot, or is reading one as it arrives.
		m.resync.hasBaseline = false
	case m.server.BackingOff && m.resync.mayRetry(now, freeBytes):
		// From there, it joins the master as a restarted member does.
		return []Action{Follow{Address: protocol.DetachedAddress}}
	case m.server.Follows != "" && inspectionDue:
		m.resync.inspectedAt = now
		return []Action{InspectMaster{Address: m.server.Follows}}
	}
	return nil
}

// checkFullSyncs detaches a replica whose full syncs fail, for longer each time.
func (m *Member) checkFullSyncs(now time.Time, master MasterInspected) []Action {
	fullSyncs := master.Info.Int("sync_full")
	received := m.info.Int("master_sync_read_bytes")
	if !m.resync.isFailing(fullSyncs, received, m.settings.Members) {
		return nil
	}

	m.resync.backOff(now, master.Info.Int("used_memory_dataset"), master.FreeBytes)
	return []Action{
		logf("Full syncs keep failing, with %d bytes free on the volume: waiting %s", master.FreeBytes, m.resync.delay),
		Follow{Address: protocol.BackOffAddress},
	}
}

// isFailing takes the master's count of full syncs, and how much of the current one has arrived.
func (r *resync) isFailing(fullSyncs, received int64, members int) bool {
	progressed := received > r.mostReceived
	anotherMaster := fullSyncs < r.baseline
	if !r.hasBaseline || progressed || anotherMaster {
		r.hasBaseline = true
		r.baseline = fullSyncs
		r.mostReceived = max(r.mostReceived, received)
		return false
	}

	// Each other member may add one to the count. Once attempts have failed, less evidence is needed.
	tolerated := int64(members)
	if r.delay > 0 {
		tolerated = 2
	}
	return fullSyncs-r.baseline > tolerated
}

func (r *resync) backOff(now time.Time, dataBytes, freeBytes int64) {
	delay := min(max(2*r.delay, firstBackOff), maxBackOff)
	*r = resync{delay: delay, retryAt: now.Add(delay), dataBytes: dataBytes, freeBytes: freeBytes}
}

// mayRetry ends a back-off early once someone has made room, and never while the volume is full.
func (r *resync) mayRetry(now time.Time, freeBytes int64) bool {
	if freeBytes < MinFreeBytes {
		return false
	}
	madeRoom := r.freeBytes < r.dataBytes && freeBytes >= r.dataBytes
	return madeRoom || now.After(r.retryAt)
}

func (r *resync) lacksRoom() bool {
	return r.delay > 0 && r.freeBytes < r.dataBytes
}
