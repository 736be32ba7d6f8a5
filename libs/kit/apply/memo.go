package apply

import (
	"crypto/sha256"
	"encoding/json"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxMemoEntries bounds a Memo, which would otherwise keep growing with children that are named
// after their content.
const maxMemoEntries = 1024

// Memo remembers which objects were up to date, so that an Applier can skip the comparison while
// neither the live nor the desired object changes. It only saves time, and changes no decision.
// The zero Memo is empty, and a nil one remembers nothing.
type Memo struct {
	mutex    sync.Mutex
	upToDate map[memoKey]fingerprint
}

// memoKey has no UID, so that a child that is created again replaces its old entry.
type memoKey struct {
	kind string
	name string
}

// fingerprint identifies a version of a live object together with what is desired of it.
type fingerprint struct {
	uid             types.UID
	resourceVersion string
	desiredDigest   [sha256.Size]byte
}

type memoEntry struct {
	key         memoKey
	fingerprint fingerprint
	// valid is false for an entry that must be neither looked up nor stored.
	valid bool
}

func (m *Memo) entryFor(live, desired client.Object) memoEntry {
	if m == nil {
		return memoEntry{}
	}

	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(desired); err != nil {
		// The comparison reports this error.
		return memoEntry{}
	}

	return memoEntry{
		key: memoKey{kind: desired.GetObjectKind().GroupVersionKind().Kind, name: desired.GetName()},
		fingerprint: fingerprint{
			uid:             live.GetUID(),
			resourceVersion: live.GetResourceVersion(),
			desiredDigest:   [sha256.Size]byte(digest.Sum(nil)),
		},
		valid: true,
	}
}

func (m *Memo) isUpToDate(entry memoEntry) bool {
	if !entry.valid {
		return false
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.upToDate[entry.key] == entry.fingerprint
}

func (m *Memo) markUpToDate(entry memoEntry) {
	if !entry.valid {
		return
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.upToDate == nil || len(m.upToDate) >= maxMemoEntries {
		m.upToDate = map[memoKey]fingerprint{}
	}
	m.upToDate[entry.key] = entry.fingerprint
}
