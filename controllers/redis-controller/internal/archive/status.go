package archive

import (
	"cmp"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

const (
	// maxDelay is how long the store may lack a write before the archive counts as behind. It outlasts a failover.
	maxDelay = 30 * time.Second
	// backupDelay is for how long a new archive expects its backup at any moment.
	backupDelay = 10 * time.Minute
)

// status is what the archiver's goroutines know about how it is doing. It is safe for concurrent use.
type status struct {
	mutex sync.Mutex

	// archive is the last that was stored to, and storedUntil is the time of its last segment.
	archive     Archive
	storedUntil time.Time
	// safeUntil is later than storedUntil while there are no writes.
	safeUntil time.Time
	// from is the time of the oldest backup that is part of archive, or zero.
	from time.Time
	// needsBackup is true once it is known that there is none.
	needsBackup bool

	followProblem string
	storeProblem  string
	pruneProblem  string
}

func (s *status) report(now time.Time) protocol.Transfer {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return protocol.Transfer{
		Problem:     cmp.Or(s.storeProblem, s.followProblem),
		Archive:     s.archive.Name,
		From:        s.from,
		Until:       s.storedUntil,
		NeedsBackup: s.needsBackup,
		Behind:      now.Sub(s.safeUntil) > maxDelay,
		NotPruned:   s.pruneProblem,
	}
}

func (s *status) setStored(archive Archive, until time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if archive.Name != s.archive.Name {
		s.from = time.Time{}
		s.needsBackup = false
	}
	s.archive = archive
	s.storedUntil = until
	s.safeUntil = until
}

func (s *status) setSafeUntil(until time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.safeUntil = until
}

// window returns the archive, and when the time that it can restore begins.
func (s *status) window() (archive Archive, from time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.archive, s.from
}

// setFrom has no effect if another archive has begun meanwhile.
func (s *status) setFrom(archive Archive, from time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if archive.Name == s.archive.Name {
		s.from = from
		s.needsBackup = from.IsZero()
	}
}

// expectsBackup reports whether it is worth looking for the archive's first backup often.
func (s *status) expectsBackup(now time.Time) bool {
	archive, from := s.window()
	return from.IsZero() && now.Sub(archive.Began) < backupDelay
}

func (s *status) setFollowProblem(err error) { s.setProblem(&s.followProblem, err) }
func (s *status) setStoreProblem(err error)  { s.setProblem(&s.storeProblem, err) }
func (s *status) setPruneProblem(err error)  { s.setProblem(&s.pruneProblem, err) }

func (s *status) setProblem(problem *string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	*problem = transfer.NextProblem(*problem, err)
}
