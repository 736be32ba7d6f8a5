package apply

import (
	"crypto/sha256"
	"encoding/json"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Memo skips the comparison of a child when neither it nor what is wanted of it has
// changed. It only saves time: without it the same decisions are made.
type Memo struct {
	mutex    sync.Mutex
	upToDate map[memoKey]fingerprint
}

// memoKey is by name, so that a child that is made again replaces its old entry.
type memoKey struct{ kind, name string }

type fingerprint struct {
	uid     types.UID
	version string
	desired [sha256.Size]byte
}

// check reports whether this very pair was found up to date, and returns what records that it is.
func (m *Memo) check(live, desired client.Object) (known bool, remember func()) {
	if m == nil {
		return false, func() {}
	}
	digest := sha256.New()
	if json.NewEncoder(digest).Encode(desired) != nil {
		return false, func() {}
	}
	key := memoKey{kind: desired.GetObjectKind().GroupVersionKind().Kind, name: desired.GetName()}
	pair := fingerprint{
		uid:     live.GetUID(),
		version: live.GetResourceVersion(),
		desired: [sha256.Size]byte(digest.Sum(nil)),
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.upToDate[key] == pair, func() {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		// Children that are named by their content would add up for ever.
		if m.upToDate == nil || len(m.upToDate) >= maxMemo {
			m.upToDate = map[memoKey]fingerprint{}
		}
		m.upToDate[key] = pair
	}
}

const maxMemo = 1024
